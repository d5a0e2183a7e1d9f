import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import type { Page } from '../../src/world/index.js'
import { answers, inSight, outcome, view } from '../objects/stage.js'
import { Bank } from './bank.js'

/** Nothing is left in anyone's memory. */
function restartAll(bank: Bank, peers = bank.sim.peers, x = 0): void {
  for (const peer of bank.sim.peers) bank.sim.crash(peer)
  for (const [index, peer] of peers.entries()) {
    bank.sim.restart(peer, { position: [x + index, 0, 3] })
    bank.wait(1)
  }
}

describe('the archive', () => {
  test('an acknowledged edit is on three disks, though every peer crashes in that moment', () => {
    const bank = new Bank()
    const ann = bank.peers[5]
    const id = bank.spawn(ann, { props: { n: 0 } })
    const { all, done } = answers()
    ann.world.set(ann.now, id, { props: { n: 1 } }, done)
    while (all.length === 0) bank.sim.runFor(1)
    restartAll(bank, bank.peers.slice(0, 5).reverse())
    bank.wait(12)
    expect(bank.sim.peers.map(peer => view(peer, id).props.n)).toEqual([1, 1, 1, 1, 1])
  })

  test('a region is whole when someone returns: parts, what was moved there, and what behaviours remember', () => {
    const bank = new Bank()
    const ann = bank.peers[1]
    const cart = bank.spawn(ann)
    const wheel = bank.spawn(ann, { parent: cart })
    const counter = bank.spawn(ann, { behaviours: [{ type: 'counter' }] })
    const gone = bank.spawn(ann)
    ann.world.tell(ann.now, counter, 'add')
    ann.world.set(ann.now, cart, { position: [1000, 0, 0] })
    ann.world.remove(ann.now, gone)
    bank.wait(20)
    const { props } = view(ann, counter)
    restartAll(bank, bank.peers, 9000)
    const [home, away] = [bank.join([0, 0], 0), bank.join([1000, 5], 12)]
    expect([inSight(home), inSight(away)]).toEqual([[counter], [cart, wheel].sort()])
    expect(view(home, counter).props).toEqual(props)
  })

  test('a visitor does not store and offer back what the keepers have just given it', () => {
    const bank = new Bank()
    const id = bank.spawn(bank.peers[1])
    bank.wait(5)
    restartAll(bank, bank.peers, 9000)
    bank.wait(10)
    const visitor = bank.join([0, 0], 0)
    for (let ms = 0; ms < 3000; ms += 10) {
      bank.sim.runFor(10)
      expect(bank.storers(id)).not.toContain(visitor)
    }
    expect(inSight(visitor)).toEqual([id])
  })

  test('a part of a heavy object is saved, lent and handed to a new keeper', () => {
    const bank = new Bank(7)
    const ann = bank.peers[6]
    const random = seededRandom(1)
    const id = bank.spawn(ann)
    for (let i = 0; i < 18; i++) {
      const essay = Array.from({ length: 450 }, () => random().toString(36).slice(2)).join('')
      ann.world.set(ann.now, id, { props: { [`page${i}`]: essay } })
      bank.wait(0.1)
    }
    bank.wait(3)
    const part = bank.spawn(ann, { parent: id })
    bank.sim.crash(bank.sets()[0].peers.findLast(peer => peer !== ann)!)
    bank.wait(12)
    const { peers } = bank.sets()[0]
    expect(peers.map(peer => bank.storers(part).includes(peer))).toEqual([true, true, true, true, true])
    expect(bank.finish(done => ann.world.keeping.collect(ann.now, 'world', () => {}, done)).value).toEqual({
      objects: 2,
      records: 0
    })
  })

  test('an object that was stowed while its last viewer was frozen goes out of that view', () => {
    const bank = new Bank(7)
    const [ann, bob] = bank.peers.filter(peer => bank.replicas(peer).length === 0)
    const id = bank.spawn(ann)
    bank.wait(3)
    bank.sim.freeze(bob)
    bank.wait(8)
    bank.transact(ann, t => t.take(id))
    bank.wait(4)
    const others = bank.peers.filter(peer => peer !== bob)
    for (const peer of others) bank.sim.crash(peer)
    for (const [index, peer] of others.entries()) bank.sim.restart(peer, { position: [index, 0, 3] })
    bank.sim.thaw(bob)
    bank.wait(30)
    expect(bank.sim.peers.flatMap(inSight)).toEqual([])
  })

  test('a removed object stays removed when an old copy comes back', () => {
    const bank = new Bank(7)
    const [ann, bob] = bank.peers.filter(peer => bank.replicas(peer).length === 0)
    const id = bank.spawn(ann, { shared: true })
    bob.world.set(bob.now, id, { props: { by: 'bob' } })
    bank.wait(2)
    bank.sim.crash(bob)
    ann.world.remove(ann.now, id)
    bank.wait(5)
    restartAll(bank, bank.sim.peers, 9000)
    bank.wait(5)
    const back = bank.sim.restart(bob)
    expect(bank.storers(id)).toEqual([back])
    bank.wait(15, () => expect(inSight(back)).toEqual([]))
    expect(bank.storers(id)).toEqual([])
  })

  test('a first visitor who is alone waits for no shard, and what it builds joins the rest', () => {
    const bank = new Bank(3)
    const old = bank.spawn(bank.peers[1])
    for (const peer of bank.peers) bank.sim.crash(peer)
    const visitor = bank.join([0, 0], 0)
    let isLoaded = false
    visitor.world.whenLoaded(visitor.now, () => (isLoaded = true))
    bank.sim.runFor(100)
    expect(isLoaded).toBe(true)
    const built = bank.spawn(visitor)
    for (const peer of bank.peers) bank.sim.restart(peer)
    bank.wait(20)
    expect(bank.sets()).toHaveLength(1)
    restartAll(bank, bank.peers, 9000)
    expect(inSight(bank.join([0, 0], 15))).toEqual([old, built].sort())
  })

  test('a peer that keeps everything brings a world back alone', () => {
    const bank = new Bank(7)
    const ids = bank.peers.map((peer, i) => peer.world.spawn(peer.now, { position: [i, 0, 0] }))
    const archivist = bank.sim.add([9000, 0, 0], { keepsAll: true })
    bank.wait(30)
    restartAll(bank, [archivist], 9000)
    const visitor = bank.join([0, 0], 60)
    expect(inSight(visitor)).toEqual(ids.sort())
  })

  test('a shard that a repair has founded does not wait again for an object that stopped running long ago', () => {
    const bank = new Bank()
    const [ann] = bank.outsiders()
    const id = bank.spawn(ann, { behaviours: [{ type: 'spinner' }] })
    bank.wait(20)
    const author = bank.storers(id).filter(peer => bank.replicas(peer).length === 0)
    expect(author).toHaveLength(1)
    restartAll(bank, [])
    const visitor = bank.join([0, 0])
    bank.until(() => bank.sets().length > 0, 60)
    bank.sim.restart(author[0], { position: [2000, 0, 0] })
    bank.until(() => bank.storers(id).includes(visitor))
    bank.wait(12)
    expect(visitor.world.look(visitor.now).map(one => one.id)).toEqual([id])
  })

  test('a checkpoint restores objects, owners and counts, and a damaged page changes nothing', () => {
    const bank = new Bank()
    const [founder, ann] = bank.peers
    const id = bank.spawn(founder)
    bank.transact(founder, t => [t.give(id, ann.peerRecord.id), t.issue('coins', 3, ann.peerRecord.id)])
    bank.wait(2)
    const pages: Page[] = []
    const { value } = bank.finish(done => ann.world.keeping.collect(ann.now, 'world', page => pages.push(page), done))
    expect(value).toEqual({ objects: 1, records: 3 })
    for (const peer of bank.peers) bank.sim.crash(peer)
    const heir = bank.sim.restart(founder, { wipe: true })
    const damaged = pages[0].with(pages[0].length - 20, pages[0].at(-20)! ^ 1)
    expect(outcome(() => heir.world.keeping.restore(heir.now, damaged))).toBe('bad-option')
    expect(heir.world.keeping.stats).toMatchObject({ objects: 0, records: 0 })
    for (const page of pages) heir.world.keeping.restore(heir.now, page)
    bank.wait(50)
    expect(view(heir, id).owner).toBe(ann.peerRecord.id)
    // A restored folder is no voter, whoever's it is.
    expect(bank.count(heir, ann)).toMatchObject({ code: 'unreachable', why: 'no-quorum' })
    expect(bank.finish(done => heir.world.keeping.recover(heir.now, 0, done)).value).toMatchObject({
      records: 3,
      uncovered: 1,
      isComplete: false
    })
    expect(bank.count(heir, ann).value).toBe(3)
  })

  test('a full disk refuses the acknowledgement, its peer leaves its set, and nothing is lost once there is room', () => {
    const bank = new Bank(7)
    const ann = bank.sets()[0].peers[2]
    const { all, done } = answers()
    ann.disk.isFull = true
    const id = ann.world.spawn(ann.now, {}, done)
    bank.wait(12)
    expect(all).toEqual(['not-stored'])
    expect(bank.sets()[0].peers).not.toContain(ann)
    ann.disk.isFull = false
    bank.wait(3)
    expect(bank.sim.restart(ann).world.keeping.inspect().objects).toEqual([id])
  })
})
