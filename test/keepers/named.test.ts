// The ledger where keepers are named.
import { describe, expect, test, vi } from 'vitest'
import { wiringOf, outcome } from '../objects/stage.js'
import { ANYONE, Bank } from './bank.js'

const PAUSED = { code: 'unreachable', why: 'no-quorum' }

describe('the host as the only keeper', () => {
  test('commits at once when all its visitors have gone, and after a restart', () => {
    const bank = new Bank(6).fund()
    const [host, ann] = bank.peers
    const id = bank.spawn(host)
    bank.pay(ann, 7, host)
    for (const peer of bank.peers.slice(1)) bank.sim.crash(peer)
    expect(bank.pay(host, 1, ann).code).toBe('ok')
    const back = bank.sim.restart(host)
    const startedAt = bank.sim.now
    expect(
      bank.transact(back, t => [t.give(id, ann.peerRecord.id), t.name('/morning', { object: id }), t.count('coins')])
        .value?.[2]
    ).toBe(106)
    expect(bank.sim.now - startedAt).toBeLessThan(3500)
  })

  test('while it is away every kind of call is refused within 3 s, and building goes on', () => {
    const bank = new Bank(6).fund()
    const [host, ann, bob] = bank.peers
    const [near, far] = [bank.spawn(ann), bank.spawn(ann, { position: [4000, 0, 0] })]
    bank.sim.crash(host)
    const { keeping } = ann.world
    for (const pauseSeconds of [0, 0.3, 20, 700]) {
      bank.wait(pauseSeconds)
      const calls = [
        bank.start(ann, t => t.count('coins')),
        bank.start(ann, t => t.pay('coins', 1, bob.peerRecord.id)),
        ...[near, far, '0'.repeat(24)].map(id => bank.start(ann, t => t.give(id, bob.peerRecord.id))),
        bank.begin(done => keeping.inventory(ann.now, done)),
        bank.begin(done => keeping.offer(ann.now, { give: { counters: { coins: 1 } } }, done)),
        bank.begin(done => keeping.claimHome(ann.now, {}, done))
      ]
      bank.wait(3)
      expect(calls).toMatchObject(calls.map(() => PAUSED))
    }
    expect(bank.storers(bank.spawn(bob)).length).toBeGreaterThan(2)
  })

  test('a laptop that is offline for an hour never reads its coins as 0', () => {
    const bank = new Bank(4).fund(10)
    const laptop = bank.peers[3]
    bank.sim.partition({ inside: [laptop] })
    for (let round = 0; round < 6; round++) {
      bank.wait(600)
      expect(bank.count(laptop)).toMatchObject(PAUSED)
    }
    bank.sim.heal()
    bank.wait(20)
    expect(bank.count(laptop).value).toBe(10)
  })

  test('a watcher is told of a pause and of its end without making a call', () => {
    const bank = new Bank(3)
    const [host, ann] = bank.peers
    ann.world.keeping.watchLedger(ann.now, true)
    expect(ann.world.keeping.ledger).toMatchObject({ running: true, why: null })
    bank.sim.crash(host)
    bank.until(() => ann.world.keeping.ledger?.why === 'no-quorum', 7)
    bank.wait(100)
    bank.sim.restart(host)
    bank.until(() => ann.world.keeping.ledger!.running, 6)
  })

  test('an author whose clock has stood still does not pay again for a commit that the keeper has forgotten', () => {
    const bank = new Bank(3).fund()
    const [host, ann, bob] = bank.peers
    const { shardClient } = wiringOf(ann).keepers.ledger.shards
    const payment = bank.start(ann, t => t.pay('coins', 1, bob.peerRecord.id))
    while (bank.groups()[0].inDoubt === 0) bank.sim.runFor(1)
    const asleep = [vi.spyOn(shardClient, 'onReply').mockReturnValue(), vi.spyOn(shardClient, 'tick').mockReturnValue()]
    bank.wait(20)
    bank.transact(host, t => [ann, bob].forEach(({ peerRecord }) => t.issue('coins', 10, peerRecord.id)))
    bank.wait(60)
    for (const call of shardClient['open'].values()) Object.assign(call.deadline, { endsAt: ann.now + 10_000 })
    for (const attempt of wiringOf(ann).transactions['attempts']) Object.assign(attempt, { endsAt: ann.now + 10_000 })
    for (const spy of asleep) spy.mockRestore()
    bank.wait(10)
    expect([payment.code, bank.count(bob).value]).toEqual(['outcome-unknown', 111])
  })

  test('a read that was long ago does not lie in the future of a keeper that has restarted', () => {
    const bank = new Bank(3).fund()
    const [host, ann, bob] = bank.peers
    bank.wait(200)
    const payment = bank.start(ann, t => t.pay('coins', 1, bob.peerRecord.id))
    while (!wiringOf(ann).transactions['attempts'].values().next().value!['isProposed']) bank.sim.runFor(1)
    bank.sim.restart(host)
    bank.until(() => payment.code !== 'pending')
    expect([payment.code, bank.count(bob).value]).toEqual(['ok', 101])
  })
})

describe('naming keepers', () => {
  test('they vote in threes and fives, and only once they have a disk and have caught up', () => {
    const bank = new Bank(5).fund()
    const [founder, ann, bob, cy, dee] = bank.peers
    const forgetful = bank.sim.add([1, 0, 1], { hasLastingDisk: false })
    const votersAfter = (decree: Parameters<Bank['decree']>[1]): string[] => {
      bank.decree(founder, decree)
      bank.wait(12)
      return bank.voters()
    }
    expect(votersAfter({ keeper: ann.peerRecord.id })).toEqual(['0'])
    expect(votersAfter({ keeper: forgetful.peerRecord.id })).toEqual(['0'])
    expect(votersAfter({ keeper: bob.peerRecord.id })).toEqual(['0', '1', '2'])
    expect(votersAfter({ keeper: cy.peerRecord.id })).toEqual(['0', '1', '2'])
    expect(votersAfter({ keeper: dee.peerRecord.id })).toEqual(['0', '1', '2', '3', '4'])
    expect(votersAfter({ keeper: founder.peerRecord.id, undo: true })).not.toContain('0')
    bank.sim.crash(founder)
    expect(bank.count(forgetful, founder).value).toBe(100)
  })

  test.each([0, 1, 2])('of three, number %i may go for good, and the other two name a successor', gone => {
    const bank = new Bank(6).fund()
    bank.name(bank.peers[1], bank.peers[2])
    const [first, second] = bank.peers.slice(0, 3).filter(peer => peer !== bank.peers[gone])
    const [heir, payer] = bank.peers.slice(3)
    bank.sim.crash(bank.peers[gone])
    expect(bank.pay(payer, 5, heir).code).toBe('ok')
    bank.decree(second, { keeper: heir.peerRecord.id })
    bank.wait(15)
    expect(bank.voters()).not.toContain(heir.id)
    bank.decree(first, { keeper: heir.peerRecord.id })
    bank.wait(15)
    expect(bank.voters()).toEqual([first.id, second.id, heir.id])
    bank.sim.crash(first)
    // A newcomer follows the chain of reconfigurations from the founder's signature.
    const late = bank.join([0, 0])
    expect([bank.count(late, heir).value, bank.pay(heir, 1, late).code]).toEqual([105, 'ok'])
  })

  test('votes that the founder has overruled are used up', () => {
    const bank = new Bank(5)
    const [founder, ann, bob, cy] = bank.peers
    bank.name(ann, bob)
    const isNamedAfter = (by: typeof ann, undo = false): boolean | undefined => {
      bank.decree(by, { keeper: cy.peerRecord.id, undo })
      bank.wait(3)
      return wiringOf(founder).keepers.ledger.shards.replicas.all[0].state.roster.find(
        one => one.person === cy.peerRecord.id
      )?.isKeeper
    }
    expect([
      isNamedAfter(ann),
      isNamedAfter(bob),
      isNamedAfter(founder, true),
      isNamedAfter(ann),
      isNamedAfter(bob)
    ]).toEqual([undefined, true, false, false, true])
  })

  test("a keeper's key on another disk is no voter until it is named again", () => {
    const bank = new Bank(4).fund()
    const [founder, ann, bob, cy] = bank.peers
    bank.name(ann, bob)
    const copy = bank.sim.restart(ann, { wipe: true })
    bank.wait(30)
    bank.sim.crash(bob)
    bank.wait(1)
    expect(bank.count(cy)).toMatchObject(PAUSED)
    const back = bank.sim.restart(bob)
    bank.decree(founder, { keeper: copy.peerRecord.id })
    bank.wait(30)
    bank.sim.crash(back)
    expect(bank.count(cy).value).toBe(100)
  })

  test('a leader that wakes from a long sleep answers no read from what it had', () => {
    const bank = new Bank(5).fund()
    const [founder, ann, bob, cy] = bank.peers
    bank.name(ann, bob)
    bank.sim.partition({ inside: [founder] })
    // Its clock has stood still, so it believes that it has just heard from the others.
    const { lead } = wiringOf(founder).keepers.ledger.shards.replicas.all[0].raft
    Object.assign(lead!, { hasQuorum: () => true, tick() {} })
    bank.wait(15)
    expect(bank.pay(cy, 9, founder).code).toBe('ok')
    expect(bank.count(founder)).toMatchObject(PAUSED)
  })

  test('visitors and moderators name nobody, a moderator bans no keeper, and a world of anyone has no names', () => {
    const bank = new Bank(4)
    const [founder, ann, bob, moderator] = bank.peers
    bank.name(ann, bob)
    bank.decree(founder, { moderator: moderator.peerRecord.id })
    bank.wait(2)
    const attempt = (peer: typeof ann, decree: Parameters<Bank['decree']>[1]): string =>
      outcome(() => peer.world.keeping.decree(peer.now, decree, () => {}))
    const [other] = new Bank(1, ANYONE).peers
    expect([
      attempt(moderator, { keeper: moderator.peerRecord.id }),
      attempt(moderator, { ban: ann.peerRecord.id }),
      attempt(other, { keeper: ann.peerRecord.id })
    ]).toEqual(['forbidden', 'forbidden', 'forbidden'])
  })
})
