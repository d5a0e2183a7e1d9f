// Streams, disks and the processor, under a world whose keeping only records what its driver tells it.
import { expect, test } from 'vitest'
import {
  createSharedWorld,
  STREAM_IDLE_MS,
  MAX_DIALLED_STREAMS,
  type Keeping,
  type KeepingOptions
} from '../../../src/world/index.js'
import { createSimulation, NODE_CPU, type Entrance, type Settings, type SimulatedPeer } from '../../index.js'

const NOWHERE = {
  disk: { isLasting: false, write: () => {} },
  streams: { send: () => {}, isOpen: () => false },
  stored: new Map(),
  isFounding: false
}

interface Probe extends KeepingOptions {
  /** The first byte of each message, and when it came. */
  got: Array<[byte: number, atMs: number]>
  written: Array<string | undefined>
  checks: number
}

function setUp(settings: Partial<Settings> = {}) {
  const probes = new Map<number, Probe>()
  const sim = createSimulation({ latencyMs: [50, 50], dht: false, objects: {}, ...settings }, undefined, options => {
    const probe: Probe = { ...options.keeping, got: [], written: [], checks: 0 }
    probes.set(options.peerRecord.incarnation, probe)
    const keeping: Partial<Keeping> = {
      received: (_now, _key, message) => void probe.got.push([message[0], sim.now]),
      written: (_now, failure) => void probe.written.push(failure),
      retire: () => {}
    }
    const world = createSharedWorld({ ...options, keeping: { ...options.keeping, ...NOWHERE } })
    return Object.defineProperties(world, { keeping: { value: keeping }, signatureChecks: { get: () => probe.checks } })
  })
  const of = (peer: SimulatedPeer): Probe => probes.get(peer.peerRecord.incarnation)!
  const add = (entrance: Entrance & { isBrowser?: boolean } = {}) => sim.add([0, 0, 0], { via: 'found', ...entrance })
  const send = (from: SimulatedPeer, to: SimulatedPeer, byte: number) =>
    of(from).streams.send(to.peerRecord, Uint8Array.of(byte))
  const bytesAt = (peer: SimulatedPeer): number[] => of(peer).got.map(([byte]) => byte)
  const write = (peer: SimulatedPeer, ...keys: string[]) =>
    of(peer).disk.write(new Map(keys.map(key => [key, Uint8Array.of(1)])))
  return { sim, of, add, send, bytesAt, write, ada: add(), bo: add() }
}

test('the first message waits for a dial, and the answer takes the same stream', () => {
  const { sim, of, send, ada, bo } = setUp()
  send(ada, bo, 1)
  sim.runFor(1000)
  send(bo, ada, 2)
  sim.runFor(1000)
  expect([of(bo).got, of(ada).got]).toEqual([[[1, 450]], [[2, 1050]]])
  expect([ada.streamTraffic.dials, bo.streamTraffic.dials]).toEqual([1, 0])
})

test('messages keep their order through loss, jitter, a partition and a freeze', () => {
  const { sim, send, bytesAt, ada, bo } = setUp({ loss: 0.2, jitterMs: 100 })
  const bytes = Array.from({ length: 200 }, (_, byte) => byte)
  for (const byte of bytes) {
    if (byte === 100) sim.partition({ inside: [ada], oneWay: true })
    if (byte === 130) sim.heal()
    if (byte === 150) sim.freeze(bo, 2000)
    send(ada, bo, byte)
    sim.runFor(100)
    if (byte === 129) expect(bytesAt(bo).length).toBeLessThanOrEqual(100)
  }
  sim.runFor(20_000)
  expect(bytesAt(bo)).toEqual(bytes)
})

test('a stream whose message is lost again and again is given up, and does not hold up later ones', () => {
  const { sim, send, bytesAt, ada, bo } = setUp()
  send(ada, bo, 1)
  sim.runFor(1000)
  sim.setConditions({ loss: 1 })
  send(ada, bo, 2)
  sim.setConditions({ loss: 0 })
  sim.runFor(13_000)
  send(ada, bo, 3)
  sim.runFor(1000)
  expect(bytesAt(bo)).toEqual([1, 3])
})

test('a browser or a blocked peer cannot be dialled, but a browser can dial', () => {
  const { sim, add, send, bytesAt, ada, bo } = setUp()
  const browser = add({ isBrowser: true })
  sim.block(ada, bo)
  send(ada, bo, 1)
  send(ada, browser, 2)
  send(browser, ada, 3)
  sim.runFor(1000)
  send(ada, browser, 4)
  sim.runFor(30_000)
  expect([bo, ada, browser].map(bytesAt)).toEqual([[], [3], [4]])
})

test('a crash is silent, and a restarted peer resets the old stream', () => {
  const { sim, of, send, bytesAt, ada, bo } = setUp()
  send(ada, bo, 1)
  sim.runFor(1000)
  sim.crash(bo)
  send(ada, bo, 2)
  sim.runFor(5000)
  expect(of(ada).streams.isOpen(bo.peerRecord.key)).toBe(true)
  const again = sim.restart(bo, { via: 'found' })
  for (const byte of [3, 4]) {
    send(ada, again, byte)
    sim.runFor(1000)
  }
  expect(bytesAt(again)).toEqual([4])
})

test('the least recently used stream makes room, and idle ones close', () => {
  const { sim, of, add, send, ada, bo } = setUp()
  const others = Array.from({ length: MAX_DIALLED_STREAMS }, () => add())
  const closed = () => [bo, ...others].filter(peer => !of(ada).streams.isOpen(peer.peerRecord.key))
  for (const other of others) {
    send(ada, bo, 0)
    send(ada, other, 0)
    sim.runFor(500)
  }
  expect(closed().map(({ id }) => id)).toEqual([others[0].id])
  sim.runFor(STREAM_IDLE_MS)
  expect(closed()).toHaveLength(MAX_DIALLED_STREAMS + 1)
})

test('modelled work delays what is sent after it', () => {
  const { sim, of, send, ada, bo } = setUp({ objects: { cpu: NODE_CPU } })
  send(ada, bo, 1)
  sim.runFor(1000)
  of(ada).checks += 100
  send(ada, bo, 2)
  sim.runFor(1000)
  expect(of(bo).got.map(([, atMs]) => atMs)).toEqual([469, 1070])
  expect(ada.cpu?.busyMs).toBeCloseTo(9.5 + 20 + 0.4)
})

test("a real world's checks of signatures are charged to its processor", () => {
  const sim = createSimulation({ objects: { cpu: { signMs: 0, verifyMs: 1, dialMs: 0, messageMs: 0 } } })
  const [ada, bo] = [sim.add([0, 0, 0]), sim.add([5, 0, 0])]
  sim.runFor(5000)
  const before = bo.cpu!.busyMs
  ada.world.spawn(ada.now, { position: [1, 0, 0] }, () => {})
  sim.runFor(2000)
  expect(bo.cpu!.busyMs).toBeGreaterThan(before)
  expect(bo.cpu!.busyMs).toBe(bo.world.signatureChecks)
})

test('a write takes a sync, fails on a full disk, and outlasts a restart unless the disk is wiped', () => {
  const { sim, of, write, ada, bo } = setUp()
  write(ada, 'a')
  sim.runFor(4)
  expect(of(ada).written).toEqual([])
  sim.runFor(1)
  ada.disk.isFull = true
  write(ada, 'b')
  sim.runFor(5)
  expect(of(ada).written).toEqual([undefined, expect.stringMatching(/space/)])
  const again = of(sim.restart(ada))
  expect([...again.stored.keys()]).toEqual(['a'])
  expect([of(ada), of(bo), again].map(({ isFounding }) => isFounding)).toEqual([true, false, false])
  expect(of(sim.restart(ada, { wipe: true })).stored.size).toBe(0)
})

test('a crash keeps the write in flight whole or not at all, and a leave keeps it', () => {
  const { sim, add, write } = setUp()
  const sizesAfter = (how: 'crash' | 'leave'): Set<number> => {
    const peers = Array.from({ length: 20 }, () => add())
    for (const peer of peers) write(peer, 'a', 'b')
    for (const peer of peers) sim[how](peer)
    sim.runFor(100)
    return new Set(peers.map(({ disk }) => disk.stored.size))
  }
  expect([sizesAfter('crash'), sizesAfter('leave')]).toEqual([new Set([0, 2]), new Set([2])])
})

test('a disk that does not last is empty at each start', () => {
  const { sim, of, add, write } = setUp()
  const guest = add({ hasLastingDisk: false, keepsAll: true })
  write(guest, 'a')
  sim.runFor(100)
  expect(of(sim.restart(guest))).toMatchObject({ disk: { isLasting: false }, stored: { size: 0 }, keepsAll: true })
})

test('a peer whose seats nobody takes leaves after 1.5 s', () => {
  const { sim, bo } = setUp()
  sim.retire(bo)
  sim.runFor(1499)
  expect(bo.isAlive).toBe(true)
  sim.runFor(1)
  expect(bo.isAlive).toBe(false)
})
