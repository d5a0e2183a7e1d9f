// An object as its stored proofs make it, apart from the live world, and which of its records are worth storing.
import type { AnyRecord, Definition, Sheet, Title } from '../../wire/records.js'
import { Entry } from '../../world/objects/live-object.js'
import { layersOf } from '../../crdt/updates.js'
import type { Store } from '../../world/objects/store.js'
import type { ObjectKey } from '../disk/object-keys.js'

export class Assembly {
  constructor(
    private readonly store: Pick<Store, 'entries'>,
    private readonly sheetsAt: (key: ObjectKey) => readonly Sheet[]
  ) {}

  definitionOf(id: string, sheets: readonly Sheet[]): Definition | undefined {
    const known = this.store.entries.get(id)
    if (known?.isOfScene) return known.definition
    for (const { records } of sheets)
      for (const record of records) if (record.kind === 'definition' && record.id === id) return record
    return undefined
  }

  entryOf(key: ObjectKey, sheets = this.sheetsAt(key), dispute?: (title: Title) => void): Entry | undefined {
    const definition = this.definitionOf(key.id, sheets)
    const layers = layersOf(key.id, sheets).map(({ record }) => record)
    const entry = definition ? this.defined(key, definition) : supposed(key.id, sheets)
    if (!entry) return undefined
    for (const record of layers) {
      if (!entry.objection(record)) entry.merge(record, 0)
      else if (definition && record.kind === 'title' && entry.deeds.disputes(record)) dispute?.(record)
    }
    return definition || entry.removal ? entry : undefined
  }

  private defined(key: ObjectKey, definition: Definition): Entry | undefined {
    const { parent: id } = definition.blueprint
    let parent: Entry | undefined
    if (id !== undefined) {
      parent = key.depth > 0 ? this.entryOf({ ...key, depth: key.depth - 1, id }) : this.store.entries.get(id)
      if (!parent?.mayHave(definition) || (key.depth === 0 && !parent.isFixture)) return undefined
    }
    return new Entry(definition, parent, definition.birth === undefined)
  }
}

/** A tombstone without its definition. It is only a claim, which counts once it meets a copy whose creator fits. */
export function isBare({ isOfScene, definition }: Entry): boolean {
  return !isOfScene && !definition.birth
}

/** It is removed, and no range tombstone will need its definition or those of its parts. */
export function isBuried(entry: Entry): boolean {
  const { latest } = entry.deeds
  // An inventory must find the object that the ledger lists, to see that it is gone.
  return !!entry.removal && (isBare(entry) || (latest ? !latest.isStowed : !entry.isCreatorsAlone))
}

/** Who owned it, and that this owner has removed it. */
export function tombstoneOf({ deeds, removal }: Entry): AnyRecord[] {
  return [...deeds.all, removal!]
}

/** Itself first. */
export function lineageOf(entry: Entry | undefined): Entry[] {
  return entry ? [entry, ...lineageOf(entry.parent)] : []
}

function supposed(id: string, sheets: readonly Sheet[]): Entry | undefined {
  const records = sheets.flatMap(sheet => sheet.records.filter(record => record.id === id))
  const title = records.find(record => record.kind === 'title')
  const person = title ? (title.giver ?? title.owner) : records.find(({ kind }) => kind === 'removal')?.person
  if (person === undefined) return undefined
  const blueprint = { shared: true }
  return new Entry({ kind: 'definition', id, person, tag: 0, serial: 0, zone: 0, blueprint }, undefined, false)
}
