// Whose invitation this peer follows. All its seats share one store, so a set that anyone made up must not get at it.
import type { Core } from '../core.js'
import type { Charter } from './charters.js'
import { isRecordKey } from './items.js'
import { LEASE_MS } from './leader.js'
import { overlaps } from './ring.js'
import type { Seat } from './seat.js'

const CHECK_MS = 4000
/** A set that has served this recently is taken for alive. */
const ALIVE_MS = 10_000
const MAX_CHECKS = 64

export class Admitting {
  /** Charters whose ranges were asked who holds them, and whether that is over. */
  private readonly checks = new Map<string, boolean>()

  constructor(private readonly core: Core) {}

  /** Whether another set, in which this peer sat first, is alive in the same range. */
  isContested(charter: Charter): boolean {
    if (this.outranksAll(charter)) return false
    for (const seat of this.core.keepers.seats.all) {
      if (seat.charter.id === charter.id) return false
      if (overlaps(seat.charter, charter) && this.isAlive(seat)) return true
    }
    return false
  }

  /** Undefined for now, if the range must be asked first. `isSound`: the set says that it has missed nothing. */
  admit(charter: Charter, isSound: boolean, retry: () => void): Seat | undefined {
    const { keepers } = this.core
    const { seats, items } = keepers
    if (!this.outranksAll(charter) && !this.isUnrivalled(charter, retry)) return undefined
    const seat = seats.admit(charter)
    if (!seat || !isSound) return seat
    for (const other of seats.all)
      if (other.charter.era !== charter.era && overlaps(other.charter, charter)) seats.retire(other)
    // What another set has left here would pass for this one's, should this peer come to lead it.
    for (const item of items.within(charter))
      if (isRecordKey(item.key) && !item.isOwn && seats.covering(item.position).length === 1)
        keepers.saving.discard(item)
    return seat
  }

  /** The founder's line, as this peer knows from within. Sets that were seated anew must not keep its members from it. */
  private outranksAll({ id, reseats }: Charter): boolean {
    const known = this.core.keepers.directory.get(id)
    return reseats === 0 && known !== undefined && known.isHeir && !known.isSuperseded
  }

  private isUnrivalled(charter: Charter, retry: () => void): boolean {
    const { now, keepers } = this.core
    const others = keepers.directory.overlapping(charter).filter(known => known.charter.era !== charter.era)
    const hasLivingRival = others.some(({ servedAt, failedAt }) => failedAt === undefined && now - servedAt < ALIVE_MS)
    if (hasLivingRival || this.isContested(charter)) return false
    const best = keepers.directory.covering(charter.low).at(0)
    if (best?.charter.id === charter.id && (best.servedAt > -Infinity || this.checks.get(charter.id))) return true
    this.check(charter, retry)
    return false
  }

  private isAlive({ lead, leader, heardAt }: Seat): boolean {
    return lead !== undefined || (leader !== undefined && this.core.now - heardAt < LEASE_MS)
  }

  private check({ id, low }: Charter, retry: () => void): void {
    const { now, keepers } = this.core
    if (this.checks.has(id) || this.checks.size >= MAX_CHECKS) return
    this.checks.set(id, false)
    keepers.errands.ask(low, { kind: 'fetch', keys: [] }, now + CHECK_MS, () => {
      this.checks.set(id, true)
      keepers.later(1000, () => this.checks.delete(id))
      retry()
    })
  }
}
