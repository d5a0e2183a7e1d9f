import { describe, expect, test } from 'vitest'
import type { Transaction } from '../../src/world/index.js'
import { covers, positionOf } from '../../src/world/keepers/ring.js'
import { Bank } from './bank.js'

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
    const bank = twoSets()
    const sets = bank.sets()
    const owners = sets.map(set => bank.peers.find(({ card }) => covers(set, positionOf(`count/${card.id}`)))!)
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

  test('keep a member that sits in both, and let it go to a newcomer once they are idle', () => {
    const bank = twoSets()
    const charters = (): string[] => bank.sets().map(({ charter }) => charter)
    const seatsOfBusiest = (): number => Math.max(...bank.sim.peers.map(peer => bank.seats(peer).length))
    const read = (step: number): void => {
      for (const peer of bank.peers) bank.start(peer, t => t.resolve(`/place${step}of${peer.id}`))
    }
    bank.wait(5, read)
    const before = charters()
    for (let i = 0; i < 3; i++) bank.sim.add([i, 0, 20])
    bank.wait(40, read)
    expect(charters()).toEqual(before)
    expect(seatsOfBusiest()).toBe(2)
    bank.until(() => seatsOfBusiest() === 1, 90)
  })
})
