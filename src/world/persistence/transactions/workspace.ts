// What one run of a transaction's function has read and written, and what it found that it lacks.
import { homeRegionOf } from '../../../keepers/disk/object-keys.js'
import { shown } from '../../../keepers/ledger/arguments.js'
import { MAX_TRANSACTION_KEYS } from '../../../model/limits.js'
import { Refusal } from '../../../model/refusal.js'
import type { Line } from '../../../wire/certificates.js'
import type { Configuration } from '../../../wire/configurations.js'
import { isId } from '../../../wire/ids.js'
import type { Kind, Thing, Value } from '../../../wire/ledger-values.js'
import { MAX_KEPT_FINGERPRINTS, NOTHING, thingKey, valueOf } from '../../../wire/ledger-values.js'
import { MAX_COUNT } from '../../../wire/record-codec.js'
import type { LiveObject } from '../../objects/live-object.js'
import type { Needs } from './needs.js'

/** Ends a run early. It is no `Error`, which would cost a stack trace. */
export const UNREAD = Object.freeze({ message: 'The transaction must read from its keepers, and will then run again.' })

export interface Read {
  readonly version: number
  readonly value: string
  readonly config: Configuration
  readonly stamp: number
  /** A majority has confirmed the leader that answered. */
  readonly isStrict: boolean
}

/** What the runs of one attempt share. */
export interface Knowledge {
  readonly reads: Map<string, Read>
  /** Ids of objects that their keepers were asked for. */
  readonly recalled: Set<string>
  /** A vote is likely to follow, which checks the reads anyway. */
  isWriting: boolean
}

export interface Possession {
  readonly object: LiveObject
  readonly key: string
  /** Its owner as read. */
  readonly owner: string
  thing: Thing
  isChanged: boolean
  /** To whom this transaction gives it. */
  heir: string | undefined
}

export class Workspace {
  readonly unread = new Set<string>()
  /** By id, with the region if that is known. */
  readonly unfound = new Map<string, string | undefined>()
  /** Objects whose titles here are not the ledger's. */
  readonly outdated = new Set<LiveObject>()
  readonly possessions = new Map<string, Possession>()
  readonly used = new Set<string>()
  private readonly writes = new Map<string, string>()

  constructor(
    private readonly parts: Needs<'store' | 'interest' | 'views' | 'keepers' | 'batcher'>,
    readonly knowledge: Knowledge
  ) {}

  get isIncomplete(): boolean {
    return this.unread.size + this.unfound.size + this.outdated.size > 0
  }

  /** Notes what will be needed, so that it is all asked for at once. */
  need(...keys: string[]): void {
    for (const key of keys) if (!this.knowledge.reads.has(key)) this.unread.add(key)
    if (this.knowledge.reads.size + this.unread.size > 2 * MAX_TRANSACTION_KEYS) throw tooManyRecords()
  }

  readOf(key: string): Read {
    const read = this.knowledge.reads.get(key)
    this.need(key)
    if (!read) throw UNREAD
    if (this.used.add(key).size > MAX_TRANSACTION_KEYS) throw tooManyRecords()
    return read
  }

  get<K extends Kind>(kind: K, key: string): Value<K> | undefined {
    const { value } = this.readOf(key)
    return valueOf(kind, this.writes.get(key) ?? value)
  }

  put<K extends Kind>(_: K, key: string, value: Value<K> | undefined): void {
    this.readOf(key)
    this.writes.set(key, value === undefined ? NOTHING : JSON.stringify(value))
  }

  objectOf(reference: unknown, region?: string): LiveObject {
    const { store, views, interest, tileMetres } = this.parts
    const id = typeof reference === 'string' && isId(reference) ? reference : undefined
    const object = id ? store.objects.get(id) : typeof reference === 'string' ? views.resolve(reference) : undefined
    const isAtHand = object && object.parkedAt === undefined && interest.follows(object.tile)
    const sought = object?.id ?? id
    if (sought && !isAtHand && !this.knowledge.recalled.has(sought)) {
      this.unfound.set(sought, object ? homeRegionOf(tileMetres, object) : region || undefined)
      throw UNREAD
    }
    if (!object || object.removal || this.parts.keepers.decrees.bars(object) || object.isOrphaned)
      throw new Refusal(
        'unknown-object',
        `The object ${shown(reference)} is unknown here: it is too far away, or was removed.`
      )
    if (!object.leads)
      throw new Refusal('bad-option', 'A part goes with the object that it is a part of; name that one.')
    if (object.isFixture || !object.isLasting)
      throw new Refusal('forbidden', 'Transactions cannot hold fixed scenery, nor objects that do not last.')
    return object
  }

  /** `heir` is to whom it may be given, for that record to be read along. */
  possession(reference: unknown, heir?: string, regionHint?: string): Possession {
    const object = this.objectOf(reference, regionHint)
    const { id, owner, ownership, blueprint } = object
    if (heir && heir !== owner) this.need(thingKey(heir, id, ownership.tenure + 1))
    if (this.possessions.has(id)) return this.possessions.get(id)!
    const key = thingKey(owner, id, ownership.tenure)
    const { version, value } = this.readOf(key)
    const region = homeRegionOf(this.parts.tileMetres, object)
    const unborn = { held: true, shared: blueprint.shared ?? false, region }
    const { kept: _, ...thing }: Thing = valueOf('thing', value) ?? unborn
    if (!thing.held || version < (ownership.latest?.version ?? 0)) {
      this.outdated.add(object)
      throw UNREAD
    }
    const possession = { object, key, owner, thing, isChanged: false, heir: undefined }
    this.possessions.set(id, possession)
    return possession
  }

  change(possession: Possession, changes: Partial<Thing>): void {
    possession.thing = { ...possession.thing, ...changes }
    possession.isChanged = true
  }

  /** Empty if nothing was written. */
  lines(): Line[] {
    for (const { object, key, thing, isChanged, heir } of this.possessions.values()) {
      const { shared, region } = thing
      if (heir)
        this.put('thing', thingKey(heir, object.id, object.ownership.tenure + 1), {
          ...thing,
          kept: this.fingerprintsOf(object)
        })
      if (heir || isChanged) this.put('thing', key, heir ? { held: false, shared, region } : thing)
    }
    if (this.writes.size === 0) return []
    return [...this.used].map(key => {
      const { version, value, config, stamp } = this.knowledge.reads.get(key)!
      return { key, version, before: value, after: this.writes.get(key), anchor: config.id, stamp }
    })
  }

  /** For the objects that get their first record. */
  births(): Uint8Array[] {
    const isFirst = ({ key }: Possession): boolean =>
      this.writes.has(key) && this.knowledge.reads.get(key)!.version === 0
    return [...this.possessions.values()].filter(isFirst).flatMap(({ object }) => object.definition.birth ?? [])
  }

  /** What its owner has made of it and its parts. A former owner's word counts no longer, but for these. */
  private fingerprintsOf(root: LiveObject): number[] {
    const family = [root]
    this.parts.batcher.sign()
    for (const object of family) family.push(...object.children.filter(({ isOwnedWithParent }) => isOwnedWithParent))
    // Its next owner must not find that it has no edits left.
    if (!root.blueprint.shared && family.some(({ clock }) => clock > MAX_COUNT / 2))
      throw new Refusal('forbidden', "The object's count of edits was tampered with, so it cannot change hands.")
    const fingerprints = new Set(family.flatMap(object => object.ownersProofs.map(({ fingerprint }) => fingerprint)))
    if (fingerprints.size <= MAX_KEPT_FINGERPRINTS) return [...fingerprints]
    throw new Refusal(
      'too-large',
      `An object that is given consists of at most ${MAX_KEPT_FINGERPRINTS} batches of parts and edits.`
    )
  }
}

function tooManyRecords(): Refusal {
  return new Refusal('too-large', `A transaction reads and writes at most ${MAX_TRANSACTION_KEYS} records.`)
}
