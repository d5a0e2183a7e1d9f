// Peers that have no disk, and disks that fail.
import { describe, expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import { answers, wiringOf, inSight, outcome } from '../objects/stage.js'
import { Bank } from './bank.js'

/** Well before any retry, and before the keepers are offered the object. */
const PROMPT_MS = 550

function addDiskless(bank: Bank, count: number): SimulatedPeer[] {
  const peers = Array.from({ length: count }, (_, i) => bank.sim.add([30 + 2 * i, 0, i], { hasLastingDisk: false }))
  bank.wait(8)
  return peers
}

/** Stops the clock in the moment of the answer. */
function spawn(bank: Bank, author: SimulatedPeer, withinMs = PROMPT_MS): { id: string; code?: string } {
  const { all, done } = answers()
  const id = author.world.spawn(author.now, { position: author.position }, done)
  for (let ms = 0; all.length === 0 && ms < withinMs; ms++) bank.sim.runFor(1)
  return { id, code: all[0] }
}

const isOnDisk = (peer: SimulatedPeer, id: string): boolean =>
  [...peer.disk.stored.keys()].some(key => key.includes(id))

describe('peers without a disk', () => {
  test.each([1, 2])('an edit among them is acknowledged only when the %i in range that have one hold it', count => {
    const bank = new Bank(count)
    const [author] = addDiskless(bank, 5)
    for (let round = 0; round < 2; round++) {
      const { id, code } = spawn(bank, author)
      expect([code, bank.peers.filter(peer => isOnDisk(peer, id)).length]).toEqual(['ok', count])
    }
  })

  test('a world of them alone acknowledges promptly, and the keepers stand in for a disk that stays silent', () => {
    const bank = new Bank(0)
    bank.sim.add([35, 0, 9], { hasLastingDisk: false, via: 'found' })
    const [author] = addDiskless(bank, 5)
    expect(spawn(bank, author).code).toBe('ok')
    bank.sim.freeze(bank.join([0, 0], 2))
    expect(spawn(bank, author, 3000).code).toBe('ok')
  })
})

describe('a disk that fails', () => {
  test('holds up no edit of another, and the next peer takes its place', () => {
    const bank = new Bank(3)
    const [ann, bob] = bank.peers
    bob.disk.isFull = true
    expect([spawn(bank, ann).code, spawn(bank, ann).code]).toEqual(['ok', 'ok'])
    expect(bank.peers.map(peer => peer.world.keeping.stats.problem)).toEqual([null, 'disk', null])
    const far = bank.join([-30, 0])
    const { id, code } = spawn(bank, ann)
    expect([code, isOnDisk(far, id)]).toEqual(['ok', true])
    bob.disk.isFull = false
    bank.wait(3)
    expect(bob.world.keeping.stats.problem).toBeNull()
  })

  test('a decree that is refused with full has no effect, and one that is not stored yet stands', () => {
    const bank = new Bank(3)
    const [founder, ann] = bank.peers
    const ids = [bank.spawn(ann), bank.spawn(ann)]
    founder.disk.isFull = true
    const codes = ids.map(
      remove => bank.finish(done => founder.world.keeping.decree(founder.now, { remove }, done)).code
    )
    founder.disk.isFull = false
    bank.wait(3)
    expect([codes, inSight(founder)]).toEqual([['not-stored', 'full'], [ids[1]]])
  })

  test("a transaction that its keepers commit resolves though its author's disk fails, and the next is refused", () => {
    const bank = new Bank(7)
    const ann = bank.peers.find(peer => bank.replicas(peer).length === 0)!
    const coins = `${ann.peerRecord.id}/coins`
    const first = bank.start(ann, t => t.issue(coins, 3))
    ann.disk.isFull = true
    bank.until(() => first.code !== 'pending')
    expect([first.code, ann.world.keeping.stats.problem]).toEqual(['ok', 'disk'])
    expect(bank.transact(ann, t => t.issue(coins, 4)).code).toBe('full')
    expect(bank.transact(bank.peers[0], t => t.count(coins, ann.peerRecord.id)).value).toBe(3)
  })
})

test.each([1, 6])('among %i peers, none stores much more than its quota, and an author is told', count => {
  const quotaBytes = 1 << 20
  const bank = new Bank(count)
  for (const peer of bank.peers) Object.assign(wiringOf(peer).quota, { bytes: quotaBytes })
  const [ann] = bank.peers
  const noise = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(3000))).toString('base64')
  const codes = new Set<string>()
  for (let round = 0; round < 40; round++) {
    for (let i = 0; i < 25; i++) codes.add(outcome(() => ann.world.spawn(ann.now, { props: { noise: noise() } })))
    bank.wait(1)
    for (const { world } of bank.peers) expect(world.keeping.stats.bytes).toBeLessThan(1.5 * quotaBytes)
  }
  expect([...codes]).toEqual(['ok', 'full'])
})
