// Peers that hear of a new speed limit at different times.
import { expect, test } from 'vitest'
import { topSpeedOf, type WorldRules } from '../../overlay/index.js'
import { createSimulation, type SimulatedPeer } from '../../sim/index.js'
import { errorOf, populate } from './scenes.js'

const FIRST = { aoi: 100, maxSpeed: 10 }

function crowd() {
  const sim = createSimulation(FIRST)
  const peers = populate(sim, 14, 15)
  const revise = (some: SimulatedPeer[], rules: Partial<WorldRules>): void =>
    some.forEach(peer => peer.overlay.setRules(peer.now, { ...FIRST, ...rules, first: FIRST }))
  /** In a circle, so that all stay in sight. */
  const run = (runner: SimulatedPeer, speed: number, seconds: number): void => {
    for (let step = 0; step < 10 * seconds; step++) {
      const [x, , z] = runner.position
      const angle = Math.atan2(z, x) + (Math.hypot(x, z) < 40 ? 1.2 : 1.9)
      sim.move(runner, { position: runner.position, velocity: [speed * Math.cos(angle), 0, speed * Math.sin(angle)] })
      sim.runFor(100)
    }
  }
  const expectPeace = (runner: SimulatedPeer): void => {
    sim.move(runner, { position: runner.position, velocity: [0, 0, 0] })
    sim.runFor(6000)
    expect(peers.flatMap(peer => peer.offences)).toEqual([])
    for (const peer of peers.filter(one => one !== runner)) expect(errorOf(peer, runner)).toBeLessThan(1)
  }
  return { sim, peers, revise, run, expectPeace }
}

test('one who runs at a raised limit is not blamed by those who hear of it late', () => {
  const { peers, revise, run, expectPeace } = crowd()
  const maxSpeed = topSpeedOf(FIRST)
  revise(peers.slice(0, 4), { maxSpeed })
  run(peers[0], maxSpeed, 8)
  revise(peers, { maxSpeed })
  run(peers[0], maxSpeed, 8)
  expectPeace(peers[0])
})

test('nor is one who runs and jumps on, because it hears late of a lower limit', () => {
  const { sim, peers, revise, run, expectPeace } = crowd()
  const [late, ...others] = peers
  revise(others, { maxSpeed: 1, teleports: false })
  run(late, 10, 3)
  sim.teleport(late, [0, 0, -30])
  run(late, 10, 3)
  revise([late], { maxSpeed: 1, teleports: false })
  expect(Math.hypot(...late.overlay.self(late.now).velocity)).toBeCloseTo(1)
  run(late, 1, 8)
  expectPeace(late)
})

test('one who claims the new rules and breaks them is blamed', () => {
  const { sim, peers, revise, run } = crowd()
  const [cheat] = peers
  revise(peers, { maxSpeed: 1 })
  sim.runFor(2000)
  const core = Reflect.get(cheat.overlay, 'core')
  core.tuning = { ...core.tuning, maxSpeed: 10 }
  core.avatar.setSpeedLimit(core.now, 10)
  run(cheat, 10, 12)
  expect(peers.flatMap(peer => peer.offences.map(({ offence }) => offence))).toContain('speed')
})
