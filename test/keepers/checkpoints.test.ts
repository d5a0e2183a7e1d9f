import { expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import type { Page } from '../../src/world/index.js'
import { GATHERING_MS } from '../../src/keepers/archive/replica.js'
import { Bank, type Result } from './bank.js'

const collect = (bank: Bank, peer: SimulatedPeer): Result<{ objects: number; records: number }> =>
  bank.finish(done => peer.world.keeping.collect(peer.now, 'world', () => {}, done))

test('a world is not read from a set that is still gathering it, be that its own or another, until it has had time', () => {
  const bank = new Bank(5)
  const [founder] = bank.peers
  bank.spawn(founder)
  for (const peer of bank.sim.peers) bank.sim.crash(peer)
  const back = bank.sim.restart(founder)
  const refusal = { code: 'unreachable', message: expect.stringContaining('gathered') }
  expect(collect(bank, back)).toMatchObject(refusal)
  const stranger = bank.join([0, 0])
  expect(collect(bank, stranger)).toMatchObject(refusal)
  bank.wait(GATHERING_MS / 1000)
  expect(collect(bank, stranger).value).toEqual({ objects: 1, records: 0 })
})

test('the ledger is read as of one moment, however many pages it has and whatever is paid meanwhile', () => {
  const bank = new Bank(8).fund(1000)
  const [founder, reader] = bank.peers
  for (const { peerRecord } of bank.peers)
    for (const round of [0, 1])
      bank.transact(founder, t => Array.from({ length: 50 }, (_, i) => t.issue(`pad${round}-${i}`, 1, peerRecord.id)))
  const pages: Page[] = []
  const read = bank.begin(done => reader.world.keeping.collect(reader.now, 'world', page => pages.push(page), done))
  for (let n = 1; read.code === 'pending'; n++) {
    bank.start(bank.peers[(3 * n) % 8], t =>
      t.pay('coins', 1 + (n % 7), bank.peers[(3 * n + 1 + (n % 5)) % 8].peerRecord.id)
    )
    bank.sim.runFor(30)
  }
  const { world, now } = bank.sim.add([0, 0, 0])
  for (const page of pages) world.keeping.restore(now, page)
  const coins = world.keeping.inspect().records.filter(({ key }) => key.endsWith('/coins'))
  expect([read.value, coins.reduce((sum, { value }) => sum + (value as number), 0)]).toEqual([
    { objects: 0, records: 808 },
    8000
  ])
})

test('a world is not read without its ledger', () => {
  const bank = new Bank(6).fund()
  bank.sim.crash(bank.peers[0])
  expect(collect(bank, bank.peers[1])).toMatchObject({ code: 'unreachable', why: 'no-quorum' })
})

test('a peer that keeps everything gives it all, alone or beside a new shard that has nothing', () => {
  const bank = new Bank(5)
  const [founder] = bank.peers
  bank.spawn(founder)
  bank.transact(founder, t => t.issue('coins', 3))
  const archivist = bank.sim.add([0, 0, 0], { keepsAll: true })
  bank.wait(5)
  for (const peer of bank.sim.peers) bank.sim.crash(peer)
  const alone = bank.sim.restart(archivist)
  expect(collect(bank, alone).value).toEqual({ objects: 1, records: 1 })
  bank.sim.crash(alone)
  const empty = bank.sim.restart(founder, { wipe: true })
  bank.until(() => bank.replicas(empty).length > 0, 60)
  expect(collect(bank, bank.sim.restart(alone)).value).toEqual({ objects: 1, records: 1 })
})

test("a world's count of records does not fall when they are spent", () => {
  const bank = new Bank(3)
  const [ann] = bank.peers
  const cart = bank.spawn(ann)
  bank.spawn(ann, { parent: cart })
  bank.transact(ann, t => t.name('/cart', { object: cart }))
  expect(collect(bank, ann).value).toEqual({ objects: 2, records: 1 })
  bank.transact(ann, t => t.name('/cart', null))
  ann.world.remove(ann.now, cart)
  bank.wait(30)
  expect(collect(bank, ann).value).toEqual({ objects: 0, records: 1 })
})
