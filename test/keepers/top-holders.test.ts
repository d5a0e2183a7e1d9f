import { expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import { covers, startOf } from '../../src/wire/ring.js'
import type { TopHolder } from '../../src/world/index.js'
import { outcome, wiringOf } from '../objects/stage.js'
import { Bank, twoGroups, type Result } from './bank.js'

const ask = (bank: Bank, peer: SimulatedPeer, limit: number, counter = 'coins') =>
  bank.begin<TopHolder[]>(done => peer.world.keeping.topHolders(peer.now, counter, limit, done))

function top(...args: Parameters<typeof ask>): Result<TopHolder[]> {
  const result = ask(...args)
  args[0].until(() => result.code !== 'pending')
  return result
}

const holding = ({ peerRecord }: SimulatedPeer, count: number) => ({ person: peerRecord.id, count })

test('the top holders come in order, at a cost that does not grow with the holders, or are refused', () => {
  const bank = new Bank(6).fund()
  const [host] = bank.peers
  const [ann, bob] = bank.peers.filter(peer => wiringOf(peer).keepers.ledger.table.keys.length === 0)
  bank.pay(ann, 100, bob)
  const rest = bank.peers.filter(peer => peer !== ann && peer !== bob).map(peer => holding(peer, 100))
  const all = [holding(bob, 200), ...rest.sort((a, b) => (a.person < b.person ? -1 : 1))]
  expect([top(bank, ann, 10).value, top(bank, ann, 5, 'medals').value]).toEqual([all, []])

  const stranger = (n: number) => `${n.toString(2).replace(/0/g, 'b').replace(/1/g, 'c').padEnd(51, 'd')}a`
  for (let batch = 0; batch < 5; batch++)
    bank.transact(host, t => Array.from({ length: 60 }, (_, i) => t.issue('coins', 1 + i, stranger(60 * batch + i))))
  const heard = () => bob.streamTraffic.received + bob.traffic.received
  bank.wait(3)
  const [before, { records }] = [heard(), bob.world.keeping.stats]
  expect(top(bank, bob, 3).value).toEqual(all.slice(0, 3))
  expect(heard() - before).toBeLessThan(1500)
  expect(bob.world.keeping.stats.records).toBe(records)

  expect([0, 101, 1.5].map(limit => outcome(() => ask(bank, ann, limit)))).toEqual(Array(3).fill('bad-option'))
  bank.sim.crash(host)
  expect(top(bank, ann, 3)).toMatchObject({ code: 'unreachable', why: 'no-quorum' })
})

test('a sum that passes between shards is listed exactly once, and a silent shard refuses the list', () => {
  const bank = twoGroups()
  const [low, high] = bank.groups().map(group => bank.peers.find(peer => covers(group, startOf(peer.peerRecord.id)))!)
  const reader = bank.peers.find(peer => peer !== low && peer !== high)!
  bank.transact(bank.peers[0], t => t.issue('coins', 900, low.peerRecord.id))
  const lists: Array<Result<TopHolder[]>> = []
  for (let turn = 0; turn < 4; turn++) {
    const [payer, payee] = turn % 2 === 0 ? [low, high] : [high, low]
    const payment = bank.start(payer, t => t.pay('coins', 900, payee.peerRecord.id))
    for (let ms = 0; payment.code === 'pending'; ms += 10) {
      if (ms % 40 === 0) lists.push(ask(bank, reader, 2))
      bank.sim.runFor(10)
    }
    bank.until(() => lists.every(({ code }) => code !== 'pending'))
  }
  expect(new Set(lists.map(({ value }) => value?.map(({ count }) => count).join()))).toEqual(new Set(['1000,100']))

  // All nine keep paying each other, and every list adds up.
  const sums: typeof lists = []
  bank.wait(6, step => {
    const [payer, payee] = [step, 4 * step + 1].map(index => bank.peers[index % 9])
    if (step % 2 === 0) bank.start(payer, t => t.pay('coins', 1 + (step % 7), payee.peerRecord.id))
    if (step % 4 === 0 && step < 24) sums.push(ask(bank, reader, 100))
  })
  expect(sums.map(({ value }) => value?.reduce((sum, { count }) => sum + count, 0))).toEqual(Array(6).fill(1800))

  const [first, second] = bank.groups()
  for (const peer of first.peers.filter(peer => !second.peers.includes(peer)).slice(0, 3)) bank.sim.crash(peer)
  expect(top(bank, second.leader, 2)).toMatchObject({ code: 'unreachable', why: 'no-quorum' })
})

test('a voter that was put back from a backup does not fool a reader who has seen more', () => {
  const bank = new Bank(2).fund()
  const [host, ann] = bank.peers
  const backup = new Map(host.disk.stored)
  bank.pay(ann, 30, host)
  Object.assign(wiringOf(ann).keepers.ledger.copies, { tick() {}, rescue() {} })
  bank.sim.restart(host, { backup })
  bank.wait(3)
  expect(top(bank, ann, 2).value).toEqual([holding(host, 130), holding(ann, 70)])
})
