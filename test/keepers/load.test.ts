import { describe, expect, test, vi } from 'vitest'
import type { Message } from '../../src/messaging/messages.js'
import { isObjectKey } from '../../src/keepers/disk/item-keys.js'
import { fingerprintOf } from '../../src/wire/proofs.js'
import { covers, positionOf } from '../../src/wire/ring.js'
import type { Transaction } from '../../src/world/index.js'
import { wiringOf } from '../objects/stage.js'
import { ANYONE, Bank, twoGroups } from './bank.js'

/** Nine peers are too few for two sets, so someone sits in both. */
function twoSets(): Bank {
  const bank = new Bank(9, { latencyMs: [50, 50] })
  const [builder] = bank.peers
  for (let i = 0; i < 150; i++) builder.world.spawn(builder.now, { position: [100 * i - 7500, 0, 0] })
  bank.until(() => bank.sets().length > 1, 60)
  bank.wait(30)
  expect(bank.sets()).toHaveLength(2)
  return bank
}

describe('sets in use', () => {
  test('of two transactions that have each locked one set, the loser restarts only once', () => {
    const bank = twoGroups()
    const sets = bank.groups()
    const owners = sets.map(set =>
      bank.peers.find(({ peerRecord }) => covers(set, positionOf(`count/${peerRecord.id}`)))!
    )
    const ids = owners.map(owner => bank.spawn(owner, { shared: true, props: { n: 0 } }))
    const increment = (t: Transaction): void => ids.forEach(id => t.set(id, { n: (t.get(id).props.n as number) + 1 }))
    const restarts = (): number => bank.peers.reduce((sum, { world }) => sum + world.keeping.stats.restarts, 0)
    for (const { leader } of sets) bank.transact(leader, increment)
    for (let round = 0; round < 6; round++) {
      bank.wait(2)
      const before = restarts()
      // Each locks the set that it leads before the other can.
      const results = sets.map(({ leader }) => bank.start(leader, increment))
      bank.until(() => results.every(({ code }) => code === 'ok'))
      expect(restarts() - before).toBe(1)
    }
  })

  test('of two transactions that meet in one set only, the later is refused without a wait', () => {
    const bank = new Bank(7, { ...ANYONE, latencyMs: [50, 50] })
    const [{ leader }] = bank.groups()
    const rivals = bank.peers.filter(peer => peer !== leader).slice(0, 2)
    const id = bank.spawn(leader, { shared: true, props: { n: 0 } })
    const increment = (t: Transaction): void => t.set(id, { n: (t.get(id).props.n as number) + 1 })
    const prepare = vi.spyOn(wiringOf(leader).keepers.ledger.participant, 'prepare')
    for (let round = 0; round < 8; round++) {
      const results = rivals.map(peer => bank.start(peer, increment))
      bank.until(() => results.every(({ code }) => code === 'ok'))
      bank.wait(2)
    }
    expect(rivals[0].world.keeping.stats.restarts + rivals[1].world.keeping.stats.restarts).toBeGreaterThanOrEqual(8)
    expect(prepare).not.toHaveReturnedWith(false)
  })

  test("send a new member an object's past once, though it keeps changing hands", () => {
    const bank = new Bank(5, { latencyMs: [200, 200] })
    // From afar it has seen none of the objects.
    bank.join([3000, 0], 10)
    const [{ leader, peers }] = bank.sets()
    const ids = Array.from({ length: 8 }, () => bank.spawn(leader))
    const traders = [leader, peers.find(peer => peer !== leader)!]
    const handOver = (turn: number): void => {
      const gifts = ids.map(id => bank.start(traders[turn % 2], t => t.give(id, traders[1 - (turn % 2)].peerRecord.id)))
      bank.until(() => gifts.every(({ code }) => code === 'ok'))
    }
    for (let turn = 0; turn < 40; turn++) handOver(turn)
    const send = vi.spyOn(wiringOf(leader).messenger, 'send')
    // Batches then stay small, so that objects change between them.
    vi.spyOn(wiringOf(leader).addressBook, 'hasStream').mockReturnValue(false)
    bank.sim.crash(peers.find(peer => !traders.includes(peer))!)
    for (let turn = 0, endsAt = bank.sim.now + 15_000; bank.sim.now < endsAt; turn++) handOver(turn)
    const stocks = send.mock.calls.flatMap(([to, said]) =>
      said.kind === 'shard' && !said.isLedger && said.said.kind === 'raft' && said.said.message.kind === 'install'
        ? [{ to, ...said.said.message.chunk }]
        : []
    )
    const batches = stocks.filter(({ to }) => to === stocks[0].to).map(({ bundle }) => bundle)
    const given = new Set<string>()
    const isResent = batches.flatMap(({ items, proofs }) => {
      const listed = items.flatMap(({ key, fingerprints }) =>
        fingerprints.map(fingerprint => ({ key, fingerprint, name: `${key} ${fingerprint}` }))
      )
      // One certificate also proves ledger records, which are sent whole.
      const needed = listed
        .filter(({ key, name }) => !isObjectKey(key) || !given.has(name))
        .map(({ fingerprint }) => fingerprint)
      for (const { name } of listed) given.add(name)
      return listed
        .filter(({ fingerprint }) => !needed.includes(fingerprint))
        .map(({ fingerprint }) => proofs.map(fingerprintOf).includes(fingerprint))
    })
    expect(new Set(isResent)).toEqual(new Set([false]))
  })

  test("leave a busy set's leader alone, unless they have lost a member", () => {
    const bank = twoSets()
    const busy = bank.join([0, 20], 0)
    const { messenger } = wiringOf(busy)
    const send = messenger.send.bind(messenger) as (to: unknown, said: Message) => void
    messenger.send = (to: unknown, said: Message) =>
      send(to, said.kind === 'volunteer' ? { ...said, isServing: true } : said)
    bank.wait(60)
    expect(bank.replicas(busy)).toEqual([])
    // So that it is needed for a fifth member.
    const [{ peers }] = bank.sets()
    for (const peer of bank.peers.filter(one => !peers.includes(one))) bank.sim.freeze(peer)
    bank.sim.crash(peers.at(-1)!)
    bank.until(() => bank.replicas(busy).length > 0)
  })

  test('have a leader that says so when it is called', () => {
    const bank = new Bank(6)
    const [{ leader }] = bank.groups()
    const { messenger, candidacy, member } = wiringOf(leader).keepers
    const send = vi.spyOn(messenger, 'send')
    const answer = () => (candidacy.onCall(member), send.mock.lastCall![1])
    bank.wait(10)
    expect(answer()).toMatchObject({ isServing: false })
    bank.wait(9, step => bank.peers.forEach(peer => bank.start(peer, t => t.resolve(`/place${step}`))))
    expect(answer()).toMatchObject({ isServing: true })
  })

  test('keep a member that sits in both, and let it go to a newcomer once they are idle', () => {
    const bank = twoGroups()
    const configs = (): string[] => bank.groups().map(({ config }) => config)
    const replicasOfBusiest = (): number =>
      Math.max(...bank.sim.peers.map(peer => peer.world.keeping.inspect().ledgerReplicas.length))
    const read = (): void => {
      for (const peer of bank.peers) bank.start(peer, t => t.count('coins'))
    }
    bank.wait(5, read)
    const before = configs()
    for (let i = 0; i < 3; i++) bank.sim.add([i, 0, 20])
    bank.wait(40, read)
    expect(configs()).toEqual(before)
    expect(replicasOfBusiest()).toBe(2)
    bank.until(() => replicasOfBusiest() === 1, 90)
  })
})
