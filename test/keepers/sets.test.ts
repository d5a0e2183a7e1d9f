import { describe, expect, test, vi } from 'vitest'
import { RESEAT_OWNER_MS } from '../../src/world/index.js'
import { charterOf } from '../../src/world/keepers/charters.js'
import { coreOf, outcome } from '../objects/stage.js'
import { Bank } from './bank.js'

describe('keeper sets', () => {
  test('the first set grows to five, and replaces its members one by one until none of them is left', () => {
    const bank = new Bank(6)
    const [founder] = bank.peers
    bank.transact(founder, t => t.issue('coins', 9))
    for (const [index, peer] of bank.peers.entries()) {
      bank.join([index, 20], 3)
      if (index % 2 === 0) bank.sim.crash(peer)
      else bank.sim.retire(peer)
      bank.wait(9)
    }
    expect(bank.sets().map(({ peers, reseats }) => [peers.length, reseats])).toEqual([[5, 0]])
    expect(bank.transact(bank.sim.peers[0], t => t.count('coins', founder.card.id)).value).toBe(9)
  })

  test('a set splits as the world grows, until no peer stores half of it', () => {
    const bank = new Bank(20)
    const ids = bank.peers.flatMap(peer =>
      Array.from({ length: 40 }, (_, i) => peer.world.spawn(peer.now, { position: [i, 0, Number(peer.id)] }))
    )
    bank.wait(70)
    const stored = bank.peers.map(peer => peer.world.keeping.inspect().objects)
    expect(bank.sets().length).toBeGreaterThan(2)
    expect(Math.max(...stored.map(({ length }) => length))).toBeLessThan(ids.length / 2)
    expect(Math.min(...ids.map(id => stored.filter(some => some.includes(id)).length))).toBeGreaterThanOrEqual(5)
  })

  test('a member that has no seat does not spoil a trial election by raising its term', () => {
    const bank = new Bank(5)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    bank.wait(2)
    const [{ leader, peers }] = bank.sets()
    const [candidate, seatless, ...others] = peers.filter(peer => peer !== leader)
    const [own, lost] = [candidate, seatless].map(peer => coreOf(peer).keepers.seats)
    lost.retire(lost.all[0])
    for (const peer of [leader, ...others]) bank.sim.crash(peer)
    bank.wait(7)
    expect(own.all.map(({ term }) => term)).toEqual([0])
  })

  test('a member that has given up its seat is replaced, though it still answers', () => {
    const bank = new Bank(6)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    bank.wait(2)
    const [{ leader, peers }] = bank.sets()
    const { seats } = coreOf(peers.find(peer => peer !== leader)!).keepers
    seats.retire(seats.all[0])
    bank.wait(12)
    expect(bank.sets()[0].peers.map(peer => bank.seats(peer).length)).toEqual([1, 1, 1, 1, 1])
  })

  test('a member that missed the handover still votes, when the leader dies before it has been invited', () => {
    const bank = new Bank(5)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    bank.wait(2)
    const [{ leader, peers, charter }] = bank.sets()
    const [absent, replaced, doomed] = peers.filter(peer => peer !== leader)
    bank.join([0, 20], 3)
    bank.sim.crash(replaced)
    bank.until(() => coreOf(leader).keepers.seats.all[0].lead!.followers.size === 5)
    bank.sim.crash(absent)
    bank.until(() => bank.sets()[0].charter !== charter)
    expect(bank.sets()[0].members).toContain(absent.card.id)
    bank.wait(0.5)
    for (const peer of [leader, doomed]) bank.sim.crash(peer)
    bank.sim.restart(absent)
    bank.wait(15)
    expect(bank.sets().map(({ reseats }) => reseats)).toEqual([0])
  })

  test('a set does not split while a member has yet to answer its leader', () => {
    const bank = new Bank(9)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    const [{ leader, peers }] = bank.sets()
    const { keepers } = coreOf(leader)
    // As after a stall, which makes it slow to take anyone for dead.
    Object.defineProperty(keepers, 'patience', { get: () => 4, set: () => {} })
    bank.sim.crash(peers.find(peer => peer !== leader)!)
    bank.wait(3)
    for (const peer of bank.sim.peers)
      for (let i = 0; i < 30; i++) peer.world.spawn(peer.now, { position: [20 * i - 300, 0, Number(peer.id)] })
    bank.until(() => bank.sets().length > 1, 60)
    expect(bank.sets().map(({ peers }) => peers.length)).toEqual([5, 5])
  })

  test('a hundred requests to a silent set are repeated one at a time, and all go once it answers', () => {
    const bank = new Bank(6)
    const [{ peers }] = bank.sets()
    const asker = bank.peers.find(peer => !peers.includes(peer))!
    for (const peer of peers) bank.sim.freeze(peer, 10_000)
    const reads = Array.from({ length: 100 }, (_, i) => bank.start(asker, t => t.resolve(`/place${i}`)))
    bank.wait(5)
    const send = vi.spyOn(coreOf(asker).keepers.post, 'send')
    bank.wait(4.5)
    expect(send.mock.calls.filter(([, { kind }]) => kind === 'ask').length).toBeLessThan(50)
    bank.wait(6)
    expect(new Set(reads.map(({ code }) => code))).toEqual(new Set(['ok']))
  })

  test("one who leads a set that was seated anew still joins its own set's heir, and no stranger", () => {
    const bank = new Bank(5)
    const [{ leader, peers }] = bank.sets()
    const { seats, directory, admitting } = coreOf(peers.find(peer => peer !== leader)!).keepers
    const [{ charter }] = seats.all
    seats.found({ ...charter, reseats: 1 })
    const [heir, stranger] = [1, 2].map(step => charterOf({ ...charter, parent: charter.id, number: 9 + step }))
    directory.succeed({ charter, term: 9, successors: [heir.id], signatures: [] }, [heir])
    directory.note(stranger)
    expect([stranger, heir].map(one => admitting.admit(one, false, () => {})?.charter)).toEqual([undefined, heir])
  })

  test('a set that once failed to answer is found again behind many dead ones', () => {
    const bank = new Bank(6)
    const [{ peers, charter: id }] = bank.sets()
    const asker = bank.peers.find(peer => !peers.includes(peer))!
    const { directory } = coreOf(asker).keepers
    const living = Object.assign(directory.get(id)!, { failedAt: asker.now, servedAt: -Infinity })
    const members = [`${asker.card.id}#gone`]
    for (let reseats = 1; reseats <= 4; reseats++)
      directory.note(charterOf({ ...living.charter, era: reseats, reseats, members })).failedAt = asker.now
    expect(bank.transact(asker, t => t.resolve('/library')).code).toBe('ok')
  })

  test('a leader that holds a request for a while is not given up for the sets that came before its own', () => {
    const bank = new Bank(6)
    const [{ leader, peers, charter: id }] = bank.sets()
    const asker = bank.peers.find(peer => !peers.includes(peer))!
    const { directory } = coreOf(asker).keepers
    bank.transact(asker, t => t.resolve('/library'))
    const { charter } = directory.get(id)!
    for (let gone = 0; gone < 12; gone++)
      directory.note(charterOf({ ...charter, number: charter.number - 1, members: [`${asker.card.id}#${gone}`] }))
    const hold = vi.spyOn(coreOf(leader).keepers.voting, 'read').mockReturnValue(false)
    const read = bank.start(asker, t => t.resolve('/library'))
    bank.wait(7)
    hold.mockRestore()
    bank.wait(9)
    expect(read.code).toBe('ok')
  })

  test('a drop keeps its place when its author crashes before hearing of the commit', () => {
    const bank = new Bank(8)
    const [{ leader, peers }] = bank.sets()
    const [ann, bob] = bank.peers.filter(peer => !peers.includes(peer))
    const id = bank.spawn(ann)
    bank.transact(ann, t => t.take(id))
    bank.wait(2)
    bank.start(ann, t => t.drop(id, [7, 1, 7]))
    for (let ms = 0; ms < 2000 && bank.seats(leader)[0].inDoubt === 0; ms++) bank.sim.runFor(1)
    bank.sim.crash(ann)
    bank.wait(10)
    expect(bob.world.find(bob.now, id)?.position).toEqual([7, 1, 7])
  })

  test('a minority refuses and the majority commits; afterwards there is one set again', () => {
    const bank = new Bank(8)
    const [{ leader, peers }] = bank.sets()
    const inside = [leader, peers.find(peer => peer !== leader)!]
    const outsider = bank.peers.find(peer => !inside.includes(peer))!
    const ids = [bank.spawn(leader), bank.spawn(outsider)]
    bank.sim.partition({ inside })
    bank.wait(4)
    const gifts = [
      bank.start(leader, t => t.give(ids[0], outsider.card.id)),
      bank.start(outsider, t => t.give(ids[1], leader.card.id))
    ]
    bank.wait(25)
    expect(gifts.map(({ code }) => code)).toEqual(['unreachable', 'ok'])
    bank.sim.heal()
    bank.wait(30)
    expect(bank.sets().map(({ reseats }) => reseats)).toEqual([0])
    expect(ids.map(id => bank.owners(id))).toEqual([[leader.card.id], [leader.card.id]])
  })

  test('a set that has lost its majority for good is seated anew, and commits after the wait', () => {
    const bank = new Bank(8)
    const [{ peers }] = bank.sets()
    const [ann, bob] = bank.peers.filter(peer => !peers.includes(peer))
    const id = bank.spawn(ann)
    bank.transact(ann, t => t.give(id, bob.card.id))
    bank.wait(2)
    for (const peer of peers.slice(0, 4)) bank.sim.crash(peer)
    bank.wait(30)
    expect(bank.transact(bob, t => t.give(id, ann.card.id))).toMatchObject({
      code: 'unreachable',
      message: expect.stringContaining('2 minutes')
    })
    bank.wait(RESEAT_OWNER_MS / 1000 - 20)
    expect(bank.sets().map(({ reseats, isOpen }) => [reseats, isOpen])).toEqual([[1, true]])
    expect(bank.transact(ann, t => t.give(id, bob.card.id)).code).toBe('forbidden')
    expect(bank.transact(bob, t => t.give(id, ann.card.id)).code).toBe('ok')
  })

  test('a commit that no leader heard of outlasts its author and a majority, on the disks of the other keepers', () => {
    const bank = new Bank(8)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    bank.wait(2)
    const [{ leader, peers }] = bank.sets()
    const [ann, bob] = bank.peers.filter(peer => !peers.includes(peer))
    const marks = `${ann.card.id}/marks`
    const issue = bank.start(ann, t => t.issue(marks, 7))
    while (issue.code === 'pending') bank.sim.runFor(1)
    expect(issue.code).toBe('ok')
    for (const peer of [leader, ...peers.filter(peer => peer !== leader).slice(0, 2)]) bank.sim.crash(peer)
    bank.wait(6)
    bank.sim.crash(ann)
    bank.wait(RESEAT_OWNER_MS / 1000 + 50)
    expect(bank.sets().map(({ reseats }) => reseats)).toEqual([1])
    expect(bank.transact(bob, t => t.count(marks, ann.card.id))).toMatchObject({ value: 7 })
  })

  test("a gift to someone who is away outlasts the loss of all its keepers, on its giver's disk", () => {
    const bank = new Bank(8)
    const [{ peers }] = bank.sets()
    const [ann, bob] = bank.peers.filter(peer => !peers.includes(peer))
    const id = bank.spawn(ann)
    bank.sim.crash(bob)
    bank.transact(ann, t => t.take(id))
    bank.transact(ann, t => t.give(id, bob.card.id))
    bank.wait(3)
    expect(ann.world.keeping.inspect().records.map(({ key }) => key)).toContain(`thing/${bob.card.id}/${id}/1`)
    for (const peer of peers) bank.sim.crash(peer)
    const [giver, heir] = [bank.sim.restart(ann), bank.sim.restart(bob)]
    bank.until(() => bank.sets().length > 0, 90)
    bank.wait(20)
    expect(bank.finish(done => heir.world.keeping.inventory(heir.now, done)).value).toMatchObject([{ id }])
    expect(bank.finish(done => giver.world.keeping.inventory(giver.now, done)).value).toEqual([])
  })

  test('a gift that was committed in a long partition is taken over by the elder set', () => {
    const bank = new Bank(8)
    const [ann, bob] = bank.peers.filter(peer => bank.seats(peer).length === 0)
    const id = bank.spawn(ann)
    bank.sim.partition({ inside: [ann] })
    ann.world.set(ann.now, id, { props: { wrapped: true } })
    bank.wait(RESEAT_OWNER_MS / 1000 + 50)
    expect(bank.transact(ann, t => t.give(id, bob.card.id)).code).toBe('ok')
    bank.sim.heal()
    bank.wait(90)
    expect(bank.sets().map(({ reseats }) => reseats)).toEqual([0])
    expect(bank.transact(bob, t => t.give(id, bank.peers[0].card.id)).code).toBe('ok')
  })

  test('while a gift is in doubt its object takes no edit, which the gift would void', () => {
    const bank = new Bank(8)
    const [ann, bob] = bank.peers.filter(peer => bank.seats(peer).length === 0)
    const id = bank.spawn(ann)
    const gift = bank.start(ann, t => t.give(id, bob.card.id))
    while (bank.sets()[0].inDoubt === 0) bank.sim.runFor(1)
    bank.sim.partition({ inside: [ann] })
    bank.wait(22)
    const edit = (): string => outcome(() => ann.world.set(ann.now, id, { props: { n: 1 } }))
    expect([gift.code, edit()]).toEqual(['outcome-unknown', 'conflict'])
    bank.sim.heal()
    bank.wait(40)
    expect([edit(), ...bank.owners(id)]).toEqual(['forbidden', bob.card.id])
  })

  test('the leaders finish a gift whose author crashes at any moment of it, whole or not at all', () => {
    const owners = new Set<boolean>()
    for (const crashMs of [60, 130, 200, 260, 330]) {
      const bank = new Bank(8)
      const [ann, bob] = bank.peers.filter(peer => bank.seats(peer).length === 0)
      const id = bank.spawn(ann)
      bank.start(ann, t => t.give(id, bob.card.id))
      bank.sim.runFor(crashMs)
      bank.sim.crash(ann)
      bank.wait(18)
      const { owner } = bank.transact(bob, t => t.get(id)).value!
      expect(bank.owners(id)).toEqual([owner])
      expect(bank.sets().map(({ inDoubt }) => inDoubt)).toEqual([0])
      owners.add(owner === bob.card.id)
    }
    expect(owners.size).toBe(2)
  })
})
