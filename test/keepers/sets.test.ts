import { describe, expect, test, vi } from 'vitest'
import { configOf, firstConfig } from '../../src/wire/configurations.js'
import { wiringOf } from '../objects/stage.js'
import type { SimulatedPeer } from '../../sim/index.js'
import type { Replica } from '../../src/keepers/shards/replica.js'
import { Bank, type Result } from './bank.js'

function list(asker: SimulatedPeer, low = 0): Result<undefined> {
  const result: Result<undefined> = { code: 'pending' }
  const done = (isWhole: boolean): void => void (result.code = isWhole ? 'ok' : 'unreachable')
  wiringOf(asker).keepers.shardReader.list({ low, high: low + 1 }, (_, next) => next(true), done)
  return result
}

describe("the archive's sets", () => {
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

  test('a member that has no replica does not spoil a trial election by raising its term', () => {
    const bank = new Bank(5)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    bank.wait(2)
    const [{ leader, peers }] = bank.sets()
    const [candidate, seatless, ...others] = peers.filter(peer => peer !== leader)
    const [own, lost] = [candidate, seatless].map(peer => wiringOf(peer).keepers.archiveShards.replicas)
    lost.retire(lost.all[0])
    for (const peer of [leader, ...others]) bank.sim.crash(peer)
    bank.wait(7)
    expect(own.all.map(({ raft }) => raft.term)).toEqual([0])
  })

  test('a member that has given up its replica is replaced, though it still answers', () => {
    const bank = new Bank(6)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    bank.wait(2)
    const [{ leader, peers }] = bank.sets()
    const { replicas } = wiringOf(peers.find(peer => peer !== leader)!).keepers.archiveShards
    replicas.retire(replicas.all[0])
    bank.wait(12)
    expect(bank.sets()[0].peers.map(peer => bank.replicas(peer).length)).toEqual([1, 1, 1, 1, 1])
  })

  test('a member that missed the handover still votes, when the leader dies before it has been invited', () => {
    const bank = new Bank(5)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    bank.wait(2)
    const [{ leader, peers, config }] = bank.sets()
    const [absent, replaced, doomed] = peers.filter(peer => peer !== leader)
    bank.join([0, 20], 3)
    bank.sim.crash(replaced)
    bank.until(() => wiringOf(leader).keepers.archiveShards.replicas.all[0].raft.lead!.followers.size === 5)
    bank.sim.crash(absent)
    bank.until(() => bank.sets()[0].config !== config)
    expect(bank.sets()[0].members).toContain(absent.peerRecord.id)
    bank.wait(0.5)
    for (const peer of [leader, doomed]) bank.sim.crash(peer)
    bank.sim.restart(absent)
    bank.wait(15)
    expect(bank.sets().map(({ repairs }) => repairs)).toEqual([0])
  })

  test('a set does not split while a member has yet to answer its leader', () => {
    const bank = new Bank(9)
    bank.until(() => bank.sets().at(0)?.peers.length === 5)
    const [{ leader, peers }] = bank.sets()
    const { keepers } = wiringOf(leader)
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
    const reads = Array.from({ length: 100 }, (_, i) => list(asker, i))
    bank.wait(5)
    const send = vi.spyOn(wiringOf(asker).messenger, 'send')
    bank.wait(4.5)
    const asked = send.mock.calls.flatMap(([, message]) =>
      message.kind === 'shard' && message.said.kind === 'ask' ? message.said.request : []
    )
    const repeats = asked.filter(request => request.kind === 'list' && request.prefix === '').length
    expect(repeats).toBeGreaterThan(0)
    expect(repeats).toBeLessThan(50)
    bank.wait(6)
    expect(new Set(reads.map(({ code }) => code))).toEqual(new Set(['ok']))
  })

  test("one who leads a shard founded by a repair still joins its own shard's heir, and no stranger", () => {
    const bank = new Bank(5)
    const [{ leader, peers }] = bank.sets()
    const { replicas, directory, admission } = wiringOf(peers.find(peer => peer !== leader)!).keepers.archiveShards
    const [{ config }] = replicas.all
    replicas.found(firstConfig(1, wiringOf(peers.find(peer => peer !== leader)!).keepers.member, { repairs: 1 }))
    const [heir, stranger] = [1, 2].map(step => configOf({ ...config, parent: config.id, number: 9 + step }))
    directory.succeed({ config, term: 9, successors: [heir.id], signatures: [] }, [heir])
    directory.note(stranger)
    expect([stranger, heir].map(one => admission.admit(one, () => {})?.config)).toEqual([undefined, heir])
  })

  test('a set that once failed to answer is found again behind many dead ones', () => {
    const bank = new Bank(6)
    const [{ peers, config: id }] = bank.sets()
    const asker = bank.peers.find(peer => !peers.includes(peer))!
    const { directory } = wiringOf(asker).keepers.archiveShards
    const living = Object.assign(directory.get(id)!, { failedAt: asker.now, servedAt: -Infinity })
    const members = [`${asker.peerRecord.id}#gone`]
    for (let repairs = 1; repairs <= 4; repairs++)
      directory.note(configOf({ ...living.config, era: repairs, repairs, members })).failedAt = asker.now
    const listed = list(asker)
    bank.until(() => listed.code !== 'pending')
    expect(listed.code).toBe('ok')
  })

  test('a leader that holds a request for a while is not given up for the sets that came before its own', () => {
    const bank = new Bank(6)
    const [{ leader, peers, config: id }] = bank.sets()
    const asker = bank.peers.find(peer => !peers.includes(peer))!
    const { directory } = wiringOf(asker).keepers.archiveShards
    list(asker)
    bank.wait(1)
    const { config } = directory.get(id)!
    for (let gone = 0; gone < 12; gone++)
      directory.note(configOf({ ...config, number: config.number - 1, members: [`${asker.peerRecord.id}#${gone}`] }))
    const hold = vi
      .spyOn(wiringOf(leader).keepers.archiveShards.replicas.all[0] as Replica, 'serve')
      .mockReturnValue(false)
    const read = list(asker)
    bank.wait(7)
    hold.mockRestore()
    bank.wait(9)
    expect(read.code).toBe('ok')
  })

  test("a range that has lost its majority for good is repaired, and of two rivals the founder's line stays", () => {
    const bank = new Bank(8)
    const [{ leader, peers }] = bank.sets()
    const inside = [leader, peers.find(peer => peer !== leader)!]
    bank.sim.partition({ inside })
    bank.wait(25)
    const id = bank.spawn(leader)
    expect(
      bank
        .sets()
        .map(({ repairs }) => repairs)
        .sort((a, b) => a - b)
    ).toEqual([0, 1])
    bank.sim.heal()
    bank.wait(45)
    expect(bank.sets().map(({ repairs }) => repairs)).toEqual([0])
    expect(bank.sets()[0].peers.filter(peer => !bank.storers(id).includes(peer))).toEqual([])
  })
})
