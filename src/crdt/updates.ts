// The records that some sheets hold of one object, in an order in which each can be judged.
import type { Sheet } from '../wire/records.js'
import type { Layer } from '../world/objects/live-object.js'

/** Titles come first, since they say who may sign the rest, and then what makes room for edits. `index` is that of the record's sheet. */
export function layersOf(id: string, sheets: readonly Sheet[]): Array<{ record: Layer; index: number }> {
  const layers: Array<{ record: Layer; index: number }> = []
  for (const [index, { records }] of sheets.entries())
    for (const record of records)
      if (record.id === id && record.kind !== 'definition' && record.kind !== 'event' && record.kind !== 'request')
        layers.push({ record, index })
  const rank = ({ record }: { record: Layer }): number =>
    record.kind === 'title'
      ? 2 * record.tenure + Number(record.giver === undefined)
      : Number.MAX_SAFE_INTEGER - Number(record.kind === 'edit' && !!record.purge)
  return layers.sort((a, b) => rank(a) - rank(b))
}
