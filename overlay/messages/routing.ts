// Greedy routing over existing links. Each hop is acknowledged, so a parcel goes round a peer that has just crashed.
import type { Core } from '../core.js'
import { squareApart, type Sited } from '../geometry/site.js'
import { Bucket } from '../guards/bucket.js'
import { MODEST, PARCELS, ROUTED_LEADS, weightOf } from '../guards/rates.js'
import type { ActiveLink, Link } from '../links/link.js'
import { shortIdOf, type Known } from '../peers/known.js'
import { Malformed } from '../wire/bytes.js'
import {
  checkPeerRecord,
  MAX_HOPS,
  payloadBytesOf,
  SHORT_HOPS,
  sizeOf,
  type Lead,
  type Parcel,
  type UncheckedParcel
} from '../wire/parcel.js'

/** Beyond a round trip: the acknowledgement waits for a tick, and links jitter. */
const ACK_PATIENCE_MS = 200
/** An overloaded peer finds every link late, and copies would keep it so. So it waits some times its usual wait. */
const LAG_MARGIN = 4
const LAG_GAIN = 1 / 4
const MAX_LAG_MS = 1000
const MAX_DETOURS = 2
/** Beyond this, the oldest parcels can no longer be sent another way. */
const MAX_UNACKNOWLEDGED_BYTES = 256 * 1024

export interface Way {
  /** Forces the first hop. */
  through?: Link
  /** Hops that came before the parcel's own. */
  hops?: number
  isShort?: boolean
}

export class Routing {
  private isWaiting = false
  /** How long recent acknowledgements took beyond their link's round trip. */
  private lagMs = 0

  constructor(private readonly core: Core) {}

  send(target: Sited, to: number | undefined, content: Uint8Array | Lead, way: Way = {}): boolean {
    const { through, hops = 0, isShort = false } = way
    const { self, post } = this.core
    const parcel: Parcel = {
      kind: 'parcel',
      from: self.incarnation,
      serial: post.nextSerial(),
      hops,
      isShort,
      originX: self.siteX,
      originZ: self.siteZ,
      to,
      targetX: target.siteX,
      targetZ: target.siteZ,
      content
    }
    post.isNew(parcel)
    return through ? post.queue(through, parcel) : this.forward(parcel, undefined)
  }

  /** A link may only be passing a flood on, so what is beyond its rates is dropped without blame. */
  receive(parcel: UncheckedParcel, via: Link): void {
    const { now, post, host, outbox, self } = this.core
    const { content } = parcel
    const { meters } = via
    const weight = weightOf(payloadBytesOf(parcel))
    const isWelcome = (): boolean => {
      if (!(content instanceof Uint8Array)) return (meters.routedLeads ??= new Bucket(ROUTED_LEADS)).take(now)
      const isModest = (meters.modestParcels ??= new Bucket(MODEST)).take(now, weight)
      if (!isModest && outbox.isCongested && parcel.to !== self.incarnation) return false
      return (meters.parcels ??= new Bucket(PARCELS)).take(now, weight)
    }
    if (parcel.hops > (parcel.isShort ? SHORT_HOPS : MAX_HOPS) || !post.isNew(parcel, isWelcome)) return
    const checked =
      content instanceof Uint8Array ? content : { ...content, peerRecord: checkPeerRecord(content.peerRecord, host) }
    this.forward({ ...parcel, content: checked }, via)
  }

  sent(link: Link, parcel: Parcel): void {
    this.isWaiting = true
    link.unacknowledged.push({ parcel, sentAt: this.core.now, isRerouted: false })
    link.unacknowledgedBytes += sizeOf(parcel)
    while (link.unacknowledgedBytes > MAX_UNACKNOWLEDGED_BYTES) release(link, 1)
  }

  /** `total` counts all that the link has received, modulo 2^16. */
  acknowledged(link: Link, total: number): void {
    const count = ((total - link.parcelsAcknowledged) << 16) >> 16
    if (count > link.unacknowledged.length) throw new Malformed('an acknowledgement of nothing')
    if (count <= 0) return
    const lagMs = this.core.now - link.unacknowledged[0].sentAt - link.clock.roundTripMs
    this.lagMs += Math.round(LAG_GAIN * (Math.min(lagMs, MAX_LAG_MS) - this.lagMs))
    release(link, count)
  }

  linkClosed(link: Link): void {
    for (const { parcel, isRerouted } of link.unacknowledged) if (!isRerouted) this.forward(parcel, undefined)
    for (const mail of link.mail) if (mail.kind === 'parcel') this.forward(mail, undefined)
  }

  tick(): void {
    if (!this.isWaiting) return
    this.isWaiting = false
    for (const link of this.core.links.active) {
      this.isWaiting ||= link.unacknowledged.length > 0
      if (!this.isLate(link)) continue
      for (const waiting of link.unacknowledged) {
        const { parcel } = waiting
        if (waiting.isRerouted || parcel.detours === MAX_DETOURS) continue
        // A lead does no harm if it ends early. An application's parcel waits for another way, or for the link to end.
        const mayEndHere = !(parcel.content instanceof Uint8Array)
        if (mayEndHere || this.nextHop(parcel, link, true)) {
          waiting.isRerouted = true
          parcel.detours = (parcel.detours ?? 0) + 1
          this.forward(parcel, link)
        }
      }
    }
  }

  private isLate({ unacknowledged, clock }: Link): boolean {
    const patienceMs = clock.roundTripMs + Math.max(ACK_PATIENCE_MS, LAG_MARGIN * this.lagMs)
    return unacknowledged.length > 0 && this.core.now - unacknowledged[0].sentAt > patienceMs
  }

  private forward(parcel: Parcel, via: Link | undefined): boolean {
    const { self, post } = this.core
    if (parcel.to === self.incarnation) return this.arrive(parcel)
    const isLead = !(parcel.content instanceof Uint8Array)
    const next = this.nextHop(parcel, via, true) ?? (isLead ? undefined : this.nextHop(parcel, via, false))
    if (next) return post.queue(next, parcel)
    return parcel.to === undefined && this.arrive(parcel)
  }

  private nextHop(parcel: Parcel, via: Link | undefined, avoidsLate: boolean): Link | undefined {
    const { self, roster, links } = this.core
    const usable = links.active.filter(link => link !== via && !link.isSuspect && !(avoidsLate && this.isLate(link)))
    const addressee = parcel.to === undefined ? undefined : roster.get(parcel.to)
    const direct = parcel.to === undefined ? undefined : wayTo(parcel.to, addressee, usable)
    if (direct) return direct

    const target = addressee?.isCurrent ? addressee : { siteX: parcel.targetX, siteZ: parcel.targetZ }
    // A peer that looks for its own place is not an answer to its own question.
    const seeker =
      parcel.to === undefined && !(parcel.content instanceof Uint8Array)
        ? parcel.content.peerRecord.incarnation
        : undefined
    let bestSquare = self.incarnation === seeker || !self.place.isPlaced ? Infinity : squareApart(self, target)
    const isBest = (known: Known): boolean => {
      if (!known.place.isPlaced || known.incarnation === seeker || !(squareApart(known, target) < bestSquare))
        return false
      bestSquare = squareApart(known, target)
      return true
    }
    let best: Link | undefined
    for (const link of usable) if (isBest(link.peer)) best = link
    if (best) return best
    // No link is nearer, but a cell's neighbour that cannot be dialled may be.
    for (const known of this.core.duties.ring) {
      const way = known.link ? undefined : wayTo(known.incarnation, known, usable)
      if (!way || !isBest(known)) continue
      best = way
    }
    return best
  }

  private arrive(parcel: Parcel): true {
    const { roster, host, self, shunning } = this.core
    const { content, from, hops, to } = parcel
    if (content instanceof Uint8Array) {
      const peerRecord =
        from === self.incarnation
          ? self.peerRecord
          : (roster.get(from)?.peerRecord ?? roster.acquaintances.peerRecordOf(from))
      if (from !== self.incarnation && shunning.refuses(peerRecord)) return true
      host.deliver({
        scope: to === undefined ? 'point' : 'peer',
        from,
        peerRecord,
        origin: [parcel.originX, parcel.originZ],
        payload: content,
        hops
      })
    } else {
      roster.follow(content)
      if (!content.place.isPlaced && content.peerRecord.incarnation === from)
        host.joinRouted?.(content.peerRecord, hops)
    }
    return true
  }
}

function release(link: Link, count: number): void {
  for (const { parcel } of link.unacknowledged.splice(0, count)) link.unacknowledgedBytes -= sizeOf(parcel)
  link.parcelsAcknowledged = (link.parcelsAcknowledged + count) & 0xffff
}

/** The peer's own link, else one that is linked to it, else one that tells of it. */
function wayTo(incarnation: number, known: Known | undefined, usable: readonly ActiveLink[]): Link | undefined {
  return (
    usable.find(link => link.peer === known) ??
    usable.find(link => link.neighbourShortIds.includes(shortIdOf(incarnation))) ??
    usable.find(link => known?.isCurrent && known.sources.includes(link))
  )
}
