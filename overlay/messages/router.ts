// Greedy geographic routing over links. Each hop is acknowledged, so a message goes round a peer that has just crashed.
import type { Core } from '../core.js'
import { squareApart, type Sited } from '../geometry/site.js'
import { Bucket } from '../guards/token-bucket.js'
import { MODEST, ROUTED_MESSAGES, ROUTED_REFERRALS, weightOf } from '../guards/rates.js'
import type { ActiveLink, Link } from '../links/link.js'
import { NONE, without } from '../lists.js'
import { shortIdOf, type KnownPeer } from '../peers/known.js'
import { Malformed } from '../wire/bytes.js'
import {
  checkPeerRecord,
  MAX_HOPS,
  payloadBytesOf,
  SHORT_HOPS,
  sizeOf,
  type Referral,
  type RoutedMessage,
  type UncheckedRouted
} from '../wire/messages.js'

/** Beyond a round trip: the acknowledgement waits for a tick, and links jitter. */
const ACK_TIMEOUT_MS = 200
/** An overloaded peer finds every link late, and resends would keep it so: the timeout scales with its lag. */
const LAG_MARGIN = 4
const LAG_GAIN = 1 / 4
const MAX_LAG_MS = 1000
const MAX_DETOURS = 2
/** Beyond this, the oldest routed messages can no longer be sent another way. */
const MAX_UNACKNOWLEDGED_BYTES = 256 * 1024

export interface RouteOptions {
  /** Forces the first hop. */
  through?: Link
  /** Hops to count as already made. */
  hops?: number
  isShort?: boolean
}

export class Router {
  private isWaiting = false
  /** How long recent acknowledgements took beyond their link's round trip. */
  private lagMs = 0

  constructor(private readonly core: Core) {}

  send(target: Sited, to: number | undefined, content: Uint8Array | Referral, route: RouteOptions = {}): boolean {
    const { through, hops = 0, isShort = false } = route
    const { self, messenger } = this.core
    const message: RoutedMessage = {
      kind: 'routed',
      from: self.incarnation,
      serial: messenger.nextSerial(),
      hops,
      isShort,
      originX: self.siteX,
      originZ: self.siteZ,
      to,
      targetX: target.siteX,
      targetZ: target.siteZ,
      content
    }
    messenger.isNew(message)
    return through ? messenger.queue(through, message) : this.forward(message, undefined)
  }

  /** A link may only be passing a flood on, so what is beyond its rates is dropped without blame. */
  receive(message: UncheckedRouted, via: Link): void {
    const { now, messenger, host, outbox, self } = this.core
    const { content } = message
    const { limits } = via
    const weight = weightOf(payloadBytesOf(message))
    const isWelcome = (): boolean => {
      if (!(content instanceof Uint8Array)) return (limits.routedReferrals ??= new Bucket(ROUTED_REFERRALS)).take(now)
      const isModest = (limits.modestRouted ??= new Bucket(MODEST)).take(now, weight)
      if (!isModest && outbox.isCongested && message.to !== self.incarnation) return false
      return (limits.routed ??= new Bucket(ROUTED_MESSAGES)).take(now, weight)
    }
    if (message.hops > (message.isShort ? SHORT_HOPS : MAX_HOPS) || !messenger.isNew(message, isWelcome)) return
    const checked =
      content instanceof Uint8Array ? content : { ...content, peerRecord: checkPeerRecord(content.peerRecord, host) }
    this.forward({ ...message, content: checked }, via)
  }

  sent(link: Link, message: RoutedMessage): void {
    this.isWaiting = true
    link.unacknowledged ??= []
    link.unacknowledged.push({ message, sentAt: this.core.now, isRerouted: false })
    link.unacknowledgedBytes += sizeOf(message)
    while (link.unacknowledgedBytes > MAX_UNACKNOWLEDGED_BYTES) release(link, 1)
  }

  /** `total` counts all that the link has received, modulo 2^16. */
  acknowledged(link: Link, total: number): void {
    const count = ((total - link.routedAcknowledged) << 16) >> 16
    const waiting = link.unacknowledged ?? NONE
    if (count > waiting.length) throw new Malformed('an acknowledgement of nothing')
    if (count <= 0) return
    const lagMs = this.core.now - waiting[0].sentAt - link.clock.roundTripMs
    this.lagMs += Math.round(LAG_GAIN * (Math.min(lagMs, MAX_LAG_MS) - this.lagMs))
    release(link, count)
  }

  linkClosed(link: Link): void {
    for (const { message, isRerouted } of link.unacknowledged ?? NONE) if (!isRerouted) this.forward(message, undefined)
    for (const message of link.queue ?? NONE) if (message.kind === 'routed') this.forward(message, undefined)
  }

  tick(): void {
    if (!this.isWaiting) return
    this.isWaiting = false
    for (const link of this.core.links.active) {
      this.isWaiting ||= link.unacknowledged !== undefined
      if (!this.isLate(link)) continue
      for (const waiting of link.unacknowledged!) {
        const { message } = waiting
        if (waiting.isRerouted || message.detours === MAX_DETOURS) continue
        // A referral does no harm if it ends early. A payload waits for another route, or for the link to end.
        const mayEndHere = !(message.content instanceof Uint8Array)
        // Nor is it worth a second copy where bytes are short.
        if (mayEndHere && this.core.budget.isLimited) continue
        if (mayEndHere || this.nextHop(message, link, true)) {
          waiting.isRerouted = true
          message.detours = (message.detours ?? 0) + 1
          this.forward(message, link)
        }
      }
    }
  }

  private isLate({ unacknowledged, clock }: Link): boolean {
    const timeoutMs = clock.roundTripMs + Math.max(ACK_TIMEOUT_MS, LAG_MARGIN * this.lagMs)
    return unacknowledged !== undefined && this.core.now - unacknowledged[0].sentAt > timeoutMs
  }

  private forward(message: RoutedMessage, via: Link | undefined): boolean {
    const { self, messenger } = this.core
    if (message.to === self.incarnation) return this.arrive(message)
    const isReferral = !(message.content instanceof Uint8Array)
    const next = this.nextHop(message, via, true) ?? (isReferral ? undefined : this.nextHop(message, via, false))
    if (next) return messenger.queue(next, message)
    return message.to === undefined && this.arrive(message)
  }

  private nextHop(message: RoutedMessage, via: Link | undefined, avoidsLate: boolean): Link | undefined {
    const { self, peerTable, links } = this.core
    const usable = links.active.filter(link => link !== via && !link.isSuspect && !(avoidsLate && this.isLate(link)))
    const addressee = message.to === undefined ? undefined : peerTable.get(message.to)
    const direct = message.to === undefined ? undefined : linkToward(message.to, addressee, usable)
    if (direct) return direct

    const target = addressee?.isCurrent ? addressee : { siteX: message.targetX, siteZ: message.targetZ }
    // A joiner's referral must not be delivered to the joiner itself.
    const seeker =
      message.to === undefined && !(message.content instanceof Uint8Array)
        ? message.content.peerRecord.incarnation
        : undefined
    let bestSquare = self.incarnation === seeker || !self.place.isPlaced ? Infinity : squareApart(self, target)
    const isBest = (known: KnownPeer): boolean => {
      if (!known.place.isPlaced || known.incarnation === seeker || !(squareApart(known, target) < bestSquare))
        return false
      bestSquare = squareApart(known, target)
      return true
    }
    let best: Link | undefined
    for (const link of usable) if (isBest(link.peer)) best = link
    if (best) return best
    // No link is nearer, but an enclosing neighbour that cannot be dialled may be.
    for (const known of this.core.reportTable.enclosing) {
      const route = known.link ? undefined : linkToward(known.incarnation, known, usable)
      if (!route || !isBest(known)) continue
      best = route
    }
    return best
  }

  private arrive(message: RoutedMessage): true {
    const { peerTable, host, self, quarantine } = this.core
    const { content, from, hops, to } = message
    if (content instanceof Uint8Array) {
      const peerRecord =
        from === self.incarnation
          ? self.peerRecord
          : (peerTable.get(from)?.peerRecord ?? peerTable.cache.peerRecordOf(from))
      if (from !== self.incarnation && quarantine.refuses(peerRecord)) return true
      host.deliver({
        scope: to === undefined ? 'point' : 'peer',
        from,
        peerRecord,
        origin: [message.originX, message.originZ],
        payload: content,
        hops
      })
    } else {
      peerTable.follow(content)
      if (!content.place.isPlaced && content.peerRecord.incarnation === from)
        host.joinRouted?.(content.peerRecord, hops)
    }
    return true
  }
}

function release(link: Link, count: number): void {
  const waiting = link.unacknowledged!
  for (const { message } of waiting.slice(0, count)) link.unacknowledgedBytes -= sizeOf(message)
  link.unacknowledged = without(waiting, count)
  link.routedAcknowledged = (link.routedAcknowledged + count) & 0xffff
}

/** The peer's own link, else one that is linked to it, else one that reports it. */
function linkToward(
  incarnation: number,
  known: KnownPeer | undefined,
  usable: readonly ActiveLink[]
): Link | undefined {
  return (
    usable.find(link => link.peer === known) ??
    usable.find(link => link.neighbourShortIds.includes(shortIdOf(incarnation))) ??
    usable.find(link => known?.isCurrent && known.sources.includes(link))
  )
}
