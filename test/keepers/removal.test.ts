// What a removed object costs, and that it stays removed.
import { expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import type { ObjectOptions } from '../../src/world/index.js'
import { HOME_SPAN } from '../../src/wire/ring.js'
import { MAX_OBJECTS_PER_PERSON } from '../../src/model/limits.js'
import { signRangeTombstone } from '../../src/wire/range-tombstone.js'
import { keyOfObject, parseKey, tombstoneKey } from '../../src/keepers/disk/object-keys.js'
import { answers, wiringOf, inSight, outcome } from '../objects/stage.js'
import { Bank } from './bank.js'
import { pagesOf } from './pages.js'

const spot = (i: number): ObjectOptions => ({ position: [((i * 37) % 60) - 30, 1, ((i * 53) % 59) - 29] })
const bytesOf = ({ world }: SimulatedPeer) => world.keeping.stats.bytes

/** Each coin lives for half a second, and has a spark that does not last. */
function cycle(bank: Bank, peer: SimulatedPeer, count: number): string[] {
  const { all, done } = answers()
  for (let made = 0; made < count; made += 250) {
    const ids = Array.from({ length: 250 }, (_, i) => peer.world.spawn(peer.now, spot(made + i), done))
    peer.world.remove(peer.now, peer.world.spawn(peer.now, { lasting: false }))
    bank.wait(0.5)
    for (const id of ids) peer.world.remove(peer.now, id, done)
  }
  bank.wait(30)
  return [...new Set(all)]
}

function remove(bank: Bank, peer: SimulatedPeer, id: string): void {
  peer.world.remove(peer.now, id)
  bank.wait(25)
}

test('disks, memory, a checkpoint and a newcomer pay for what is alive', () => {
  const bank = new Bank(3)
  const [host] = bank.peers
  const houses = Array.from({ length: 20 }, (_, i) => host.world.spawn(host.now, spot(i))).sort()
  bank.wait(3)
  expect(cycle(bank, host, 500)).toEqual(['ok'])
  const early = bank.peers.map(bytesOf)
  expect(cycle(bank, host, 6000)).toEqual(['ok'])
  bank.peers.forEach((peer, index) => {
    expect(bytesOf(peer)).toBeLessThan(early[index] + 200)
    expect(wiringOf(peer).store.objects.size).toBeLessThan(4200)
  })
  expect(Buffer.concat(pagesOf(bank, host)).length).toBeLessThan(20_000)
  expect(bank.bytesDuring(() => bank.join([1, 1]))).toBeLessThan(100_000)
  expect(inSight(bank.sim.peers[3])).toEqual(houses)
}, 120_000)

test('no disk and no checkpoint keeps the text of a removed object, its edits or its parts', () => {
  const bank = new Bank(7)
  const [, ann, stranger] = bank.peers
  const id = bank.spawn(ann, { props: { text: 'secret' } })
  bank.spawn(ann, { parent: id, props: { text: 'secret' } })
  ann.world.set(ann.now, id, { position: [-20, 1, -20], props: { more: 'secret' } })
  bank.wait(15)
  expect(Buffer.concat(pagesOf(bank, stranger)).includes('secret')).toBe(true)
  remove(bank, ann, id)
  expect(Buffer.concat(pagesOf(bank, stranger)).includes('secret')).toBe(false)
  expect(bank.peers.flatMap(peer => [...wiringOf(peer).keepers.items.all]).filter(({ key }) => parseKey(key))).toEqual(
    []
  )
})

test('a copy on a disk that was away is neither shown nor stored again, though all have restarted', () => {
  const bank = new Bank(4)
  const [ann, ...others] = bank.peers
  const [kept, id] = [bank.spawn(ann), bank.spawn(ann)]
  bank.wait(10)
  const away = bank.storers(id).find(peer => peer !== ann)!
  bank.sim.crash(away)
  remove(bank, ann, id)
  for (const peer of [ann, ...others].filter(peer => peer !== away)) bank.sim.crash(peer)
  for (const peer of others.filter(peer => peer !== away)) bank.sim.restart(peer)
  bank.wait(45)
  bank.sim.restart(away)
  bank.wait(30, () => expect(bank.sim.peers.flatMap(inSight)).not.toContain(id))
  expect([bank.storers(id), bank.sim.peers.map(inSight)]).toEqual([[], [[kept], [kept], [kept]]])
})

test.each(['saw the removal', 'came later'])('a live copy that was cut off ends among peers who %s', company => {
  const bank = new Bank(4)
  const [ann, bob, cat, stale] = bank.peers
  const id = bank.spawn(ann)
  bank.sim.partition({ inside: [stale] })
  remove(bank, ann, id)
  const present = company === 'came later' ? [0, 1, 2].map(x => bank.join([x, 5], 10)) : [ann, bob, cat]
  for (const peer of company === 'came later' ? [ann, bob, cat] : []) {
    bank.sim.teleport(peer, [1000 + peer.position[0], 0, 0])
    bank.wait(1)
  }
  bank.wait(120)
  bank.sim.heal()
  bank.wait(60, () => expect(present.flatMap(inSight)).toEqual([]))
  expect([inSight(stale), bank.storers(id)]).toEqual([[], []])
})

test('sets that share a region all let go', () => {
  const bank = new Bank(16)
  const ann = bank.peers[1]
  const props = { padding: 'x'.repeat(100) }
  const ids = Array.from({ length: 600 }, (_, i) => ann.world.spawn(ann.now, { position: [1 + (i % 40), 1, 5], props }))
  bank.until(() => bank.sets().some(({ low }) => low % HOME_SPAN !== 0), 120)
  for (const id of ids) ann.world.remove(ann.now, id)
  bank.wait(60)
  expect(bank.peers.flatMap(peer => [...wiringOf(peer).keepers.items.all]).filter(({ key }) => parseKey(key))).toEqual(
    []
  )
}, 60_000)

test("a creator's range tombstone does not end what it has given away", () => {
  const bank = new Bank(4)
  const [, ann, bob] = bank.peers
  const id = bank.spawn(ann)
  expect(bank.transact(ann, t => t.give(id, bob.peerRecord.id)).code).toBe('ok')
  bank.wait(10)
  const { host, proofs, store, person, incarnation } = wiringOf(ann)
  const proof = proofs.readProof(signRangeTombstone(person, incarnation, [[0, 100]], host))
  const key = tombstoneKey(parseKey(keyOfObject(wiringOf(ann).tileMetres, store.objects.get(id)!))!.region, {
    person,
    incarnation
  })
  const storers = bank.storers(id)
  for (const wiring of bank.peers.map(wiringOf)) {
    expect(wiring.keepers.intake.merge(key, [proof], false)).toBeDefined()
    wiring.store.absorb(id, [proof], () => 0)
  }
  bank.wait(10)
  expect([bank.owners(id), bank.storers(id).length]).toEqual([[bob.peerRecord.id], storers.length])
})

test('a later checkpoint has lost what it lacks, unless that was removed', () => {
  const bank = new Bank(3)
  const [ann, bob] = bank.peers
  const empty = pagesOf(bank, bob)
  const id = bank.spawn(ann, { shared: true })
  bank.spawn(bob, { parent: id })
  const full = pagesOf(bank, bob)
  remove(bank, ann, id)
  const { keeping } = bob.world
  expect([keeping.countLost(full, empty), keeping.countLost(full, pagesOf(bank, bob))]).toEqual([2, 0])
})

test('an author hears of the limit on living objects, which others would enforce in silence', () => {
  const bank = new Bank(1)
  const [ann] = bank.peers
  const ids = Array.from({ length: MAX_OBJECTS_PER_PERSON }, (_, i) => {
    if (i % 5000 === 0) bank.wait(0.2)
    return ann.world.spawn(ann.now, { ...spot(i), lasting: false })
  })
  expect(() => ann.world.spawn(ann.now, {})).toThrow('at most 20000')
  ann.world.remove(ann.now, ids[0])
  expect(outcome(() => ann.world.spawn(ann.now, {}))).toBe('ok')
}, 60_000)

test('a far peer that still has a copy of a removed object can neither edit it nor revive it by a transaction', () => {
  const bank = new Bank(7)
  const [ann, bob] = [bank.peers[0], bank.sim.peers.find(peer => bank.replicas(peer).length === 0)!]
  const [edited, transacted] = [0, 1].map(() => bank.spawn(ann, { shared: true }))
  bank.sim.teleport(bob, [1000, 0, 0])
  bank.wait(10)
  for (const id of [edited, transacted]) ann.world.remove(ann.now, id)
  bank.wait(15)
  const { all, done } = answers()
  bob.world.set(bob.now, edited, { props: { n: 1 } }, done)
  expect(bank.transact(bob, t => t.set(transacted, { n: 1 })).code).toBe('unknown-object')
  bank.wait(20)
  expect([all, bank.peers.flatMap(inSight)]).toEqual([['unknown-object'], []])
})

test('an item that is marked after it was dropped is not written without its proofs', () => {
  const bank = new Bank(1)
  const [ann] = bank.peers
  bank.spawn(ann)
  const { items, uploader } = wiringOf(ann).keepers
  const [item] = items.all
  uploader.discard(item)
  uploader.note(item, false)
  bank.wait(1)
  bank.sim.crash(ann)
  expect(bank.sim.restart(ann).world.keeping.stats.objects).toBe(0)
})
