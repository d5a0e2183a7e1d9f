// Routers on the model network, under worlds that only note what is gossiped to them.
import { expect, test } from 'vitest'
import type { Gossip, SharedWorld } from '../../../src/world/index.js'
import { createSimulation, type Settings, type SimulatedPeer } from '../../index.js'

const TOPIC = 'cell'

class Listener {
  readonly deadline = Infinity
  readonly heard: number[] = []
  constructor(readonly gossip: Gossip) {}
  gossiped(_now: number, _topic: string, data: Uint8Array): string {
    this.heard.push(data[0])
    return 'accept'
  }
}

const listenerOf = (peer: SimulatedPeer): Listener => peer.world as unknown as Listener
const publish = (peer: SimulatedPeer, value: number, bytes = 100): void =>
  listenerOf(peer).gossip.publish(TOPIC, new Uint8Array(bytes).fill(value))

function crowd(count: number, settings: Partial<Settings> = {}) {
  const sim = createSimulation(
    { objects: {}, ...settings },
    undefined,
    ({ host }) => new Listener(host.gossip) as unknown as SharedWorld
  )
  const peers = Array.from({ length: count }, (_, i) => sim.add([20 * (i % 6), 0, 20 * Math.floor(i / 6)]))
  for (const peer of peers) listenerOf(peer).gossip.subscribe(TOPIC)
  sim.runFor(20_000)
  return { sim, peers }
}

test('a message reaches each subscribed link of its publisher once, through loss and skew, and nobody else', () => {
  const { sim, peers } = crowd(30, { clockSkew: 0.01 })
  listenerOf(peers[1]).gossip.unsubscribe(TOPIC)
  sim.runFor(1000)
  sim.setConditions({ loss: 0.05, jitterMs: 20 })
  const linked = peers[0].overlay.vicinity().others.flatMap(({ links, incarnation }) => (links ? incarnation : []))
  publish(peers[0], 7)
  sim.runFor(10_000)
  const isReached = (peer: SimulatedPeer): boolean => peer !== peers[1] && linked.includes(peer.peerRecord.incarnation)
  expect(linked).toContain(peers[1].peerRecord.incarnation)
  expect(peers.map(peer => listenerOf(peer).heard)).toEqual(peers.map(peer => (isReached(peer) ? [7] : [])))
})

test('a subscription is known only once its announcement has arrived', () => {
  const { sim, peers } = crowd(2, { latencyMs: [50, 50] })
  const isKnown = (): boolean => listenerOf(peers[1]).gossip.isSubscribed(TOPIC, peers[0].peerRecord.key)
  listenerOf(peers[0]).gossip.unsubscribe(TOPIC)
  sim.runFor(50)
  expect(isKnown()).toBe(true)
  sim.runFor(1)
  expect(isKnown()).toBe(false)
})

test.each(['freeze', 'partition'])('gossip waits in order behind a %s', obstacle => {
  const { sim, peers } = crowd(2)
  if (obstacle === 'freeze') sim.freeze(peers[1])
  else sim.partition({ inside: [peers[1]] })
  for (const value of [1, 2, 3]) publish(peers[0], value)
  sim.runFor(500)
  expect(listenerOf(peers[1]).heard).toEqual([])
  sim.thaw(peers[1])
  sim.heal()
  sim.runFor(2000)
  expect(listenerOf(peers[1]).heard).toEqual([1, 2, 3])
})

test('gossip queues behind the upload cap, and counts as traffic at both ends', () => {
  const { sim, peers } = crowd(2)
  const [from, to] = peers
  const gossipSent = (): number => from.traffic.sent - from.overlay.stats.bytesSent
  const before = gossipSent()
  sim.startMeasuring()
  sim.setConditions({ uploadCap: 10_000 })
  publish(from, 1, 10_000)
  sim.runFor(1000)
  expect(listenerOf(to).heard).toEqual([])
  sim.runFor(200)
  expect(listenerOf(to).heard).toEqual([1])
  expect(gossipSent() - before).toBe(10_014)
  expect(to.traffic.received - to.overlay.stats.bytesReceived).toBe(gossipSent())
  expect(sim.usage().bytesPerPeerSecond.max).toBeGreaterThan(8000)
})
