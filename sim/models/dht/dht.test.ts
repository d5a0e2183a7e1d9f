import { expect, test } from 'vitest'
import { DHT_MAX_ANSWERS, DHT_RECORD_MS, DHT_REPLICAS, type Overlay } from '../../../overlay/index.js'
import { saltFor, streamFor } from '../../kernel/random.js'
import { Simulation } from '../../engine/simulation.js'
import type { Peer } from '../../engine/peer.js'
import { TIMEOUT_MS } from './dht.js'
import { Keyspace } from './keyspace.js'

/** Peers that are DHT nodes and nothing else, 50 ms apart. */
function swarm(count: number) {
  const engine = new Simulation(
    { latencyMs: [50, 50] },
    () => ({ deadline: Infinity, found() {} }) as unknown as Overlay
  )
  const dht = engine.dht!
  const add = (): Peer => engine.add([0, 0, 0], { via: 'found' })
  const peers = Array.from({ length: count }, add)
  for (const peer of peers) dht.connect(peer)
  engine.runFor(100)
  const register = (peer: Peer, tile: string): void => {
    dht.register(peer, tile)
    engine.runFor(30_000)
  }
  const lookUp = (peer: Peer, tile: string) => {
    const startMs = engine.now
    const answers: Array<{ found: Peer[]; rounds: number; tookMs: number }> = []
    dht.lookUp(peer, tile, ({ contacts, rounds }) => {
      answers.push({
        found: contacts.map(({ key }) => engine.network.peerAt(key)!),
        rounds,
        tookMs: engine.now - startMs
      })
    })
    engine.runFor(30_000)
    expect(answers).toHaveLength(1)
    return { ...answers[0], found: answers[0].found.map(({ id }) => id) }
  }
  return { engine, peers, add, register, lookUp }
}

test('the keyspace lists nodes by XOR distance', () => {
  const random = streamFor(1, 'keyspace')
  const nodes = Array.from({ length: 3000 }, () => ({ id: (random() * 2 ** 32) | 0 }))
  const keyspace = new Keyspace<{ id: number }>()
  for (const node of nodes) keyspace.add(node)
  for (const node of nodes.splice(0, 500)) keyspace.remove(node)
  const key = saltFor(1, 'key')
  const walked: Array<{ id: number }> = []
  keyspace.walkOutward(key, node => walked.push(node) > 0)
  expect(walked).toEqual(nodes.toSorted((a, b) => ((a.id ^ key) >>> 0) - ((b.id ^ key) >>> 0)))
})

test('rounds grow with the logarithm of the world, and each costs a dial and a round trip', () => {
  const rounds = [8, 36, 290].map(count => {
    const { peers, register, lookUp } = swarm(count)
    register(peers[0], 'tile')
    const { found, rounds, tookMs } = lookUp(peers[1], 'tile')
    expect([found, tookMs]).toEqual([['0'], rounds * 500])
    return rounds
  })
  expect(rounds).toEqual([1, 2, 3])
})

test('a peer that has never had a link can neither ask nor be found', () => {
  const { peers, add, register, lookUp } = swarm(30)
  const loner = add()
  register(peers[0], 'tile')
  register(loner, 'tile')
  expect(lookUp(loner, 'tile')).toMatchObject({ found: [], rounds: 0 })
  expect(lookUp(peers[1], 'tile').found).toEqual(['0'])
})

test('a provider that has gone stays listed until it lapses, and a dead holder costs a timeout', () => {
  const { engine, peers, register, lookUp } = swarm(8)
  register(peers[0], 'tile')
  engine.crash(peers[0])
  expect(lookUp(peers[1], 'tile')).toMatchObject({ found: ['0'], tookMs: TIMEOUT_MS })
  engine.runFor(DHT_RECORD_MS)
  expect(lookUp(peers[1], 'tile').found).toEqual([])
})

test('a record dies with its holders', () => {
  const { engine, peers, add, register, lookUp } = swarm(DHT_REPLICAS)
  register(peers[0], 'tile')
  const later = Array.from({ length: 10 }, add)
  for (const peer of later) engine.dht!.connect(peer)
  engine.runFor(100)
  expect(lookUp(later[0], 'tile').found).toEqual(['0'])
  for (const peer of peers) engine.crash(peer)
  expect(lookUp(later[0], 'tile').found).toEqual([])
})

test('a record does not cross a partition until it heals', () => {
  const { engine, peers, register, lookUp } = swarm(60)
  engine.partition({ inside: peers.slice(0, 30) })
  register(peers[0], 'tile')
  expect([lookUp(peers[1], 'tile').found, lookUp(peers[40], 'tile').found]).toEqual([['0'], []])
  engine.heal()
  expect(lookUp(peers[40], 'tile').found).toEqual(['0'])
})

test('a peer that is blocked from everyone learns nothing', () => {
  const { engine, peers, register, lookUp } = swarm(8)
  for (const peer of peers.slice(1)) engine.block(peers[0], peer)
  register(peers[1], 'tile')
  expect(lookUp(peers[0], 'tile').found).toEqual([])
})

test('an answer is bounded, and its messages are not counted as link bytes', () => {
  const { engine, peers, register, lookUp } = swarm(50)
  for (const peer of peers.slice(1)) engine.dht!.register(peer, 'tile')
  register(peers[0], 'tile')
  expect(new Set(lookUp(peers[0], 'tile').found).size).toBe(DHT_MAX_ANSWERS)
  expect(engine.usage().dht?.messagesPerPeerSecond).toBeGreaterThan(0)
  expect(engine.usage().bytesPerPeerSecond.max).toBe(0)
})

test('peers that are linked ask each other without a dial', () => {
  const engine = new Simulation()
  const peers = [0, 1, 2, 3].map(x => engine.add([x, 0, x * x]))
  engine.runFor(5000)
  engine.startMeasuring()
  peers[0].lookUp('tile')
  engine.runFor(2000)
  expect(engine.dht!.totals()).toMatchObject({ lookUps: 1, dials: 0, messages: 6 })
})
