import { describe, expect, test } from 'vitest'
import { seededRandom, type Vector3 } from '../../overlay/index.js'
import { checkSettled, createSimulation, type Simulation } from '../../sim/index.js'
import { circle, SEEDS, stop } from './scenes.js'

/** One peer that can be dialled, at the origin, and browsers in a square of 150 m that begins at `x`. */
function worldOfBrowsers(seed: number, x: number): Simulation {
  const sim = createSimulation({ seed, browsers: 1, transport: 'webrtc', maxSpeed: 3.5 })
  const random = seededRandom(seed)
  const anywhere = (): Vector3 => [x + 150 * random(), 0, 150 * random()]
  sim.add([0, 0, 0])
  for (let i = 0; i < 40; i++) {
    sim.add(anywhere())
    sim.runFor(300)
  }
  sim.runFor(15_000)
  expect(checkSettled(sim)).toEqual([])
  return sim
}

describe.each(SEEDS)('seed %i', seed => {
  test('browsers carry on among themselves, through crashes and leaves, when their host is gone', () => {
    const sim = worldOfBrowsers(seed, 0)
    sim.peers.slice(0, 12).forEach((peer, i) => {
      sim[i % 2 === 0 ? 'crash' : 'leave'](peer)
      circle(sim, sim.peers, 0.5)
    })
    stop(sim)
    sim.runFor(20_000)
    expect(checkSettled(sim)).toEqual([])
  })

  test('two islands of browsers, far from their only host, merge through it', () => {
    const sim = worldOfBrowsers(seed, 1000)
    sim.partition()
    sim.runFor(30_000)
    expect(checkSettled(sim)).not.toEqual([])
    sim.heal()
    sim.runFor(45_000)
    expect(checkSettled(sim)).toEqual([])
  })
})

test('a browser cannot be dialled without a common link', () => {
  const sim = createSimulation()
  const browser = sim.add([0, 0, 0], { isBrowser: true })
  const other = sim.add([1, 0, 0], { via: browser })
  sim.runFor(10_000)
  expect(other.linked).toEqual([])
})
