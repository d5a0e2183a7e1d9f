// What a person has removed or overwritten cannot be read on any disk, nor in a stranger's checkpoint.
import { inflateSync } from 'fflate'
import { describe, expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import type { Page, Vector3 } from '../../src/world/index.js'
import { wiringOf, inSight, view } from '../objects/stage.js'
import { Bank } from './bank.js'
import { pagesOf, proofsIn } from './pages.js'

const props = { text: 'secret' }

/** A search of the bare bytes would miss what is deflated. */
function textOf(proof: Uint8Array): string {
  const isDeflated = proof[0] === 1 && (proof[39] & 1) === 1
  return Buffer.from(isDeflated ? inflateSync(proof.subarray(40, -64)) : proof).toString('latin1')
}

function disksWith(bank: Bank, text: string): string[] {
  const holds = ([key, value]: [string, Uint8Array]): boolean =>
    (key.includes('proof/') ? textOf(value) : Buffer.from(value).toString('latin1')).includes(text)
  return bank.sim.peers.filter(({ disk }) => [...disk.stored].some(holds)).map(({ id }) => id)
}

function isIn(pages: readonly Page[], text: string): boolean {
  return proofsIn(pages).some(proof => textOf(proof).includes(text))
}

function move(bank: Bank, peer: SimulatedPeer, id: string, ...places: Vector3[]): void {
  for (const position of places) {
    peer.world.set(peer.now, id, { position })
    bank.wait(4)
  }
}

/** Each makes a note, and says who can remove it. */
const LIVES: Record<string, (bank: Bank, ann: SimulatedPeer, bob: SimulatedPeer) => [SimulatedPeer, string]> = {
  'left alone': (bank, ann) => [ann, bank.spawn(ann, { props })],
  'taken and dropped'(bank, ann) {
    const id = bank.spawn(ann, { props })
    bank.transact(ann, t => t.take(id))
    bank.transact(ann, t => t.drop(id, [4, 1, 4]))
    return [ann, id]
  },
  'given with its parts'(bank, ann, bob) {
    const id = bank.spawn(ann, { props })
    bank.spawn(ann, { parent: bank.spawn(ann, { parent: id, props }), props })
    ann.world.set(ann.now, id, { props: { more: 'secret' } })
    bank.transact(ann, t => t.give(id, bob.peerRecord.id))
    return [bob, id]
  },
  'a part of a gift'(bank, ann, bob) {
    const id = bank.spawn(ann)
    const part = bank.spawn(ann, { parent: id, props })
    bank.transact(ann, t => t.give(id, bob.peerRecord.id))
    return [bob, part]
  },
  'moved through regions'(bank, ann) {
    const id = bank.spawn(ann, { props })
    bank.spawn(ann, { parent: id, props })
    move(bank, ann, id, [-9, 1, 9], [-9, 1, -9], [9, 1, -9])
    return [ann, id]
  },
  'given and moved'(bank, ann, bob) {
    const id = bank.spawn(ann, { props })
    bank.transact(ann, t => t.give(id, bob.peerRecord.id))
    bank.wait(2)
    move(bank, bob, id, [-9, 1, 9], [-9, 1, -9])
    return [bob, id]
  },
  'spawned in one go with others'(bank, ann) {
    const spawn = (text: string): string => ann.world.spawn(ann.now, { position: [3, 1, 3], props: { text } })
    const ids = Array.from({ length: 20 }, (_, i) => spawn(i === 7 ? 'secret' : `public ${i}`))
    return [ann, ids[7]]
  }
}

describe.each([3, 9])('among %i peers', count => {
  test.each(Object.keys(LIVES))('a removed note that was %s', life => {
    const bank = new Bank(count)
    const [stranger, ann, bob] = bank.peers
    const [owner, id] = LIVES[life](bank, ann, bob)
    bank.wait(5)
    const before = pagesOf(bank, stranger)
    expect([isIn(before, 'secret'), disksWith(bank, 'secret').length > 0]).toEqual([true, true])
    expect(bank.finish(done => owner.world.remove(owner.now, id, refusal => done({ refusal } as never))).code).toBe(
      'ok'
    )
    const after = pagesOf(bank, stranger)
    expect([isIn(after, 'secret'), stranger.world.keeping.countLost(before, after)]).toEqual([false, 0])
    bank.wait(45)
    expect(disksWith(bank, 'secret')).toEqual([])

    const living = inSight(stranger)
    for (const peer of bank.peers) bank.sim.crash(peer)
    for (const peer of bank.peers) bank.sim.restart(peer)
    bank.wait(20)
    expect([inSight(bank.join([1, 1])), disksWith(bank, 'secret')]).toEqual([living, []])
  })
})

test.each([
  ['overwritten', 'public'],
  ['deleted', undefined]
])('a property that was %s, though its edit was signed with those of other objects', (_, text) => {
  const bank = new Bank(6)
  const [stranger, ann] = bank.peers
  const ids = [0, 1, 2].map(() => bank.spawn(ann))
  ids.forEach((id, at) => ann.world.set(ann.now, id, { props: { text: at === 1 ? 'secret' : 'other' } }))
  bank.wait(5)
  expect(disksWith(bank, 'secret')).not.toEqual([])
  ann.world.set(ann.now, ids[1], { props: { text } })
  bank.wait(15)
  expect([isIn(pagesOf(bank, stranger), 'secret'), disksWith(bank, 'secret')]).toEqual([false, []])
  const late = bank.join([1, 1])
  expect(ids.map(id => view(late, id).props.text)).toEqual(['other', text, 'other'])
})

test.each(['given with its parts', 'given and moved', 'moved through regions'])(
  'an old checkpoint does not bring back a note that was %s',
  life => {
    const bank = new Bank(7)
    const [stranger, ann, bob] = bank.peers
    const [owner, id] = LIVES[life](bank, ann, bob)
    bank.wait(5)
    const old = pagesOf(bank, stranger)
    if (life.includes('moved')) move(bank, owner, id, [8, 1, 8])
    bank.wait(40)
    owner.world.remove(owner.now, id)
    bank.wait(10)
    const late = bank.join([1, 1])
    for (const page of old) late.world.keeping.restore(late.now, page, false)
    bank.wait(60)
    expect([bank.sim.peers.flatMap(inSight), disksWith(bank, 'secret')]).toEqual([[], []])
  }
)

test('a tombstone without a definition ends nothing unless its signer owned the object', () => {
  const bank = new Bank(4)
  const [, ann, eve] = bank.peers
  const id = ann.world.spawn(ann.now, { position: [3, 1, 3], props })
  const { proofs } = wiringOf(eve)
  const removal = proofs.sign([proofs.write({ kind: 'removal', id, tileId: { zone: 0, tileX: 0, tileZ: 0 } })])
  const key = `o/0,0/${id}/00/${id}`
  for (const peer of bank.peers)
    expect(wiringOf(peer).keepers.intake.merge(key, [removal], false)?.isRemoved).toBe(true)
  bank.wait(15)
  expect(bank.storers(id).map(peer => wiringOf(peer).keepers.items.get(key)!.isRemoved)).not.toContain(true)
  expect([inSight(bank.join([1, 1])), isIn(pagesOf(bank, eve), 'secret')]).toEqual([[id], true])
})

test('an object comes back whole to a region that has deleted its copy', () => {
  const bank = new Bank(7)
  const ann = bank.peers[1]
  const id = bank.spawn(ann)
  const part = bank.spawn(ann, { parent: id })
  const keys = (): string[] =>
    bank.sim.peers.flatMap(peer => [...wiringOf(peer).keepers.items.all].map(({ key }) => key))
  move(bank, ann, id, [-9, 1, 9], [-9, 1, -9])
  bank.wait(45)
  expect(keys().filter(key => key.startsWith('o/-1,0/'))).toEqual([])
  move(bank, ann, id, [-9, 1, 9])
  bank.wait(45)
  expect([...new Set(keys().filter(key => key.startsWith('o/-1,')))].sort()).toEqual([
    `o/-1,0/${id}/00/${id}`,
    `o/-1,0/${id}/01/${part}`
  ])
})

test('a home whose marker was removed long ago gets a new one', () => {
  const bank = new Bank(3)
  const claim = (peer: SimulatedPeer): string =>
    bank.finish(done => peer.world.keeping.claimHome(peer.now, {}, done)).code
  const markers = (peer: SimulatedPeer): string[] =>
    [...wiringOf(peer).store.objects.values()].flatMap(({ id, blueprint, isDead }) =>
      blueprint.name === 'home' && !isDead ? id : []
    )
  const ann = bank.peers[1]
  expect(claim(ann)).toBe('ok')
  bank.wait(3)
  ann.world.remove(ann.now, markers(ann)[0])
  bank.wait(15)
  for (const peer of bank.peers) bank.sim.crash(peer)
  const [, back] = bank.peers.map(peer => bank.sim.restart(peer))
  bank.wait(20)
  expect([claim(back), markers(back).length]).toEqual(['ok', 1])
})
