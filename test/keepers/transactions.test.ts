import { describe, expect, test } from 'vitest'
import type { Belonging, Transaction } from '../../src/world/index.js'
import { answers, inSight, outcome, view } from '../objects/stage.js'
import { Bank } from './bank.js'

describe('gifts', () => {
  test('a world of one peer commits', () => {
    const bank = new Bank(1)
    const [founder] = bank.peers
    expect(bank.transact(founder, t => t.issue('coins', 5)).code).toBe('ok')
    expect(bank.transact(founder, t => t.count('coins')).value).toBe(5)
  })

  test('of two overlapping gifts one is refused, and everyone sees the other', () => {
    const bank = new Bank()
    const [, ann, bob, cy] = bank.peers
    const id = bank.spawn(ann)
    const gifts = [bob, cy].map(heir => bank.start(ann, t => t.give(id, heir.peerRecord.id)))
    bank.wait(4)
    expect(gifts.map(({ code }) => code).sort()).toEqual(['forbidden', 'ok'])
    expect(bank.owners(id)).toEqual([(gifts[0].code === 'ok' ? bob : cy).peerRecord.id])
  })

  test("the giver's edits and parts stay, and its rights pass to the heir", () => {
    const bank = new Bank()
    const [, ann, bob] = bank.peers
    const id = bank.spawn(ann)
    const part = bank.spawn(ann, { parent: id, position: [0, 1, 0] })
    ann.world.set(ann.now, id, { props: { paint: 'red' }, position: [5, 0, 5] })
    ann.world.set(ann.now, part, { props: { lit: true } })
    expect(bank.transact(ann, t => t.give(id, bob.peerRecord.id)).code).toBe('ok')
    bank.wait(2)
    expect(outcome(() => ann.world.set(ann.now, id, { props: { paint: 'blue' } }))).toBe('forbidden')
    expect(outcome(() => ann.world.remove(ann.now, part))).toBe('forbidden')
    const { all, done } = answers()
    bob.world.set(bob.now, part, { props: { by: 'bob' } }, done)
    const late = bank.join([0, 0])
    expect(all).toEqual(['ok'])
    expect(view(late, id)).toMatchObject({ owner: bob.peerRecord.id, position: [5, 0, 5], props: { paint: 'red' } })
    expect(view(late, part)).toMatchObject({ owner: bob.peerRecord.id, props: { lit: true, by: 'bob' } })
  })

  test('a take reaches the viewers of an object that its archive got late, though its owner has crashed', () => {
    const bank = new Bank()
    const [ann, viewer] = [bank.join([3000, 0]), bank.join([3005, 0])]
    for (const spot of [3010, 3015, 3020]) bank.join([spot, 0])
    // Nobody saves it for now, and its owner never tells its neighbours of the take.
    const savers = bank.sim.peers.map(peer => Object.assign(peer.world['wiring'].keepers.uploader, { tick() {} }))
    Object.assign(ann.world['wiring'].publisher, { publish() {} })
    const id = bank.spawn(ann, { position: [3002, 0, 0] })
    expect(bank.transact(ann, t => t.take(id)).code).toBe('ok')
    bank.sim.crash(ann)
    bank.wait(20)
    expect(inSight(viewer)).toContain(id)
    for (const uploader of savers) Reflect.deleteProperty(uploader, 'tick')
    bank.until(() => !inSight(viewer).includes(id), 40)
  })

  test('a far object is not forgotten in the middle of a transaction that reads it', () => {
    const bank = new Bank(8)
    const id = bank.spawn(bank.peers[1])
    const far = bank.peers[7]
    bank.sim.teleport(far, [5000, 0, 0])
    bank.wait(45)
    // A copy that was left behind is forgotten after a minute, and one read follows another until well past that.
    const codes = new Set<string>()
    for (const until = bank.sim.now + 25_000; bank.sim.now < until;) {
      const read = bank.start(far, t => t.get(id))
      while (read.code === 'pending') bank.sim.runFor(1)
      codes.add(read.code)
    }
    expect([...codes]).toEqual(['ok'])
  })

  test('someone far away is given an object, and gives it on without ever seeing it', () => {
    const bank = new Bank()
    const [, ann, bob] = bank.peers
    const id = bank.spawn(ann)
    const far = bank.join([5000, 0])
    expect(bank.transact(ann, t => t.give(id, far.peerRecord.id)).code).toBe('ok')
    bank.wait(2)
    expect(bank.transact(far, t => t.give(id, bob.peerRecord.id)).code).toBe('ok')
    bank.wait(4)
    expect(view(ann, id).owner).toBe(bob.peerRecord.id)
  })

  test('an inventory outlasts a restart, and what is dropped is back in the world', () => {
    const bank = new Bank()
    const [, first, bob] = bank.peers
    const id = bank.spawn(first, { name: 'key', props: { opens: 'door' } })
    expect(bank.transact(bob, t => t.take(id)).code).toBe('forbidden')
    expect(bank.transact(first, t => t.take(id)).code).toBe('ok')
    bank.wait(2)
    expect(inSight(bob)).toEqual([])
    const ann = bank.sim.restart(first, { wipe: true, position: [3000, 0, 0] })
    const neighbour = bank.join([3005, 0], 8)
    expect(bank.finish<Belonging[]>(done => ann.world.keeping.inventory(ann.now, done)).value).toEqual([
      { id, name: 'key', owner: ann.peerRecord.id, props: { opens: 'door' }, stowed: true }
    ])
    expect(bank.transact(ann, t => t.drop(id, [3001, 0, 1])).code).toBe('ok')
    bank.wait(4)
    expect(view(neighbour, id).position).toEqual([3001, 0, 1])
    expect(inSight(bob)).toEqual([])
  })
})

describe('transactions', () => {
  test('racing increments of two shared objects all count, and each effect is due once', () => {
    const bank = new Bank()
    const ids = [
      bank.spawn(bank.peers[0], { shared: true, props: { n: 0 } }),
      bank.spawn(bank.peers[1], { shared: true, props: { n: 0 } })
    ]
    let effects = 0
    for (const peer of bank.peers) {
      const increment = (t: Transaction): void => {
        for (const id of ids) t.set(id, { n: (t.get(id).props.n as number) + 1 })
        t.afterCommit(() => effects++)
      }
      peer.world.keeping.transact(
        peer.now,
        increment,
        answer => answer.refusal ?? answer.value.effects.forEach(run => run())
      )
    }
    bank.wait(12)
    expect(effects).toBe(6)
    expect(bank.peers.flatMap(peer => ids.map(id => view(peer, id).props.n))).toEqual(new Array(12).fill(6))
    expect(bank.peers.reduce((sum, { world }) => sum + world.keeping.stats.restarts, 0)).toBeGreaterThan(0)
    expect(outcome(() => bank.peers[0].world.set(bank.peers[0].now, ids[0], { props: { n: 9 } }))).toBe('forbidden')
  })

  test('nothing is changed if any part fails or the function throws', () => {
    const bank = new Bank()
    const [founder, ann] = bank.peers
    const id = bank.spawn(founder)
    const failing = [
      (t: Transaction) => t.pay('coins', 1, ann.peerRecord.id),
      () => {
        throw new Error('no')
      }
    ]
    const codes = failing.map(fail => bank.transact(founder, t => [t.give(id, ann.peerRecord.id), fail(t)]).code)
    expect(codes).toEqual(['insufficient', 'threw'])
    bank.wait(2)
    expect(bank.owners(id)).toEqual([founder.peerRecord.id])
  })

  test('a peer that leaves just after a commit is told of the commit', () => {
    const bank = new Bank()
    const ann = bank.peers[5]
    const claim = bank.start(ann, t => t.name('/ann', { home: ann.peerRecord.id }))
    while (ann.world.keeping.stats.commits === 0) bank.sim.runFor(1)
    expect(claim.code).toBe('pending')
    bank.sim.leave(ann)
    expect(claim.code).toBe('ok')
  })

  test('only its issuer makes a counter', () => {
    const bank = new Bank()
    const [, ann, bob] = bank.peers
    const score = `${ann.peerRecord.id}/score`
    expect(bank.transact(ann, t => t.issue('coins', 5)).code).toBe('forbidden')
    expect(bank.transact(ann, t => [t.issue(score, 5), t.pay(score, 2, bob.peerRecord.id)]).code).toBe('ok')
    expect(bank.transact(bob, t => [t.count(score), t.count(score, ann.peerRecord.id)]).value).toEqual([2, 3])
  })

  test('an offer is taken once, whole, while its maker is away', () => {
    const bank = new Bank(8)
    const [founder, ann, bob, cy, poor] = bank.peers
    const sword = bank.spawn(ann)
    bank.transact(founder, t => [bob, cy].forEach(({ peerRecord }) => t.issue('coins', 10, peerRecord.id)))
    const terms = { give: { objects: [sword] }, want: { counters: { coins: 7 } } }
    const offer = bank.finish<string>(done => ann.world.keeping.offer(ann.now, terms, done)).value!
    expect(bob.world.keeping.readOffer(offer)).toMatchObject({ from: ann.peerRecord.id, ...terms })
    bank.sim.retire(ann)
    bank.wait(3)
    expect(bank.transact(poor, t => t.accept(offer)).code).toBe('insufficient')
    expect(bank.transact(bob, t => t.accept(`${offer.slice(0, -9)}AAAAAAAAA`)).code).toBe('bad-option')
    const takers = [bob, cy].map(peer => bank.start(peer, t => t.accept(offer)))
    bank.wait(5)
    expect(takers.map(({ code }) => code).sort()).toEqual(['ok', 'taken'])
    const [winner, loser] = takers[0].code === 'ok' ? [bob, cy] : [cy, bob]
    expect(bank.owners(sword)).toEqual([winner.peerRecord.id])
    expect(
      bank.transact(founder, t => [ann, winner, loser].map(({ peerRecord }) => t.count('coins', peerRecord.id))).value
    ).toEqual([7, 3, 10])
  })

  test('a withdrawn offer cannot be taken', () => {
    const bank = new Bank()
    const [, ann, bob] = bank.peers
    const terms = { give: { objects: [bank.spawn(ann)] } }
    const offer = bank.finish<string>(done => ann.world.keeping.offer(ann.now, terms, done)).value!
    expect(bank.transact(ann, t => t.withdraw(offer)).code).toBe('ok')
    expect(bank.transact(bob, t => t.accept(offer)).code).toBe('taken')
  })

  test('a name goes to the first who claims it, with all below it', () => {
    const bank = new Bank()
    const claims = bank.peers.map(peer => bank.start(peer, t => t.name('/Campus', { position: [1, 2, 3] })))
    bank.wait(6)
    expect(claims.map(({ code }) => code).sort()).toEqual(['ok', ...new Array(5).fill('taken')])
    const owner = bank.peers[claims.findIndex(({ code }) => code === 'ok')]
    const other = bank.peers.find(peer => peer !== owner)!
    const library = (t: Transaction): void => t.name('/campus/bibliothèque', { home: other.peerRecord.id })
    expect(bank.transact(other, library).code).toBe('forbidden')
    expect(bank.transact(owner, library).code).toBe('ok')
    expect(bank.transact(other, t => t.resolve('/campus/Bibliothèque/')).value).toEqual({
      home: other.peerRecord.id,
      owner: owner.peerRecord.id
    })
    expect(bank.transact(other, t => t.resolve('campus')).code).toBe('bad-option')
  })
})
