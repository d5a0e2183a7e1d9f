// Puts the live world's changes on disk: edits at once, and what behaviours and physics write now and then.
import type { Core } from '../wiring.js'
import type { State } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import { keyOfObject } from '../../keepers/disk/object-keys.js'

/** After an object has begun to run or has stopped, and while it runs. */
const CHANGE_MS = 2000
const RUNNING_MS = 15_000
/** Whoever stopped it may have been leaving. */
const OTHERS_MS = 10_000

/** An author keeps its copy for good, and the others until the keepers have one. */
export type Role = 'author' | 'authority' | 'witness'

export class Archiver {
  private readonly due = new Map<LiveObject, { at: number; role: Role }>()
  private readonly running = new WeakSet<LiveObject>()

  constructor(private readonly core: Core) {}

  store(object: LiveObject, role: Role): void {
    const { store, keepers } = this.core
    const { archive, items, uploader } = keepers
    if (!object.isLasting || object.removal?.proof?.removed) return
    if (role !== 'author' && keepers.isOverfull && !object.removal) return
    if (!object.leads) this.store(object.parent!, role === 'author' ? role : 'witness')
    const item = object.hash === 0 ? undefined : archive.merge(keyOfObject(store, object), object.proofs, false)
    if (item || object.removal) object.archivedHash = object.hash
    if (!item) return
    if (role === 'author') items.mark(item, { isOwn: true })
    if (role !== 'witness') uploader.noteWritten(item, item.isRemoved ? 0 : undefined)
    else uploader.noteWitnessed(item)
  }

  /** Has the keepers say whether they hold the same, whatever they have said before. */
  check(object: LiveObject): void {
    const { store, keepers } = this.core
    this.store(object, 'witness')
    const item = keepers.items.get(keyOfObject(store, object))
    if (item) keepers.uploader.note(item, false, 0)
  }

  /** Called in the middle of a merge. */
  noteState(object: LiveObject, { mode, incarnation }: State): void {
    const { now, interest } = this.core
    const goesOn = mode !== 'free' && this.running.has(object)
    if (mode === 'free') this.running.delete(object)
    else this.running.add(object)
    if (!object.isLasting) return
    if (incarnation === this.core.incarnation)
      this.storeBy(object, now + (goesOn ? RUNNING_MS : CHANGE_MS), 'authority')
    else if (mode === 'free' && interest.of(object.tile).isRoot) this.storeBy(object, now + OTHERS_MS, 'witness')
  }

  tick(until = this.core.now): void {
    for (const [object, { at, role }] of this.due) {
      if (at > until) continue
      this.due.delete(object)
      this.core.batcher.sign()
      if (object.archivedHash !== object.hash) this.store(object, role)
    }
  }

  private storeBy(object: LiveObject, at: number, role: Role): void {
    if (at < (this.due.get(object)?.at ?? Infinity)) this.due.set(object, { at, role })
  }
}
