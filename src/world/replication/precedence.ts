// An edit that is made after another was acknowledged must win, though its author may not have heard of that one yet.
import { fieldsOf, partOf } from '../../crdt/edits.js'
import { Refusal } from '../../model/refusal.js'
import type { Done } from '../../model/world.js'
import type { Edit } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

/** How long a read waits for the archive, and then for the peers near the object. */
const ARCHIVE_MS = 3000
const PEERS_MS = 6000
const UNREAD = 'The object is out of view, and the peers near it do not answer; nothing was changed.'

/** The highest clock among an object's edits that a witness holds and an author lacked. */
export interface Rivals {
  readonly id: string
  readonly clock: number
}

export function rivalsIn({ id }: LiveObject, edits: readonly Edit[]): Rivals[] {
  return edits.length > 0 ? [{ id, clock: Math.max(...edits.map(({ clock }) => clock)) }] : []
}

type Parts = Needs<'clock' | 'neighbours' | 'interest' | 'restorer' | 'batcher' | 'receipts'>

export class Precedence {
  /** Edits that wait for the next read of their object. */
  private readonly queues = new Map<LiveObject, Done[]>()
  private readonly reads = new Set<Done>()
  /** Of those edits, and the ones whose read is under way. */
  count = 0

  constructor(private readonly parts: Parts) {}

  /** Others may have edited it, and no news of that comes here. */
  isStale(object: LiveObject): boolean {
    return this.queues.has(object) || this.isUnheard(object)
  }

  /** Calls back, in order, once the object is as new here as any acknowledged edit. */
  afterRead(object: LiveObject, then: Done): void {
    const queue = this.queues.get(object)
    this.count++
    if (queue) queue.push(then)
    else this.read(object, [then])
  }

  leave(farewell: Refusal): void {
    for (const finish of this.reads) finish(farewell)
  }

  /**
   * Writes again what an unacknowledged edit may have lost to one of the same clock, and says whether there was any. The
   * clock stays: with a higher one it could beat an edit whose author had seen it.
   */
  repeat(object: LiveObject, edit: Edit): boolean {
    const { id, clock, zone, incarnation, isRepeat } = edit
    const lost = partOf(edit, field => {
      const winner = object.winnerOf(field)
      return winner?.clock === clock && !winner.isRepeat && (winner === edit || winner.incarnation !== incarnation)
    })
    if (isRepeat || fieldsOf(lost).length === 0) return false
    try {
      this.parts.batcher.change(object, { kind: 'edit', id, clock, zone, ...lost, isRepeat: true })
      return true
    } catch (error) {
      // The object has changed hands, or filled up.
      if (error instanceof Refusal) return false
      throw error
    }
  }

  private isUnheard({ blueprint, isParked, tile }: LiveObject): boolean {
    const { interest, neighbours } = this.parts
    return blueprint.shared === true && (isParked || !interest.follows(tile)) && neighbours.company > 0
  }

  private read(object: LiveObject, batch: readonly Done[]): void {
    const { receipts, restorer, clock } = this.parts
    const queue: Done[] = []
    const finish: Done = refusal => {
      if (!this.reads.delete(finish)) return
      this.queues.delete(object)
      const over = [...batch, ...(this.isUnheard(object) ? [] : queue.splice(0))]
      if (queue.length > 0) this.read(object, queue)
      this.count -= over.length
      for (const then of over) then(refusal)
    }
    this.queues.set(object, queue)
    this.reads.add(finish)
    restorer.reread(object, ARCHIVE_MS, () => {
      if (!this.reads.has(finish)) return
      clock.later(PEERS_MS, () => finish(new Refusal('unreachable', UNREAD)))
      const done: Done = refusal => finish(refusal?.code === 'not-stored' ? undefined : refusal)
      receipts.insist(receipts.open([object], [done]))
    })
  }
}
