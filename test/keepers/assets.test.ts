import { CID } from 'multiformats/cid'
import { sha256 } from 'multiformats/hashes/sha2'
import { expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import type { SimulatedPeer } from '../../sim/index.js'
import { BLOCK_BYTES, cut, readManifest, unwrap } from '../../src/wire/blocks.js'
import type { Page, Vector3 } from '../../src/world/index.js'
import { Bank } from './bank.js'

function noise(length: number, seed = length): Uint8Array {
  const random = seededRandom(seed)
  return Uint8Array.from({ length }, () => 256 * random())
}
const sumOf = (bytes: Uint8Array) => `${bytes.length} ${sha256.digest(bytes).digest.join()}`

function add(bank: Bank, peer: SimulatedPeer, ...levels: Uint8Array[]) {
  let id = ''
  const kept = bank.begin(done => (id = peer.world.keeping.addAsset(peer.now, levels, done)))
  return { id, kept }
}

function read(bank: Bank, peer: SimulatedPeer, id: string, at?: Vector3, order: string[] = []) {
  const levels: string[] = []
  const level = (bytes: Uint8Array) => order.push(`${at?.[0]}:${levels.push(sumOf(bytes))}`)
  return { levels, result: bank.begin(done => peer.world.keeping.readAsset(peer.now, id, { at, level, done })) }
}

test('ids are those that IPFS gives the manifest and its blocks', async () => {
  const data = noise(BLOCK_BYTES + 5)
  const { id, blocks } = cut([data])
  const manifest = unwrap(blocks[0], false).data
  const links = [data.subarray(0, BLOCK_BYTES), data.subarray(BLOCK_BYTES)].map(async piece => ({
    '/': CID.createV1(0x55, await sha256.digest(piece)).toString()
  }))
  expect(id).toBe(CID.createV1(0x0129, await sha256.digest(manifest)).toString())
  expect(JSON.parse(new TextDecoder().decode(manifest))).toEqual({ levels: [await Promise.all(links)], vorld: 1 })
  blocks[1][100] ^= 1
  expect(() => unwrap(blocks[1], false)).toThrow('hash')
  for (const text of [
    '',
    '{"vorld":1,"levels":[[{"/":"x"}]]}',
    '{"vorld":2,"levels":[[]]}',
    '{"vorld":1,"levels":[7]}'
  ])
    expect(readManifest(new TextEncoder().encode(text))).toBeUndefined()
})

test('an asset outlasts its author, is read far from anyone, and is then on the disk of its reader', () => {
  const bank = new Bank(6)
  const author = bank.peers[5]
  const levels = [noise(3000), noise(200_000)]
  const { id, kept } = add(bank, author, ...levels)
  bank.until(() => kept.code === 'ok')
  bank.sim.crash(author)
  const stranger = bank.join([5000, 0])
  // It has links, as anyone has, but they lead to peers that know nothing of the asset.
  for (const peer of bank.peers)
    if (peer.objects) Object.assign(peer.world['wiring'].keepers.blockServer, { onSeek() {} })
  const first = read(bank, stranger, id)
  bank.until(() => first.result.code === 'ok')
  expect(first.levels).toEqual(levels.map(sumOf))
  bank.wait(1)
  for (const peer of bank.sim.peers) bank.sim.crash(peer)
  expect(read(bank, bank.sim.restart(stranger), id)).toMatchObject({
    levels: [sumOf(levels[1])],
    result: { code: 'ok' }
  })
})

test('neighbours give an asset while no keeper answers: all coarse levels first, and then the nearest', () => {
  const bank = new Bank(5, { uploadCap: 500_000 })
  const [author, viewer] = [bank.join([3, 3]), bank.join([0, 0])]
  for (const peer of bank.sets()[0].peers) bank.sim.crash(peer)
  const places = [45, 5, 35, 40, 10, 30]
  const ids = places.map(x => add(bank, author, noise(2000, x), noise(150_000, x)).id)
  const order: string[] = []
  const reads = places.map((x, at) => read(bank, viewer, ids[at], [x, 0, 0], order))
  bank.until(() => reads.every(({ result }) => result.code === 'ok'), 9)
  expect(order.slice(0, 6).every(step => step.endsWith(':1'))).toBe(true)
  expect(order.slice(6)).toEqual(['5:2', '10:2', '30:2', '35:2', '40:2', '45:2'])
})

test('five who read from one slow uplink all get the asset, and its poses are hardly held up', () => {
  const bank = new Bank(6, { uploadCap: 125_000, latencyMs: [30, 30] })
  const [author, ...viewers] = bank.peers
  // Its keepers would use that uplink too, in larger batches.
  Object.assign(author.world['wiring'].keepers.uploader, { tick() {} })
  const { id } = add(bank, author, noise(500_000))
  const reads = viewers.map(viewer => read(bank, viewer, id))
  const delays: number[] = []
  for (let turn = 1; reads.some(({ result }) => result.code === 'pending'); turn++) {
    const sentAt = bank.sim.now
    bank.sim.move(author, { position: author.position, velocity: [0, 0, 0], animation: turn })
    const isSeen = () => viewers[0].overlay.look(viewers[0].now).some(({ animation }) => animation === turn)
    while (!isSeen()) bank.sim.runFor(10)
    delays.push(bank.sim.now - sentAt)
    bank.sim.runFor(170)
  }
  expect(reads.map(({ result }) => result.code)).toEqual(viewers.map(() => 'ok'))
  expect(delays.length).toBeGreaterThan(10)
  // All that is asked for at once would take 8 s. A tick, the way and one block take 0.26 s.
  expect(Math.max(...delays)).toBeLessThan(400)
})

test('an asset that nobody has is refused in time, and holds up no other', () => {
  const bank = new Bank(3)
  const [ann, bo] = bank.peers
  const lost = Array.from({ length: 6 }, (_, seed) => read(bank, bo, cut([noise(9, seed)]).id))
  const found = read(bank, bo, add(bank, ann, noise(50_000)).id, [40, 0, 0])
  bank.until(() => found.result.code === 'ok', 5)
  bank.until(() => lost.every(({ result }) => result.code === 'unreachable'))
  expect(() => read(bank, bo, 'https://example.com/a.glb')).toThrow("not an asset's id")
  expect(() => add(bank, ann, new Uint8Array(17 << 20))).toThrow('at most 16 MiB')
})

test("a world's checkpoint, and its owner's, bring an object's asset back", () => {
  const bank = new Bank(3)
  const [ann] = bank.peers
  const data = noise(40_000)
  const { id, kept } = add(bank, ann, data)
  const statue = bank.spawn(ann, { props: { model: id } })
  bank.transact(ann, t => t.take(statue))
  bank.until(() => kept.code === 'ok')
  for (const scope of ['world', 'inventory'] as const) {
    const pages: Page[] = []
    const { value } = bank.finish(done => ann.world.keeping.collect(ann.now, scope, page => pages.push(page), done))
    expect(value).toEqual({ objects: 1, records: 1 })
    const alone = bank.sim.add([0, 0, 0], { via: 'found' })
    for (const page of pages) alone.world.keeping.restore(alone.now, page)
    expect(read(bank, alone, id).levels).toEqual([sumOf(data)])
    bank.sim.crash(alone)
  }
})

test('what was read makes room for more, within half of the quota', () => {
  const bank = new Bank(5)
  const viewer = bank.sim.add([0, 0, 0], { quotaBytes: 1 << 20 })
  bank.wait(5)
  for (let seed = 0; seed < 6; seed++) {
    const { result } = read(bank, viewer, add(bank, bank.peers[0], noise(200_000, seed)).id)
    bank.until(() => result.code === 'ok')
    bank.wait(10)
  }
  expect(viewer.world.keeping.stats).toMatchObject({ problem: null, bytes: expect.toSatisfy(bytes => bytes < 600_000) })
})
