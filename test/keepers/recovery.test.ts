// The two acts of a person that can weaken the ledger: a recovery, and putting a voter's old disk back.
import { describe, expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import type { RecoveryReport } from '../../src/world/index.js'
import { wiringOf, outcome, view } from '../objects/stage.js'
import { Bank } from './bank.js'

const recover = (bank: Bank, peer: SimulatedPeer): RecoveryReport =>
  bank.finish<RecoveryReport>(done => peer.world.keeping.recover(peer.now, bank.sim.now, done)).value!
const counts = (bank: Bank, reader: SimulatedPeer): Array<number | undefined> =>
  bank.peers.map(holder => bank.count(reader, holder).value)

/** The founder votes with two others, and misses whatever follows. */
function founderAway(count: number): Bank {
  const bank = new Bank(count).fund()
  bank.name(bank.peers[1], bank.peers[2])
  bank.sim.crash(bank.peers[0])
  bank.wait(6)
  return bank
}

describe('a recovery', () => {
  test("is the founder's alone, and a survey changes nothing", () => {
    const bank = new Bank(3).fund()
    const [founder, ann] = bank.peers
    expect(outcome(() => ann.world.keeping.recover(ann.now, 0, () => {}))).toBe('forbidden')
    const [{ config }] = bank.groups()
    const { value } = bank.finish(done => founder.world.keeping.survey(founder.now, done))
    expect(value).toEqual({
      isRunning: true,
      isComplete: true,
      peers: 3,
      records: 3,
      hearsay: 0,
      absentVoters: [],
      uncovered: 0,
      leftOut: 0,
      dropped: 0
    })
    expect(bank.groups()).toMatchObject([{ config }])
  })

  test("finds everything in a visitor's copy when the only keeper has lost its disk", () => {
    const bank = new Bank(5).fund()
    const [host, ann, bob] = bank.peers
    bank.pay(ann, 30, bob)
    bank.pay(bob, 120, host)
    bank.wait(2)
    const heir = bank.sim.restart(host, { wipe: true })
    bank.wait(60)
    expect(bank.count(ann).code).toBe('unreachable')
    expect(recover(bank, heir)).toMatchObject({
      isRunning: false,
      isComplete: false,
      absentVoters: [host.peerRecord.id],
      uncovered: 0,
      leftOut: 0
    })
    expect(counts(bank, ann)).toEqual([220, 70, 10, 100, 100])
  })

  test('adds what owners hold in its order, and leaves out a payment whose funding no disk has', () => {
    const bank = founderAway(7)
    const [first, ann, bob, cy, dee, eli, fay] = bank.peers
    // No visitor has a whole copy.
    for (const peer of bank.sim.peers)
      Object.assign(wiringOf(peer).keepers.ledger.shards.recruits, { available: () => [] })
    for (const { raft, config } of [ann, bob].flatMap(peer => wiringOf(peer).keepers.ledger.shards.replicas.all))
      for (const member of raft.lead?.followers.keys() ?? [])
        if (!config.members.includes(member)) raft.lead!.followers.delete(member)
    bank.pay(cy, 10, dee)
    bank.pay(dee, 105, cy)
    bank.pay(ann, 50, eli)
    bank.pay(eli, 150, fay)
    for (const peer of [ann, bob]) bank.sim.crash(peer)
    const founder = bank.sim.restart(first)
    bank.wait(5)
    const report = recover(bank, founder)
    expect(report).toMatchObject({ isComplete: false, leftOut: 1 })
    expect(report.absentVoters.sort()).toEqual([ann.peerRecord.id, bob.peerRecord.id].sort())
    expect(counts(bank, eli)).toEqual([100, 100, 100, 195, 5, 100, 100])
    expect(bank.pay(eli, 100, fay).code).toBe('ok')
  })

  test('fences the old voters once they hear of it, and takes back a gift that only they knew', () => {
    const bank = founderAway(4)
    const [first, ann, bob, cy] = bank.peers
    const id = bank.spawn(ann)
    bank.sim.partition({ inside: [first] })
    const founder = bank.sim.restart(first, { via: 'found' })
    expect(recover(bank, founder)).toMatchObject({ peers: 1, isComplete: false })
    expect(bank.transact(ann, t => [t.give(id, cy.peerRecord.id), t.pay('coins', 5, cy.peerRecord.id)]).code).toBe('ok')
    bank.sim.heal()
    bank.until(() => bank.groups().length === 1, 90)
    bank.wait(15)
    expect([bank.voters(), counts(bank, cy)]).toEqual([['0'], [100, 100, 100, 100]])
    expect(bank.transact(cy, t => t.get(id).owner).value).toBe(ann.peerRecord.id)
    expect(bank.transact(ann, t => t.give(id, bob.peerRecord.id)).code).toBe('ok')
    bank.wait(30)
    expect(bank.owners(id)).toEqual([bob.peerRecord.id])
  })

  test('commits a transaction that was answered and never applied, though its author is gone', () => {
    const bank = new Bank(5).fund()
    const [founder, ann, bob, cy, dee] = bank.peers
    bank.name(ann, bob)
    const id = bank.spawn(cy)
    const gift = bank.start(cy, t => [t.give(id, dee.peerRecord.id), t.pay('coins', 5, dee.peerRecord.id)])
    while (cy.world.keeping.stats.commits === 0) bank.sim.runFor(1)
    for (const peer of [ann, bob, cy]) bank.sim.crash(peer)
    bank.wait(10)
    expect([gift.code, founder.world.keeping.inspect().ledgerReplicas[0].inDoubt]).toEqual(['pending', 1])
    expect(recover(bank, founder)).toMatchObject({ dropped: 0, leftOut: 0 })
    bank.wait(20)
    expect([bank.count(dee).value, view(dee, id).owner]).toEqual([105, dee.peerRecord.id])
  })

  test('outranks earlier recoveries that its founder has not heard of', () => {
    const bank = new Bank(3).fund()
    const [first, ann] = bank.peers
    const backup = new Map(first.disk.stored)
    for (let i = 0; i < 2; i++) recover(bank, first)
    bank.wait(8)
    for (const peer of bank.peers) bank.sim.crash(peer)
    const founder = bank.sim.restart(first, { backup })
    recover(bank, founder)
    bank.pay(founder, 50, ann)
    const visitor = bank.sim.restart(ann)
    bank.wait(10)
    expect(bank.count(visitor).value).toBe(150)
  })

  test('does not take a copy for whole that its own payments have run ahead of', () => {
    const bank = new Bank(5).fund()
    const [host, ann] = bank.peers
    const archivist = bank.sim.add([0, 0, 0], { keepsAll: true })
    bank.wait(5)
    bank.pay(ann, 50, archivist)
    Object.assign(wiringOf(archivist).keepers.ledger.copies, { tick() {} })
    bank.pay(archivist, 50, host)
    for (const peer of bank.peers) bank.sim.crash(peer)
    const heir = bank.sim.restart(host, { wipe: true, via: archivist })
    bank.wait(8)
    expect(recover(bank, heir).uncovered).toBe(1)
  })

  test('can be made again after the founder has crashed in the middle of it', () => {
    const bank = new Bank(4).fund()
    const [first, ann, bob, cy] = bank.peers
    bank.name(ann, bob)
    for (const peer of [ann, bob]) bank.sim.crash(peer)
    first.world.keeping.recover(first.now, 0, () => {})
    while (wiringOf(cy).keepers.ledger.epochs.current!.number === 1) bank.sim.runFor(1)
    const founder = bank.sim.restart(first)
    bank.wait(5)
    expect(bank.count(cy).code).toBe('unreachable')
    expect(recover(bank, founder)).toMatchObject({ uncovered: 0, records: 4 })
    expect(counts(bank, cy)).toEqual([100, 100, 100, 100])
  })
})

describe('a voter that is put back from a backup', () => {
  test('takes the commits that visitors show it, and says so', () => {
    const bank = new Bank(5).fund()
    const [host, ann, bob, cy] = bank.peers
    const backup = new Map(host.disk.stored)
    bank.pay(ann, 30, bob)
    bank.pay(bob, 120, cy)
    bank.transact(cy, t => t.name('/cy', { home: cy.peerRecord.id }))
    const back = bank.sim.restart(host, { backup })
    bank.until(() => back.world.keeping.trouble?.problem === 'rolled-back', 10)
    bank.wait(10)
    expect([counts(bank, back), bank.transact(ann, t => t.name('/cy', null)).code]).toEqual([
      [100, 70, 10, 220, 100],
      'taken'
    ])
  })

  test("gets its own commits back from visitors' copies, whoever it asks to follow it next", () => {
    const bank = new Bank(12).fund()
    const [host] = bank.peers
    const backup = new Map(host.disk.stored)
    bank.transact(host, t => t.issue('medals', 3))
    bank.wait(1)
    // They lose their replicas before they have noticed the restart.
    for (const peer of bank.peers) Object.assign(wiringOf(peer).keepers.ledger.copies, { tick() {} })
    const back = bank.sim.restart(host, { backup })
    Object.assign(wiringOf(back).keepers.ledger.shards.recruits, { available: () => [] })
    bank.wait(20)
    expect(bank.transact(back, t => t.count('medals')).value).toBe(3)
  })

  test('is never believed by a peer that has seen more', () => {
    const bank = new Bank(2).fund()
    const [host, ann] = bank.peers
    const backup = new Map(host.disk.stored)
    bank.pay(ann, 30, host)
    Object.assign(wiringOf(ann).keepers.ledger.copies, { tick() {}, rescue() {} })
    bank.sim.restart(host, { backup })
    bank.wait(3)
    expect(bank.count(ann).value).toBe(70)
  })

  test('stops at a commit that contradicts what it has done since, until a recovery', () => {
    const bank = new Bank(3).fund()
    const [host, ann, bob] = bank.peers
    const backup = new Map(host.disk.stored)
    bank.pay(ann, 30, host)
    for (const peer of [ann, bob]) bank.sim.crash(peer)
    const back = bank.sim.restart(host, { backup })
    bank.wait(1)
    expect(bank.pay(back, 1, bob).code).toBe('ok')
    const visitor = bank.sim.restart(ann)
    bank.wait(10)
    const stopped = { code: 'unreachable', why: 'forked', message: expect.stringContaining('vorld recover') }
    const again = bank.sim.restart(back)
    bank.wait(5)
    expect([bank.count(again), bank.count(visitor)]).toMatchObject([stopped, stopped])
    expect(recover(bank, again)).toMatchObject({ isRunning: false, isComplete: false, leftOut: 1 })
    expect(counts(bank, visitor)).toEqual([99, 100, 101])
  })

  test('catches up from the other two of three, and counts for the majority again', () => {
    const bank = new Bank(4).fund()
    const [, ann, bob, cy] = bank.peers
    bank.name(ann, bob)
    const backup = new Map(ann.disk.stored)
    bank.pay(cy, 30, ann)
    bank.wait(3)
    bank.sim.restart(ann, { backup })
    bank.wait(5)
    bank.sim.crash(bob)
    expect([bank.pay(cy, 1, ann).code, bank.count(cy).value]).toEqual(['ok', 69])
  })

  test('gives way to the keepers that were named since', () => {
    const bank = new Bank(4).fund()
    const [host, ann, bob, cy] = bank.peers
    const backup = new Map(host.disk.stored)
    bank.name(ann, bob)
    bank.pay(cy, 30, host)
    const back = bank.sim.restart(host, { backup })
    bank.wait(10)
    expect([bank.voters(), bank.groups().length, bank.count(back).value]).toEqual([['0', '1', '2'], 1, 130])
  })
})
