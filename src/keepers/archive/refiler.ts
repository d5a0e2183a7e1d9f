// An object's key follows from where the scene puts it and its ancestors. After a revision, each peer moves the items
// on its own disk to their new keys, and offers those to their keepers.
import { ObjectState } from '../../crdt/object-state.js'
import { groupBy } from '../../model/lists.js'
import type { Definition, Proof } from '../../wire/records.js'
import * as s from '../../wire/schema.js'
import { isObjectKey } from '../disk/item-keys.js'
import type { Item } from '../disk/items.js'
import { keyOfObject, parseKey, regionOf, restTileOf } from '../disk/object-keys.js'
import type { Needs } from './needs.js'

/** The revision that this disk's keys follow. */
const FILED = 'revision'

type Parts = Needs<'items' | 'archive' | 'uploader' | 'live' | 'journal'>

export class Refiler {
  private filed = 0
  private revision = 0
  private readonly restored = new Map<string, Definition>()

  constructor(private readonly parts: Parts) {}

  load(stored: ReadonlyMap<string, Uint8Array>, revision: number): void {
    const filed = stored.get(FILED)
    this.filed = filed ? s.decode(s.u48, filed) : 0
    this.revision = revision
  }

  /** It is one write, which lands whole or not at all. */
  refile(revision = this.revision): void {
    const { items, journal, archive } = this.parts
    if (revision === this.filed) return
    this.filed = this.revision = revision
    journal.set(FILED, s.encode(s.u48, revision))
    const stored = [...items.all].filter(({ key }) => isObjectKey(key))
    const copies = groupBy(stored, ({ key }) => parseKey(key)!.id)
    const storedAs = (id: string): Definition | undefined =>
      copies.get(id)?.flatMap(item => archive.definitionIn(item) ?? [])[0]
    const hanging = [...copies.keys()].flatMap(id => this.onScenery(id, storedAs) ?? [])
    for (const object of hanging.sort((a, b) => a.depth - b.depth)) this.move(object, copies.get(object.id)!)
  }

  /** For the items of a checkpoint, which may be of an earlier revision. Parents come first. */
  keyFor(key: string, proofs: readonly Proof[]): string {
    const { id } = (this.revision !== 0 && parseKey(key)) || {}
    if (id === undefined) return key
    const own = proofs.flatMap(({ records }) => records).find(one => one.kind === 'definition' && one.id === id)
    const object = this.onScenery(id, one => (one === id ? (own as Definition | undefined) : this.restored.get(one)))
    if (object) this.restored.set(id, object.definition)
    return object ? keyOfObject(this.parts.tileMetres, object) : key
  }

  /** The object without its records, if it is the scene's or a part of one that is. */
  private onScenery(id: string, find: (id: string) => Definition | undefined): ObjectState | undefined {
    const scenery = this.parts.live.sceneObject(id)
    const definition = scenery?.definition ?? find(id)
    const parentId = definition?.blueprint.parent
    const parent = parentId === undefined ? undefined : this.onScenery(parentId, find)
    return definition && (scenery || parent) ? new ObjectState(definition, parent, !!scenery) : undefined
  }

  private move(bare: ObjectState, copies: readonly Item[]): void {
    const { items, archive, uploader, live, tileMetres } = this.parts
    const proofs = copies.flatMap(item => items.proofsOf(item))
    const isOwn = copies.some(item => item.isOwn)
    const home = archive.merge(keyOfObject(tileMetres, bare), proofs, false)
    const object = home && archive.objectOf(home)
    // The scene allows none of its records now. They stay, for a revision that allows them again.
    if (!home || !object || object.hash === 0) return
    const away = archive.merge(keyOfObject(tileMetres, object, regionOf(restTileOf(tileMetres, object))), proofs, false)
    for (const item of copies) if (item !== home && item !== away) uploader.discard(item)
    for (const item of new Set([home, away ?? home])) {
      const copy = archive.objectOf(item)
      if (copy) archive.restate(item, copy)
      if (isOwn) items.mark(item, { isOwn })
      uploader.noteWritten(item)
    }
    live.refresh(home)
  }
}
