// An object as its stored proofs make it, apart from the live world, and which of its records are worth storing.
import { ObjectState } from '../../crdt/object-state.js'
import { updatesOf } from '../../crdt/updates.js'
import type { AnyRecord, Definition, Proof, Title } from '../../wire/records.js'
import type { ObjectKey } from '../disk/object-keys.js'
import type { LiveWorld } from './needs.js'

export class Assembly {
  constructor(
    private readonly live: Pick<LiveWorld, 'sceneObject' | 'handed'>,
    private readonly proofsAt: (key: ObjectKey) => readonly Proof[]
  ) {}

  definitionOf(id: string, proofs: readonly Proof[]): Definition | undefined {
    const known = this.live.sceneObject(id)
    if (known) return known.definition
    for (const { records } of proofs)
      for (const record of records) if (record.kind === 'definition' && record.id === id) return record
    return undefined
  }

  objectOf(key: ObjectKey, proofs = this.proofsAt(key), dispute?: (title: Title) => void): ObjectState | undefined {
    const definition = this.definitionOf(key.id, proofs)
    const updates = updatesOf(key.id, proofs).map(({ record }) => record)
    const object = definition ? this.defined(key, definition) : supposed(key.id, proofs)
    if (!object) return undefined
    for (const record of updates) {
      if (!object.objection(record)) object.merge(record)
      else if (definition && record.kind === 'title' && object.ownership.disputes(record)) dispute?.(record)
    }
    return definition || object.removal ? object : undefined
  }

  private defined(key: ObjectKey, definition: Definition): ObjectState | undefined {
    const { parent: id } = definition.blueprint
    let parent: ObjectState | undefined
    if (id !== undefined) {
      parent = key.depth > 0 ? this.objectOf({ ...key, depth: key.depth - 1, id }) : this.live.sceneObject(id)
      if (!parent?.mayHave(definition) || (key.depth === 0 && !parent.isFixture)) return undefined
    }
    return new ObjectState(definition, parent, definition.birth === undefined, this.live)
  }
}

/** A tombstone without its definition. It is only a claim, which counts once it meets a copy whose creator fits. */
export function isBare({ isOfScene, definition }: ObjectState): boolean {
  return !isOfScene && !definition.birth
}

/** It is removed, and no range tombstone will need its definition or those of its parts. */
export function isBuried(object: ObjectState): boolean {
  const { latest } = object.ownership
  // An inventory must find the object that the ledger lists, to see that it is gone.
  return !!object.removal && (isBare(object) || (latest ? !latest.isStowed : !object.isCreatorsAlone))
}

/** The records that prove its owner, and that owner's removal. */
export function tombstoneOf({ ownership, removal }: ObjectState): AnyRecord[] {
  return [...ownership.all, removal!]
}

/** Itself first. */
export function lineageOf(object: ObjectState | undefined): ObjectState[] {
  return object ? [object, ...lineageOf(object.parent)] : []
}

function supposed(id: string, proofs: readonly Proof[]): ObjectState | undefined {
  const records = proofs.flatMap(proof => proof.records.filter(record => record.id === id))
  const title = records.find(record => record.kind === 'title')
  const person = title ? (title.giver ?? title.owner) : records.find(({ kind }) => kind === 'removal')?.person
  if (person === undefined) return undefined
  const definition = { kind: 'definition', id, person, incarnation: 0, serial: 0, zone: 0 } as const
  return new ObjectState({ ...definition, blueprint: { shared: true } }, undefined, false)
}
