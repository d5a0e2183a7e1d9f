// An area broadcast follows the same tree as its sender's poses, so it reaches each peer in range about once.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { Bucket } from '../guards/token-bucket.js'
import { OffenceError } from '../guards/offence-error.js'
import { MODEST, BROADCASTS, TOLERATED_BROADCASTS, weightOf } from '../guards/rates.js'
import { LOOK_REACH } from '../limits.js'
import type { Link } from '../links/link.js'
import type { KnownPeer } from '../peers/known.js'
import type { Broadcast } from '../wire/messages.js'

/** Paths within one radius are far shorter. */
const MAX_BROADCAST_HOPS = 32

export class Broadcaster {
  private readonly own = new Bucket(BROADCASTS)

  constructor(private readonly core: Core) {}

  send(payload: Uint8Array): boolean {
    const { self, messenger, now } = this.core
    if (!this.own.take(now, weightOf(payload.length))) return false
    return this.spread(
      { kind: 'broadcast', from: self.incarnation, serial: messenger.nextSerial(), hops: 0, payload },
      self,
      undefined
    )
  }

  receive(broadcast: Broadcast, via: Link): void {
    const { peerTable, messenger, avatar, now, tuning, host, self, outbox, quarantine } = this.core
    const sender = peerTable.get(broadcast.from)
    const weight = weightOf(broadcast.payload.length)
    if (sender === via.peer && !(via.limits.broadcasts ??= new Bucket(TOLERATED_BROADCASTS)).take(now, weight)) {
      throw new OffenceError('flood', 'too many broadcasts')
    }
    if (
      !sender ||
      !peerTable.isVisible(sender) ||
      !messenger.isNew(broadcast, () => this.isWelcome(sender, via, weight))
    )
      return
    const isModest = sender.broadcasts?.modest.take(now, weight) ?? true
    if (broadcast.hops < MAX_BROADCAST_HOPS && (isModest || !outbox.isCongested)) this.spread(broadcast, sender, via)
    const { pose, peerRecord, siteX, siteZ } = sender
    const distance = Math.hypot(pose.xAt(now) - avatar.positionAt(now, 0), pose.zAt(now) - avatar.positionAt(now, 2))
    if (distance > tuning.aoi * LOOK_REACH || sender.place.zone !== self.place.zone) return
    if (quarantine.refuses(peerRecord)) return
    const { from, payload, hops } = broadcast
    host.deliver({ scope: 'range', from, peerRecord, origin: [siteX, siteZ], payload, hops })
  }

  /** The sender's name can be forged, so only its own link or its primary source may use up its rate. */
  private isWelcome(sender: KnownPeer, via: Link, weight: number): boolean {
    const { now } = this.core
    if (via !== (sender.listedLink ?? sender.primary)) {
      return (via.limits.strayBroadcasts ??= new Bucket(MODEST)).take(now, weight)
    }
    sender.broadcasts ??= { all: new Bucket(TOLERATED_BROADCASTS), modest: new Bucket(MODEST) }
    return sender.broadcasts.all.take(now, weight)
  }

  /** False when there were links to take it, and all were full. */
  private spread(broadcast: Broadcast, sender: KnownPeer, via: Link | undefined): boolean {
    const { messenger, tuning } = this.core
    const reachSquare = Math.max(tuning.rangeMetres, tuning.aoi * LOOK_REACH + 2 * tuning.strayMetres) ** 2
    const taken = sender.reports
      .filter(({ link }) => link !== via && squareApart(link.peer, sender) <= reachSquare)
      .map(({ link }) => messenger.queue(link, broadcast))
    return taken.length === 0 || taken.includes(true)
  }
}
