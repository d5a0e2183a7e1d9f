// Whether a peer that something depends on is still there, even if it is out of sight.
import type { Core } from '../wiring.js'
import { HERE, PROBE } from '../../messaging/codes.js'
import { LAZY_MS, type Address } from '../../messaging/router.js'
import type { Tile } from '../objects/tile.js'

/** A far owner reports this often, and one report outlasts the wait for the next. */
export const TEND_MS = 2500
const HEARD_MS = 4000
const PROBE_EVERY_MS = 900
/** After a stall or a jump, everyone seems to have gone until the links are back. */
const RECOVERY_MS = 4000
/** An absence is continuous only if it was looked at this often. */
const WATCH_MS = 1600
const MAX_HEARD = 4096

export class FailureDetector {
  private readonly heardOf = new Map<number, { address: Address; at: number }>()
  private readonly absences = new Map<number, { since: number; checkedAt: number; probedAt: number }>()
  private recoversAt = -Infinity

  constructor(private readonly core: Core) {}

  /** Whether this peer's picture of who is there can be trusted. */
  get isSettled(): boolean {
    return this.core.overlay.isPlaced && this.core.now >= this.recoversAt
  }

  /** How many others are known to be there. A peer that has just joined has a link before its vicinity shows anyone. */
  get company(): number {
    const { interest, overlay } = this.core
    return Math.max(interest.vicinity.others.length, Math.min(1, overlay.stats.links))
  }

  stalled(): void {
    this.recoversAt = this.core.now + RECOVERY_MS
  }

  addressOf(incarnation: number): Address | undefined {
    const heard = this.heardOf.get(incarnation)
    return (
      this.core.interest.peer(incarnation) ?? (heard && this.core.now - heard.at < HEARD_MS ? heard.address : undefined)
    )
  }

  /** For how long this peer has been missing it; 0 if it is there. Given a place, it is also sought there. */
  absenceMs(incarnation: number, near?: Tile): number {
    const { now, mail } = this.core
    if (this.addressOf(incarnation) || !this.isSettled) {
      this.absences.delete(incarnation)
      return 0
    }
    let absence = this.absences.get(incarnation)
    if (!absence || now - absence.checkedAt > WATCH_MS)
      this.absences.set(incarnation, (absence = { since: now, checkedAt: now, probedAt: -Infinity }))
    absence.checkedAt = now
    if (near && now - absence.probedAt >= PROBE_EVERY_MS) {
      absence.probedAt = now
      mail.send({ incarnation, x: near.x, z: near.z }, PROBE, () => {})
    }
    return Math.max(1, now - absence.since)
  }

  answer(to: Address | Tile): void {
    this.core.mail.send(to, HERE, () => {}, LAZY_MS)
  }

  heard({ incarnation, x, z }: Address): void {
    if (this.heardOf.has(incarnation) || this.heardOf.size < MAX_HEARD)
      this.heardOf.set(incarnation, { address: { incarnation, x, z }, at: this.core.now })
  }

  sweep(): void {
    const { now } = this.core
    for (const [incarnation, { at }] of this.heardOf) if (now - at > HEARD_MS) this.heardOf.delete(incarnation)
    for (const [incarnation, { checkedAt }] of this.absences)
      if (now - checkedAt > WATCH_MS) this.absences.delete(incarnation)
  }
}
