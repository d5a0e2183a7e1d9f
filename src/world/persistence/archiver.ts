// Puts the live world's changes on disk: edits at once, what behaviours write within a second, and physics now and then.
import type { Item } from '../../keepers/disk/items.js'
import { keyOfObject } from '../../keepers/disk/object-keys.js'
import type { Said } from '../../messaging/messages.js'
import type { State } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

/** A page that is closed may get no time to write. */
const BEHAVIOUR_MS = 250
/** After an object has begun to run or has stopped, and while it runs. */
const CHANGE_MS = 2000
const RUNNING_MS = 15_000
/** Whoever stopped it may have been leaving. */
const OTHERS_MS = 10_000

/** An author keeps its copy for good, and the others until the keepers have one. */
export type Role = 'author' | 'authority' | 'witness'

export class Archiver {
  private readonly due = new Map<LiveObject, { at: number; role: Role }>()
  /** Each one's hash when it was last known to be in the archive, or on its way there. */
  private readonly archived = new WeakMap<LiveObject, number>()
  private readonly running = new WeakSet<LiveObject>()
  /** When each that runs here last went to its keepers, or will next. */
  private readonly uploadAt = new WeakMap<LiveObject, number>()

  constructor(private readonly parts: Needs<'quota' | 'interest' | 'keepers' | 'batcher'>) {}

  store(object: LiveObject, role: Role): void {
    const { keepers, quota, tileMetres } = this.parts
    const { archive, items, uploader } = keepers
    if (!object.isLasting || object.removal?.proof?.kind === 'rangeTombstone') return
    if (role !== 'author' && quota.isOverfull && !object.removal) return
    if (!object.leads) this.store(object.parent!, role === 'author' ? role : 'witness')
    const item = object.hash === 0 ? undefined : archive.merge(keyOfObject(tileMetres, object), object.proofs, false)
    if (item || object.removal) this.noteArchived(object)
    if (!item) return
    if (role === 'author') items.mark(item, { isOwn: true })
    if (role === 'witness') uploader.noteWitnessed(item)
    else if (item.isRemoved) uploader.noteWritten(item, 0)
    else uploader.noteWritten(item, role === 'authority' ? this.nextUploadMs(object) : undefined)
  }

  /** Stores what another peer has written, and says where it then is. */
  hold(objects: readonly LiveObject[], done: (heldIn: Said<'receipt'>['heldIn']) => void): void {
    const { journal, options } = this.parts.keepers
    const heldIn = options.disk.isLasting && !this.parts.quota.isOverfull ? 'disk' : 'memory'
    for (const object of objects) this.store(object, 'witness')
    // A disk that has failed is tried again only after a pause, which the author should not sit out.
    if (journal.failure !== undefined) return done('nowhere')
    journal.afterSync(failure => done(failure === undefined ? heldIn : 'nowhere'))
  }

  afterSync(synced: (failure?: string) => void): void {
    this.parts.keepers.journal.afterSync(synced)
  }

  /** Whether its keepers have confirmed it. */
  isSaved(object: LiveObject): boolean {
    return this.itemOf(object)?.isSaved ?? false
  }

  isArchived(object: LiveObject): boolean {
    return (this.archived.get(object) ?? 0) === object.hash
  }

  noteArchived(object: LiveObject, hash = object.hash): void {
    this.archived.set(object, hash)
  }

  /** Has the keepers say whether they hold the same, whatever they have said before. */
  check(object: LiveObject): void {
    this.store(object, 'witness')
    const item = this.itemOf(object)
    if (item) this.parts.keepers.uploader.note(item, false, 0)
  }

  /** Called in the middle of a merge. */
  noteState(object: LiveObject, { mode, incarnation }: State): void {
    const { now, interest } = this.parts
    const goesOn = mode !== 'free' && this.running.has(object)
    if (mode === 'free') this.running.delete(object)
    else this.running.add(object)
    if (!object.isLasting) return
    const ownMs = object.hasBehaviours ? BEHAVIOUR_MS : goesOn ? RUNNING_MS : CHANGE_MS
    if (incarnation === this.parts.incarnation) this.storeBy(object, now + ownMs, 'authority')
    // A peer that came back alone would run the object from its old copy, and that state could win.
    else if (object.hasBehaviours && this.itemOf(object)) this.storeBy(object, now + BEHAVIOUR_MS, 'witness')
    else if (mode === 'free' && interest.of(object.tile).isRoot) this.storeBy(object, now + OTHERS_MS, 'witness')
  }

  tick(until = this.parts.now): void {
    for (const [object, { at, role }] of this.due) {
      if (at > until) continue
      this.due.delete(object)
      this.parts.batcher.sign()
      if (!this.isArchived(object)) this.store(object, role)
    }
  }

  itemOf(object: LiveObject): Item | undefined {
    return this.parts.keepers.items.get(keyOfObject(this.parts.tileMetres, object))
  }

  /** A rare change goes to the keepers at once, and a stream of them only now and then. */
  private nextUploadMs(object: LiveObject): number | undefined {
    const { now } = this.parts
    if (!object.hasBehaviours || !this.running.has(object)) return undefined
    const last = this.uploadAt.get(object) ?? -Infinity
    const next = last > now ? last : Math.max(now + CHANGE_MS, last + RUNNING_MS)
    this.uploadAt.set(object, next)
    return next - now
  }

  private storeBy(object: LiveObject, at: number, role: Role): void {
    const earlier = this.due.get(object) ?? { at, role }
    this.due.set(object, { at: Math.min(at, earlier.at), role: role === 'witness' ? earlier.role : role })
  }
}
