// Whether a peer that something depends on is still there, even if it is out of sight.
import type { Address } from '../../messaging/messages.js'
import { LAZY_MS } from '../../messaging/messenger.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'

/** A lease is renewed this often, and one renewal outlasts the wait for the next. */
export const RENEW_MS = 2500
const HEARD_MS = 4000
const PROBE_EVERY_MS = 900
/** An absence is continuous only if it was looked at this often. */
const WATCH_MS = 1600
const MAX_HEARD = 4096

export class FailureDetector {
  private readonly heardOf = new Map<number, { address: Address; at: number }>()
  private readonly absences = new Map<number, { since: number; checkedAt: number; probedAt: number }>()

  constructor(private readonly parts: Needs<'neighbours' | 'messenger'>) {}

  addressOf(incarnation: number): Address | undefined {
    const { neighbours, now } = this.parts
    const heard = this.heardOf.get(incarnation)
    return neighbours.peer(incarnation) ?? (heard && now - heard.at < HEARD_MS ? heard.address : undefined)
  }

  /** For how long this peer has been missing it; 0 if it is there. Given a place, it is also sought there. */
  absenceMs(incarnation: number, near?: Tile): number {
    const { now, neighbours, messenger } = this.parts
    if (this.addressOf(incarnation) || !neighbours.isSettled) {
      this.absences.delete(incarnation)
      return 0
    }
    let absence = this.absences.get(incarnation)
    if (!absence || now - absence.checkedAt > WATCH_MS)
      this.absences.set(incarnation, (absence = { since: now, checkedAt: now, probedAt: -Infinity }))
    absence.checkedAt = now
    if (near && now - absence.probedAt >= PROBE_EVERY_MS) {
      absence.probedAt = now
      messenger.send({ incarnation, x: near.x, z: near.z }, { kind: 'probe' })
    }
    return Math.max(1, now - absence.since)
  }

  answer(to: Address | Tile): void {
    this.parts.messenger.send(to, { kind: 'here' }, LAZY_MS)
  }

  heard({ incarnation, x, z }: Address): void {
    if (this.heardOf.has(incarnation) || this.heardOf.size < MAX_HEARD)
      this.heardOf.set(incarnation, { address: { incarnation, x, z }, at: this.parts.now })
  }

  sweep(): void {
    const { now } = this.parts
    for (const [incarnation, { at }] of this.heardOf) if (now - at > HEARD_MS) this.heardOf.delete(incarnation)
    for (const [incarnation, { checkedAt }] of this.absences)
      if (now - checkedAt > WATCH_MS) this.absences.delete(incarnation)
  }
}
