// An edit that is made after another was acknowledged must win, though its author may not have heard of that one yet.
import type { Core } from '../core.js'
import { MAX_COUNT } from '../records/codec.js'
import type { Edit } from '../records/records.js'
import { Refusal } from '../refusal.js'
import { homeTileOf, regionOf, rootOf } from '../archive/keys.js'
import { fieldsOf, partOf } from '../store/edits.js'
import type { Entry } from '../store/entry.js'
import type { Done } from '../types.js'

/** For the archive, and then for the peers near the object. */
const ARCHIVE_MS = 3000
const PEERS_MS = 6000

/** What a witness says of edits that it holds and their object's author did not know. */
export interface Rivals {
  readonly id: string
  readonly clock: number
  /** How long it has had them all. */
  readonly heldMs: number
}

export class Precedence {
  /** Edits that wait for the next read of their object. */
  private readonly queues = new Map<Entry, Done[]>()
  private readonly reads = new Set<Done>()
  private readonly arrivals = new WeakMap<Edit, number>()
  private readonly repeats = new WeakSet<Edit>()
  /** Of those edits, and the ones whose read is under way. */
  count = 0

  constructor(private readonly core: Core) {}

  /** Others may have edited it, and no news of that comes here. */
  isStale(entry: Entry): boolean {
    return this.queues.has(entry) || this.isUnheard(entry)
  }

  /** Calls back, in order, once the object is as new here as any acknowledged edit. */
  afterRead(entry: Entry, then: Done): void {
    const queue = this.queues.get(entry)
    this.count++
    if (queue) queue.push(then)
    else this.read(entry, [then])
  }

  leave(farewell: Refusal): void {
    for (const finish of this.reads) finish(farewell)
  }

  noteArrival(edit: Edit): void {
    this.arrivals.set(edit, this.core.now)
  }

  describe({ id }: Entry, rivals: readonly Edit[]): Rivals[] {
    if (rivals.length === 0) return []
    const arrivedAt = Math.max(...rivals.map(edit => this.arrivals.get(edit) ?? 0))
    const heldMs = Math.min(MAX_COUNT, Math.floor(this.core.now - arrivedAt))
    return [{ id, clock: Math.max(...rivals.map(({ clock }) => clock)), heldMs }]
  }

  /** Whether they cannot be an answer to the edit. To write over an answer would make the edit happen twice. */
  precede({ clock, heldMs }: Rivals, edit: Edit, ageMs: number): boolean {
    return !this.repeats.has(edit) && (clock === edit.clock || (clock > edit.clock && heldMs >= ageMs))
  }

  /** Writes again what the rivals have taken from this peer's unacknowledged edits. Says whether there was any. */
  repeat(entry: Entry, edits: readonly Edit[], { clock }: Rivals): boolean {
    const formerClock = entry.clock
    // The latest first, so that an earlier one leaves its fields alone.
    for (const edit of entry.isDead ? [] : edits.toSorted((a, b) => b.clock - a.clock)) {
      const lost = partOf(edit, field => {
        const winner = entry.winnerOf(field)
        return !!winner && winner.clock <= clock && (winner === edit || winner.tag !== edit.tag)
      })
      if (fieldsOf(lost).length === 0 || entry.clock >= MAX_COUNT) continue
      const draft = { kind: 'edit', id: edit.id, clock: entry.clock + 1, zone: edit.zone, ...lost } as const
      try {
        this.repeats.add(this.core.writing.change(entry, draft))
      } catch (error) {
        // The object has changed hands, or filled up.
        if (!(error instanceof Refusal)) throw error
      }
    }
    return entry.clock > formerClock
  }

  private isUnheard({ blueprint, parkedAt, shelf }: Entry): boolean {
    const { plans, presence } = this.core
    return blueprint.shared === true && (parkedAt !== undefined || !plans.follows(shelf)) && presence.company > 0
  }

  private read(entry: Entry, batch: readonly Done[]): void {
    const { store, keepers, receipts } = this.core
    const queue: Done[] = []
    const finish: Done = refusal => {
      if (!this.reads.delete(finish)) return
      this.queues.delete(entry)
      const over = [...batch, ...(this.isUnheard(entry) ? [] : queue.splice(0))]
      if (queue.length > 0) this.read(entry, queue)
      this.count -= over.length
      for (const then of over) then(refusal)
    }
    this.queues.set(entry, queue)
    this.reads.add(finish)
    const wait = { patienceMs: ARCHIVE_MS, isImpatient: true }
    keepers.restoring.recall(rootOf(entry).id, regionOf(homeTileOf(store, entry)), wait, () => {
      if (!this.reads.has(finish)) return
      keepers.later(PEERS_MS, () => finish(unread()))
      receipts.insist(receipts.open([entry], [refusal => finish(refusal?.code === 'not-stored' ? undefined : refusal)]))
    })
  }
}

function unread(): Refusal {
  return new Refusal(
    'unreachable',
    'The object is out of view, and the peers near it do not answer; nothing was changed.'
  )
}
