// A message to all in range takes the paths of its sender's poses, so it reaches each receiver about once.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { Bucket } from '../guards/bucket.js'
import { Offended } from '../guards/offended.js'
import { MODEST, SHOUTS, TOLERATED_SHOUTS, weightOf } from '../guards/rates.js'
import { LOOK_REACH } from '../limits.js'
import type { Link } from '../links/link.js'
import type { Known } from '../peers/known.js'
import type { Shout } from '../wire/parcel.js'

/** Paths within one radius are far shorter. */
const MAX_SHOUT_HOPS = 32

export class Shouting {
  private readonly own = new Bucket(SHOUTS)

  constructor(private readonly core: Core) {}

  send(payload: Uint8Array): boolean {
    const { self, post, now } = this.core
    if (!this.own.take(now, weightOf(payload.length))) return false
    return this.spread(
      { kind: 'shout', from: self.incarnation, serial: post.nextSerial(), hops: 0, payload },
      self,
      undefined
    )
  }

  receive(shout: Shout, via: Link): void {
    const { roster, post, avatar, now, tuning, host, self, outbox, shunning } = this.core
    const sender = roster.get(shout.from)
    const weight = weightOf(shout.payload.length)
    if (sender === via.peer && !(via.meters.shouts ??= new Bucket(TOLERATED_SHOUTS)).take(now, weight)) {
      throw new Offended('flood', 'too many shouts')
    }
    if (!sender || !roster.isVisible(sender) || !post.isNew(shout, () => this.isWelcome(sender, via, weight))) return
    const isModest = sender.shouts?.modest.take(now, weight) ?? true
    if (shout.hops < MAX_SHOUT_HOPS && (isModest || !outbox.isCongested)) this.spread(shout, sender, via)
    const { pose, peerRecord, siteX, siteZ } = sender
    const distance = Math.hypot(pose.xAt(now) - avatar.positionAt(now, 0), pose.zAt(now) - avatar.positionAt(now, 2))
    if (distance > tuning.aoi * LOOK_REACH || sender.place.zone !== self.place.zone) return
    if (shunning.refuses(peerRecord)) return
    const { from, payload, hops } = shout
    host.deliver({ scope: 'range', from, peerRecord, origin: [siteX, siteZ], payload, hops })
  }

  /** Anyone can put a name on a shout, so only the link that this peer follows may use up that sender's rate. */
  private isWelcome(sender: Known, via: Link, weight: number): boolean {
    const { now } = this.core
    if (via !== (sender.listedLink ?? sender.speaker)) {
      return (via.meters.strayShouts ??= new Bucket(MODEST)).take(now, weight)
    }
    sender.shouts ??= { all: new Bucket(TOLERATED_SHOUTS), modest: new Bucket(MODEST) }
    return sender.shouts.all.take(now, weight)
  }

  /** False when there were links to take it, and all were full. */
  private spread(shout: Shout, sender: Known, via: Link | undefined): boolean {
    const { post, tuning } = this.core
    const reachSquare = Math.max(tuning.rangeMetres, tuning.aoi * LOOK_REACH + 2 * tuning.strayMetres) ** 2
    const taken = sender.reports
      .filter(({ link }) => link !== via && squareApart(link.peer, sender) <= reachSquare)
      .map(({ link }) => post.queue(link, shout))
    return taken.length === 0 || taken.includes(true)
  }
}
