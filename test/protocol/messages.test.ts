import { describe, expect, test } from 'vitest'
import { LOOK_REACH, MAX_PAYLOAD_BYTES, seededRandom } from '../../overlay/index.js'
import { createSimulation, type SimulatedPeer } from '../../sim/index.js'
import { apart, circle, populate, SEEDS, settle } from './scenes.js'

const firstBytes = (peer: SimulatedPeer): number[] => peer.deliveries.splice(0).map(({ payload }) => payload[0])
const groundOf = ({ position }: SimulatedPeer): [number, number] => [position[0], position[2]]

describe.each(SEEDS)('seed %i', seed => {
  test('a message to all in range reaches each of them once, and nobody else, while all move', () => {
    const sim = createSimulation({ seed, blocked: 0.1, maxSpeed: 3.5 })
    const peers = populate(sim, 80, 120)
    for (const sender of peers.slice(0, 12)) {
      const distances = peers.map(peer => apart(peer.position, sender.position))
      expect(sender.overlay.sendToRange(sender.now, Uint8Array.of(9))).toBe(true)
      circle(sim, peers, 0.8)
      peers.forEach((peer, i) => {
        const got = firstBytes(peer)
        if (peer === sender || distances[i] > 50 * LOOK_REACH + 5) expect(got).toEqual([])
        else if (distances[i] <= 50) expect(got).toEqual([9])
      })
    }
  })

  test.each([0, 0.2])('a message to a point reaches the nearest site, with %f of pairs blocked', blocked => {
    const sim = createSimulation({ seed, blocked })
    const peers = populate(sim, 80, 500)
    sim.runFor(10_000)
    const random = seededRandom(seed + 100)
    for (const sender of peers.slice(0, 30)) {
      const point = [700 * random() - 100, 700 * random() - 100] as const
      const away = (peer: SimulatedPeer): number => {
        const { site } = peer.overlay.neighbourhood()
        return Math.hypot(site[0] - point[0], site[1] - point[1])
      }
      sender.overlay.sendToPoint(sender.now, point, Uint8Array.of(1))
      sim.runFor(1500)
      const reached = peers.filter(peer => firstBytes(peer).length > 0).map(peer => peer.id)
      expect(reached).toEqual([peers.reduce((a, b) => (away(a) < away(b) ? a : b)).id])
    }
  })

  test('a message to a far peer goes round those who have just crashed, and can be answered', () => {
    const sim = createSimulation({ seed })
    const peers = populate(sim, 80, 500).sort((a, b) => a.position[0] - b.position[0])
    const [west, east] = [peers[0], peers[79]]
    for (let i = 10; i < 70; i += 4) sim.crash(peers[i])
    west.overlay.sendToPeer(west.now, east.peerRecord.incarnation, Uint8Array.of(1), groundOf(east))
    sim.runFor(8000)
    expect(east.deliveries).toMatchObject([{ scope: 'peer', from: west.peerRecord.incarnation }])
    east.overlay.sendToPeer(east.now, west.peerRecord.incarnation, Uint8Array.of(2), east.deliveries[0].origin)
    sim.runFor(2000)
    expect(sim.peers.flatMap(firstBytes).sort((a, b) => a - b)).toEqual([1, 2])
  })

  test('when every acknowledgement is late, a peer sends a message on only a few times', () => {
    const sim = createSimulation({ seed })
    const peers = populate(sim, 30, 150).sort((a, b) => a.position[0] - b.position[0])
    const [west, east] = [peers[0], peers[29]]
    sim.setConditions({ jitterMs: 800 })
    const before = peers.map(({ traffic }) => traffic.sent)
    west.overlay.sendToPeer(west.now, east.peerRecord.incarnation, new Uint8Array(MAX_PAYLOAD_BYTES), groundOf(east))
    sim.runFor(8000)
    expect(east.deliveries).toHaveLength(1)
    const copies = peers.map(({ traffic }, at) => (traffic.sent - before[at]) / MAX_PAYLOAD_BYTES)
    expect(Math.max(...copies)).toBeLessThan(4)
  })
})

test('messages sent together share a frame and keep their order; too large or too many are refused', () => {
  const sim = createSimulation()
  const [a, b] = settle(sim, [
    [0, 0, 0],
    [5, 0, 0]
  ])
  const send = (payload: Uint8Array): boolean => a.overlay.sendToPeer(a.now, b.peerRecord.incarnation, payload)
  const numbers = Array.from({ length: 100 }, (_, i) => i)
  const before = a.overlay.stats.framesSent
  for (const number of numbers) send(Uint8Array.of(number))
  sim.runFor(1)
  expect(a.overlay.stats.framesSent - before).toBe(1)
  sim.runFor(500)
  expect(firstBytes(b)).toEqual(numbers)

  expect(send(new Uint8Array(MAX_PAYLOAD_BYTES + 1))).toBe(false)
  expect(a.overlay.sendToPeer(a.now, 12_345, Uint8Array.of(1))).toBe(false)
  const taken = numbers.filter(number => send(new Uint8Array(MAX_PAYLOAD_BYTES).fill(number)))
  sim.runFor(500)
  expect(taken).toHaveLength(15)
  expect(firstBytes(b)).toEqual(taken)
})

test('under a budget, a large message hides nobody', () => {
  const sim = createSimulation({ uploadBudget: 3000 })
  const peers = populate(sim, 30, 30)
  sim.runFor(20_000)
  peers[0].overlay.sendToRange(peers[0].now, new Uint8Array(8000))
  for (let second = 0; second < 20; second++) {
    sim.runFor(1000)
    expect(peers.map(peer => sim.look(peer).length)).toEqual(Array(30).fill(29))
  }
  expect(peers.filter(peer => peer.deliveries.length > 0).length).toBeGreaterThan(0)
})
