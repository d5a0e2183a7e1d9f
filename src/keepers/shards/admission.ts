// Whose invitation this peer follows. All its seats share one store, so a set that anyone made up must not get at it.
import type { Core } from '../../world/core.js'
import type { Charter } from '../../wire/configurations.js'
import { overlaps } from '../../wire/ring.js'
import type { Seat } from './replica.js'
import type { Shards } from './shards.js'

const CHECK_MS = 4000
/** A set that has served this recently is taken for alive. */
const ALIVE_MS = 10_000
const MAX_CHECKS = 64

export class Admitting {
  /** Charters whose ranges were asked who holds them, and whether that is over. */
  private readonly checks = new Map<string, boolean>()

  constructor(
    private readonly core: Core,
    private readonly shards: Shards
  ) {}

  /** Whether another set, in which this peer sat first, is alive in the same range. */
  isContested(charter: Charter): boolean {
    if (this.outranksAll(charter)) return false
    for (const seat of this.shards.seats.all) {
      if (seat.charter.id === charter.id) return false
      if (overlaps(seat.charter, charter) && (seat.raft.lead || seat.raft.livelyLeader)) return true
    }
    return false
  }

  /** Undefined for now, if the range must be asked first. */
  admit(charter: Charter, retry: () => void): Seat | undefined {
    const { seats } = this.shards
    if (!this.outranksAll(charter) && !this.isUnrivalled(charter, retry)) return undefined
    const others = seats.all.filter(other => overlaps(other.charter, charter))
    const isSameEra = (other: Seat): boolean => other.charter.era === charter.era
    if (others.some(other => isSameEra(other) && other.charter.number > charter.number)) return undefined
    const seat = seats.admit(charter)
    // Seats share their items, so one that has been passed must not go on to write them.
    const isPassed = (other: Seat): boolean =>
      isSameEra(other) ? other.charter.number < charter.number : charter.reseats === 0
    for (const other of seat ? others.filter(isPassed) : []) seats.retire(other)
    return seat
  }

  /** The founder's line, by proof or as this peer knows from within. Sets that were seated anew must not keep its members from it. */
  private outranksAll({ id, reseats }: Charter): boolean {
    const known = this.shards.directory.get(id)
    return reseats === 0 && known?.isSuperseded === false && (known.isHeir || this.shards.rules.isProven)
  }

  private isUnrivalled(charter: Charter, retry: () => void): boolean {
    const { now } = this.core
    const { directory } = this.shards
    const others = directory.overlapping(charter).filter(known => known.charter.era !== charter.era)
    const hasLivingRival = others.some(({ servedAt, failedAt }) => failedAt === undefined && now - servedAt < ALIVE_MS)
    if (hasLivingRival || this.isContested(charter)) return false
    const best = directory.covering(charter.low).at(0)
    if (best?.charter.id === charter.id && (best.servedAt > -Infinity || this.checks.get(charter.id))) return true
    this.check(charter, retry)
    return false
  }

  private check({ id, low }: Charter, retry: () => void): void {
    const { now, keepers } = this.core
    if (this.checks.has(id) || this.checks.size >= MAX_CHECKS) return
    this.checks.set(id, false)
    this.shards.errands.ask(low, { kind: 'ping' }, { endsAt: now + CHECK_MS }, () => {
      this.checks.set(id, true)
      keepers.later(1000, () => this.checks.delete(id))
      retry()
    })
  }
}
