// The ledger where anyone may vote.
import { describe, expect, test, vi } from 'vitest'
import { MAX_RECONFIGURATIONS } from '../../src/wire/configurations.js'
import { covers, positionOf } from '../../src/wire/ring.js'
import { Participant } from '../../src/keepers/ledger/participant.js'
import { wiringOf, outcome } from '../objects/stage.js'
import { ANYONE, Bank, twoGroups } from './bank.js'

describe('groups of volunteers', () => {
  test('the first group grows to five, and replaces its members one by one until none of them is left', () => {
    const bank = new Bank(6, ANYONE)
    const [founder] = bank.peers
    bank.transact(founder, t => t.issue('coins', 9))
    for (const [index, peer] of bank.peers.entries()) {
      bank.join([index, 20], 3)
      if (index % 2 === 0) bank.sim.crash(peer)
      else bank.sim.retire(peer)
      bank.wait(9)
    }
    expect(bank.groups().map(({ peers, repairs }) => [peers.length, repairs])).toEqual([[5, 0]])
    expect(bank.transact(bank.sim.peers[0], t => t.count('coins', founder.peerRecord.id)).value).toBe(9)
  })

  test('a drop keeps its place when its author crashes before hearing of the commit', () => {
    const bank = new Bank(8, ANYONE)
    const [{ peers }] = bank.groups()
    const [ann, bob] = bank.peers.filter(peer => !peers.includes(peer))
    const id = bank.spawn(ann)
    bank.transact(ann, t => t.take(id))
    bank.wait(2)
    bank.start(ann, t => t.drop(id, [7, 1, 7]))
    for (let ms = 0; ms < 2000 && bank.groups()[0].inDoubt === 0; ms++) bank.sim.runFor(1)
    bank.sim.crash(ann)
    bank.wait(10)
    expect(bob.world.find(bob.now, id)?.position).toEqual([7, 1, 7])
  })

  test('a minority refuses and the majority commits; afterwards there is one group', () => {
    const bank = new Bank(8, ANYONE)
    const [{ leader, peers }] = bank.groups()
    const inside = [leader, peers.find(peer => peer !== leader)!]
    const outsider = bank.peers.find(peer => !inside.includes(peer))!
    const ids = [bank.spawn(leader), bank.spawn(outsider)]
    bank.sim.partition({ inside })
    bank.wait(4)
    const gifts = [
      bank.start(leader, t => t.give(ids[0], outsider.peerRecord.id)),
      bank.start(outsider, t => t.give(ids[1], leader.peerRecord.id))
    ]
    bank.wait(25)
    expect(gifts.map(({ code }) => code)).toEqual(['unreachable', 'ok'])
    bank.sim.heal()
    bank.wait(30)
    expect(bank.groups().map(({ repairs }) => repairs)).toEqual([0])
    expect(ids.map(id => bank.owners(id))).toEqual([[leader.peerRecord.id], [leader.peerRecord.id]])
  })

  test('while a gift is in doubt its object takes no edit, which the gift would void', () => {
    const bank = new Bank(8, ANYONE)
    const [ann, bob] = bank.peers.filter(peer => !bank.groups()[0].peers.includes(peer))
    const id = bank.spawn(ann)
    const gift = bank.start(ann, t => t.give(id, bob.peerRecord.id))
    while (bank.groups()[0].inDoubt === 0) bank.sim.runFor(1)
    bank.sim.partition({ inside: [ann] })
    bank.wait(22)
    const edit = (): string => outcome(() => ann.world.set(ann.now, id, { props: { n: 1 } }))
    expect([gift.code, edit()]).toEqual(['outcome-unknown', 'conflict'])
    bank.sim.heal()
    bank.wait(40)
    expect([edit(), ...bank.owners(id)]).toEqual(['forbidden', bob.peerRecord.id])
  })

  test('the leaders finish a gift whose author crashes at any moment of it, whole or not at all', () => {
    const owners = new Set<boolean>()
    for (const crashMs of [60, 130, 200, 260, 330]) {
      const bank = new Bank(8, ANYONE)
      const [ann, bob] = bank.peers.filter(peer => !bank.groups()[0].peers.includes(peer))
      const id = bank.spawn(ann)
      bank.start(ann, t => t.give(id, bob.peerRecord.id))
      bank.sim.runFor(crashMs)
      bank.sim.crash(ann)
      bank.wait(18)
      const { owner } = bank.transact(bob, t => t.get(id)).value!
      expect(bank.owners(id)).toEqual([owner])
      expect(bank.groups().map(({ inDoubt }) => inDoubt)).toEqual([0])
      owners.add(owner === bob.peerRecord.id)
    }
    expect(owners.size).toBe(2)
  })

  test('a group that has lost its majority waits for it, however long, and then has everything', () => {
    const bank = new Bank(8, ANYONE).fund()
    const [{ peers }] = bank.groups()
    const [ann, bob] = bank.peers.filter(peer => !peers.includes(peer))
    bank.pay(ann, 7, bob)
    for (const peer of peers.slice(0, 3)) bank.sim.crash(peer)
    bank.wait(900)
    expect([bank.count(bob), bank.groups()]).toMatchObject([{ code: 'unreachable', why: 'no-quorum' }, []])
    bank.sim.restart(peers[2])
    bank.wait(10)
    expect(bank.count(bob).value).toBe(107)
  })

  test('tabs get no majority beside a Node peer, so their closing stalls nothing', () => {
    const bank = new Bank(0, ANYONE)
    const host = bank.sim.add([0, 0, 0], { hasLastingDisk: false })
    const tabs = [1, 2, 3, 4].map(x => bank.sim.add([x, 0, 0], { isBrowser: true }))
    bank.wait(40)
    for (const tab of tabs) bank.sim.crash(tab)
    expect(bank.transact(host, t => t.issue('coins', 1)).code).toBe('ok')
  })

  test("a Node peer that comes late takes a tab's place among the learners, and then votes", () => {
    const bank = new Bank(2, ANYONE)
    for (const x of [1, 2, 3, 4, 5]) bank.sim.add([x, 0, 0], { isBrowser: true })
    bank.wait(30)
    expect(bank.voters()).toHaveLength(3)
    const late = bank.join([0, 0], 90)
    expect(bank.voters()).toHaveLength(5)
    expect(bank.voters()).toContain(late.id)
  })

  test('peers with a disk keep the majority, so a restart of everyone loses nothing', () => {
    const bank = new Bank(2, ANYONE).fund()
    for (const x of [1, 2, 3, 4]) bank.sim.add([x, 0, 0], { hasLastingDisk: false })
    bank.wait(40)
    expect(bank.groups()[0].peers).toHaveLength(3)
    for (const peer of bank.sim.peers) bank.sim.crash(peer)
    const [ann] = bank.peers.map(peer => bank.sim.restart(peer))
    bank.wait(6)
    expect(bank.count(ann).value).toBe(100)
  })

  test('a lock outlasts more changes of its group than the group remembers, and is then committed', () => {
    const bank = twoGroups()
    const [own, far] = bank.groups()
    const [payer, payee] = [own, far].map(group =>
      bank.peers.find(({ peerRecord }) => covers(group, positionOf(`count/${peerRecord.id}`)))!
    )
    const replicasOf = ({ low }: { low: number }) =>
      bank.sim.peers.flatMap(peer => wiringOf(peer).keepers.ledger.shards.replicas.covering(low))
    const prepare = Reflect.get(Participant.prototype, 'prepare')
    // The far group locks too, but nobody hears its vote.
    const mute = vi.spyOn(Participant.prototype, 'prepare').mockImplementation(function (
      this: Participant,
      replica,
      from,
      request,
      reply
    ) {
      return prepare.call(this, replica, from, request, covers(replica.config, far.low) ? () => {} : reply)
    })
    expect(bank.pay(payer, 7, payee).code).toBe('outcome-unknown')
    for (let change = 0; change < MAX_RECONFIGURATIONS + 2; change++) {
      replicasOf(own)
        .find(({ raft }) => raft.lead && !raft.successors)
        ?.reconfigure([{}])
      bank.wait(1.5)
    }
    mute.mockRestore()
    bank.wait(20)
    expect([bank.count(payer).value, bank.count(payee).value]).toEqual([93, 107])
  })
})
