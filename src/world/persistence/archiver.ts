// Puts the live world's changes on disk: edits at once, and what behaviours and physics write now and then.
import type { Core } from '../core.js'
import type { State } from '../../wire/records.js'
import type { Entry } from '../objects/live-object.js'
import { keyOfEntry } from '../../keepers/disk/object-keys.js'

/** After an object has begun to run or has stopped, and while it runs. */
const CHANGE_MS = 2000
const RUNNING_MS = 15_000
/** Whoever stopped it may have been leaving. */
const OTHERS_MS = 10_000

/** An author keeps its copy for good, and the others until the keepers have one. */
export type Role = 'author' | 'authority' | 'witness'

export class Archiving {
  private readonly due = new Map<Entry, { at: number; role: Role }>()
  private readonly running = new WeakSet<Entry>()

  constructor(private readonly core: Core) {}

  store(entry: Entry, role: Role): void {
    const { store, keepers } = this.core
    const { archive, items, saving } = keepers
    if (!entry.isLasting || entry.removal?.sheet?.removed) return
    if (role !== 'author' && keepers.isOverfull && !entry.removal) return
    if (!entry.leads) this.store(entry.parent!, role === 'author' ? role : 'witness')
    const item = entry.hash === 0 ? undefined : archive.merge(keyOfEntry(store, entry), entry.sheets, false)
    if (item || entry.removal) entry.archivedHash = entry.hash
    if (!item) return
    if (role === 'author') items.mark(item, { isOwn: true })
    if (role !== 'witness') saving.noteWritten(item, item.isRemoved ? 0 : undefined)
    else saving.noteWitnessed(item)
  }

  /** Has the keepers say whether they hold the same, whatever they have said before. */
  check(entry: Entry): void {
    const { store, keepers } = this.core
    this.store(entry, 'witness')
    const item = keepers.items.get(keyOfEntry(store, entry))
    if (item) keepers.saving.note(item, false, 0)
  }

  /** Called in the middle of a merge. */
  noteState(entry: Entry, { mode, tag }: State): void {
    const { now, plans } = this.core
    const goesOn = mode !== 'free' && this.running.has(entry)
    if (mode === 'free') this.running.delete(entry)
    else this.running.add(entry)
    if (!entry.isLasting) return
    if (tag === this.core.tag) this.storeBy(entry, now + (goesOn ? RUNNING_MS : CHANGE_MS), 'authority')
    else if (mode === 'free' && plans.of(entry.shelf).isRoot) this.storeBy(entry, now + OTHERS_MS, 'witness')
  }

  tick(until = this.core.now): void {
    for (const [entry, { at, role }] of this.due) {
      if (at > until) continue
      this.due.delete(entry)
      this.core.writing.seal()
      if (entry.archivedHash !== entry.hash) this.store(entry, role)
    }
  }

  private storeBy(entry: Entry, at: number, role: Role): void {
    if (at < (this.due.get(entry)?.at ?? Infinity)) this.due.set(entry, { at, role })
  }
}
