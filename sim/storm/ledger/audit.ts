// Gathers what a settled world holds: from each peer's disk and view, and by asking the ledger as an application would.
import { CALL_TIMEOUT_MS, type Transaction } from '../../../src/world/index.js'
import { oneOf } from '../../kernel/random.js'
import { countKey, type Audit, type Witness } from './history.js'
import type { Harness } from './harness.js'

/** `failures` are the reads that were refused. */
export function takeAudit(harness: Harness, coins: string): Audit & { failures: string[] } {
  const { peers, settings } = harness.simulation
  const [names, counts] = [new Map<string, string>(), new Map<string, number>()]
  const inventories = new Map<string, Witness['inventory']>()
  const failures: string[] = []
  let waiting = 0
  const read = <T>(what: string, run: (transaction: Transaction) => T, got: (result: T) => void): void => {
    const { world, now, id } = oneOf(harness.random, peers)
    waiting++
    world.keeping.transact(now, run, answer => {
      waiting--
      if (answer.refusal === undefined) got(answer.value.result)
      else failures.push(`${id} cannot read ${what} in a settled world: ${answer.refusal.code}`)
    })
  }
  const effects = harness.history.calls.flatMap(call => call.effects)
  for (const path of new Set(effects.flatMap(effect => (effect.kind === 'name' ? [effect.path] : []))))
    read(
      path,
      t => t.resolve(path),
      name => name && names.set(path, name.owner)
    )
  for (const person of harness.names.keys())
    read(
      `the coins of ${person}`,
      t => t.count('coins', person),
      count => counts.set(countKey(person, coins), count)
    )
  for (const { world, now, id } of peers) {
    waiting++
    world.keeping.inventory(now, answer => {
      waiting--
      inventories.set(id, answer.refusal === undefined ? answer.value.map(item => item.id) : answer.refusal.code)
    })
  }
  if (!harness.runUntil(() => waiting === 0, CALL_TIMEOUT_MS + 1000))
    failures.push(`${waiting} reads were never answered`)
  const witnesses = peers.map(({ id, peerRecord, position, world, now }): Witness => ({
    ...world.keeping.inspect(),
    name: `peer ${id}`,
    person: peerRecord.id,
    position,
    sees: world.look(now),
    inventory: inventories.get(id) ?? 'no answer'
  }))
  return { aoi: settings.aoi, witnesses, names, counts, failures }
}
