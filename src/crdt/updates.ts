// The records that some proofs hold of one object, in an order in which each can be judged.
import type { Proof, Update } from '../wire/records.js'

/** Titles come first, since they say who may sign the rest, and then purges. `index` is that of the proof. */
export function updatesOf(id: string, proofs: readonly Proof[]): Array<{ record: Update; index: number }> {
  const updates: Array<{ record: Update; index: number }> = []
  for (const [index, { records }] of proofs.entries())
    for (const record of records)
      if (record.id === id && record.kind !== 'definition' && record.kind !== 'event' && record.kind !== 'request')
        updates.push({ record, index })
  const rank = ({ record }: { record: Update }): number =>
    record.kind === 'title'
      ? 2 * record.tenure + Number(record.giver === undefined)
      : Number.MAX_SAFE_INTEGER - Number(record.kind === 'edit' && !!record.purge)
  return updates.sort((a, b) => rank(a) - rank(b))
}
