// An avatar in another zone is not seen, so its heartbeats are enough, unless the receiver relays it to one who sees it.
import type { Core } from '../core.js'
import type { ActiveLink } from '../links/link.js'
import type { KnownPeer } from '../peers/known.js'
import { RELAYING } from '../wire/codes.js'
import type { Report } from './report.js'

const ASK_EVERY_MS = 3000
/** Outlasts one late renewal. */
const LEASE_MS = 5000

export function isMuted({ subject, link, relayedUntil }: Report, now: number): boolean {
  return subject.place.zone !== link.peer.place.zone && now >= relayedUntil
}

/** For a peer in another zone than this one. */
export function askToRelay({ now, outbox }: Core, known: KnownPeer): void {
  if (now - known.relayAskedAt < ASK_EVERY_MS || known.reports.every(report => isMuted(report, now))) return
  known.relayAskedAt = now
  for (const link of known.sources) {
    if (link.isBackedUp) continue
    link.notify(RELAYING, link.bindings.indexOf(known))
    outbox.flushWithin(link, 1)
  }
}

export function relayAsked({ now }: Core, link: ActiveLink, reference: number): void {
  const report = link.reportUnder(reference)
  if (!report) return
  report.relayedUntil = now + LEASE_MS
  report.touch()
}
