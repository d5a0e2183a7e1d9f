// Peer records are fetched, not pushed: only the receiver knows which it has, and many in range are never seen.
import type { Core } from '../core.js'
import type { KnownPeer } from './known.js'
import { patienceOfPeerRecord } from '../reports/patience.js'
import { NEVER } from '../tuning.js'
import { ASK_PEER_RECORD } from '../wire/codes.js'
import type { Link } from '../links/link.js'

/** After this long, the next source that reports the peer is asked. */
const FIRST_TIMEOUT_MS = 1000
const LAST_TIMEOUT_MS = 3000

/** Asks for a peer record that is missing or old, if its peer may soon be seen or dialled, or another is waiting for it. */
export function considerPeerRecord(core: Core, known: KnownPeer, source?: Link): void {
  if (known.isPeerRecordCurrent || !known.hasPlace) return
  const isWanted = isNearlyInView(core, known) || known.isEnclosing || known.isPeerRecordOwed
  if (isWanted || known.link) askForPeerRecord(core, known, source)
}

export function isNearlyInView({ now, avatar, tuning }: Core, { pose }: KnownPeer): boolean {
  const square = (pose.xAt(now) - avatar.positionAt(now, 0)) ** 2 + (pose.zAt(now) - avatar.positionAt(now, 2)) ** 2
  return square <= tuning.peerRecordMetres ** 2
}

export function askForPeerRecord(core: Core, known: KnownPeer, primary?: Link): void {
  const { now, self, outbox, join, links } = core
  const asked = known.peerRecordAskedOf
  if (asked && now < known.peerRecordDueAt) return
  // A newcomer's few links are all that it has, so it cannot wait for a heartbeat to learn that one has crashed.
  if (asked && !join.hasSettled && now - asked.heardAt > FIRST_TIMEOUT_MS + asked.clock.roundTripMs)
    links.suspect(asked)
  const source = known.link ?? primary ?? known.sources.findLast(link => link.isTrusted) ?? known.sources.at(-1)
  if (!source || source.isBackedUp) return
  const patienceMs = known.isEnclosing || known.isPeerRecordOwed ? 0 : patienceOfPeerRecord(core, self, known, source)
  if (known.lackedSince === NEVER) known.lackedSince = now
  // The answer may be in a queue, which a second copy would lengthen.
  const timeoutMs = Math.min(LAST_TIMEOUT_MS, FIRST_TIMEOUT_MS + now - known.lackedSince)
  known.peerRecordDueAt = now + 2 * patienceMs + source.clock.roundTripMs + timeoutMs
  known.peerRecordAskedOf = source
  source.notify(ASK_PEER_RECORD, source.bindings.indexOf(known))
  outbox.flushWithin(source, patienceMs)
}

/** A source that has stopped will not answer, so another is asked at once. */
export function sourceStopped(core: Core, known: KnownPeer, source: Link): void {
  if (known.peerRecordAskedOf !== source) return
  known.peerRecordAskedOf = undefined
  considerPeerRecord(core, known)
}
