import { expect, test } from 'vitest'
import { MAX_LINKS, seededRandom } from '../../overlay/index.js'
import { createSimulation, type SimulatedPeer, type Simulation } from '../../sim/index.js'
import { bytesSentDuring, circle, populate, settle, sighting, stop, tapped } from './scenes.js'

const LORE = 'x'.repeat(900)

function set(peer: SimulatedPeer, changes: object): void {
  const props = JSON.parse(JSON.stringify({ ...peer.overlay.props, ...changes }))
  peer.whenAwake((overlay, now) => overlay.setProps(now, props))
}

function expectAgreement({ peers }: Simulation): void {
  for (const other of peers) {
    const seen = peers.filter(peer => peer !== other).map(peer => sighting(peer, other)?.props)
    expect(seen).toEqual(seen.map(() => other.overlay.props))
  }
}

/** The first and the last can never connect. */
function apartButForARelay(sim: Simulation): SimulatedPeer[] {
  const [relay, ada] = settle(sim, [
    [10, 0, 0],
    [0, 0, 0]
  ])
  const bo = sim.add([20, 0, 0], { via: relay })
  sim.block(ada, bo)
  sim.runFor(8000)
  expect(sighting(bo, ada)).toMatchObject({ linked: false })
  return [ada, relay, bo]
}

test('only what changed is sent, at most ten times a second, and the last change is never lost', () => {
  const sim = createSimulation()
  const [ada, relay, bo] = apartButForARelay(sim)
  set(ada, { lore: LORE, health: 0, shield: true })
  sim.runFor(2000)
  const seen = new Set<unknown>()
  const sent = [ada, relay].map(peer => peer.overlay.stats.bytesSent)
  for (let health = 1; health <= 500; health++) {
    set(ada, { health })
    sim.runFor(10)
    seen.add(sighting(bo, ada)!.props.health)
  }
  expect(seen.size).toBeGreaterThan(40)
  expect(seen.size).toBeLessThan(55)
  for (const [index, peer] of [ada, relay].entries())
    expect(peer.overlay.stats.bytesSent - sent[index]).toBeLessThan(55 * 110)
  set(ada, { shield: undefined, '\ufeff\ud800': null })
  sim.runFor(600)
  expect(sighting(bo, ada)!.props).toEqual({ lore: LORE, health: 500, '\ufeff\ud800': null })
  expect(bytesSentDuring(ada, () => sim.runFor(10_000))).toBeLessThan(200)
})

test('a late comer sees an avatar with its properties from the first moment, and a restart drops them', () => {
  const sim = createSimulation({ blocked: 0.3 })
  const peers = populate(sim, 8, 30)
  for (const peer of peers) set(peer, { team: peer.id })
  sim.runFor(2000)
  const late = sim.add([15, 0, 15])
  for (let step = 0; step < 300; step++) {
    sim.runFor(10)
    for (const { peer, props } of sim.viewOf(late)) expect(props).toEqual({ team: peer.id })
  }
  expect(sim.viewOf(late)).toHaveLength(8)
  set(sim.restart(peers[3]), { fresh: true })
  sim.runFor(8000)
  expectAgreement(sim)
})

test('a moving crowd agrees on all properties after loss and a partition, with bounded links and checks', () => {
  let checks = 0
  const counting = tapped(host => ({ verifyProps: (...args) => (checks++, host.verifyProps(...args)) }))
  const sim = createSimulation({ maxSpeed: 3.5, blocked: 0.1, transport: 'webrtc' }, counting)
  const peers = populate(sim, 54, 33)
  const random = seededRandom(1)
  const change = () => {
    for (const peer of peers)
      set(peer, { at: sim.now, [`k${Math.floor(4 * random())}`]: [undefined, 0, 1][Math.floor(3 * random())] })
  }
  circle(sim, peers, 1, change)
  checks = 0
  circle(sim, peers, 1, change)
  expect(checks / peers.length).toBeLessThan(220)
  const ages = sim.viewOf(peers[0]).map(({ props }) => sim.now - Number(props.at))
  expect(Math.max(...ages)).toBeLessThan(2000)

  sim.setConditions({ loss: 0.1, jitterMs: 50 })
  sim.partition()
  circle(sim, peers, 1, change)
  stop(sim)
  sim.runFor(6000)
  sim.setConditions({ loss: 0 })
  sim.heal()
  sim.runFor(12_000)
  expectAgreement(sim)
  expect(Math.max(...peers.map(peer => peer.mostLinks))).toBeLessThanOrEqual(MAX_LINKS)
  expect(peers.flatMap(peer => peer.offences)).toEqual([])
})

test('under an upload budget, large changes wait and arrive, and the avatar stays in view', () => {
  const sim = createSimulation({ uploadBudget: 4000 })
  const [ada, ...others] = populate(sim, 5, 20)
  const sent = bytesSentDuring(ada, () =>
    circle(sim, [ada], 10, () => {
      set(ada, { lore: LORE + sim.now })
      for (const other of others) expect(sighting(other, ada)).toBeDefined()
    })
  )
  expect(sent).toBeLessThan(4000 * 11)
  stop(sim)
  sim.runFor(5000)
  expectAgreement(sim)
})

test('what a relay alters is never shown, and costs it the link', () => {
  const altered = (frame: Uint8Array) =>
    Buffer.from(Buffer.from(frame).toString('latin1').replace('"alive"', '"ghost"'), 'latin1')
  const altering = tapped((host, name) =>
    name === 'Peer 0' ? { send: (link, frame, reliable) => host.send(link, altered(frame), reliable) } : {}
  )
  const sim = createSimulation({}, altering)
  const [ada, relay, bo] = apartButForARelay(sim)
  set(ada, { state: 'born', lore: LORE })
  sim.runFor(2000)
  set(ada, { state: 'alive' })
  for (let step = 0; step < 100; step++) {
    sim.runFor(10)
    expect(sighting(bo, ada)?.props.state).not.toBe('ghost')
  }
  expect(bo.offences).toMatchObject([{ offence: 'forgery', peerRecord: { id: relay.peerRecord.id } }])
})

test('an honest relay does not pass on what is wrongly signed, and is not blamed', () => {
  const sim = createSimulation(
    {},
    tapped(() => ({ signProps: () => new Uint8Array(64) }))
  )
  const [ada, , bo] = apartButForARelay(sim)
  set(ada, { health: 1 })
  sim.runFor(3000)
  expect([sighting(bo, ada)!.props, bo.offences]).toEqual([{}, []])
})
