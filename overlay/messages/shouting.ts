// A message to all in range takes the paths of its sender's poses, so it reaches each receiver about once.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { LOOK_REACH } from '../limits.js'
import type { Link } from '../links/link.js'
import type { Known } from '../peers/known.js'
import type { Shout } from '../wire/parcel.js'

/** Paths within one radius are far shorter. */
const MAX_SHOUT_HOPS = 32

export class Shouting {
  constructor(private readonly core: Core) {}

  send(payload: Uint8Array): boolean {
    const { self, post } = this.core
    return this.spread({ kind: 'shout', from: self.tag, serial: post.nextSerial(), hops: 0, payload }, self, undefined)
  }

  receive(shout: Shout, via: Link): void {
    const { roster, post, avatar, now, tuning, host, self } = this.core
    const sender = roster.get(shout.from)
    if (!sender || !roster.isVisible(sender) || !post.isNew(shout)) return
    if (shout.hops < MAX_SHOUT_HOPS) this.spread(shout, sender, via)
    const { pose, card, siteX, siteZ } = sender
    const distance = Math.hypot(pose.xAt(now) - avatar.positionAt(now, 0), pose.zAt(now) - avatar.positionAt(now, 2))
    if (distance > tuning.aoi * LOOK_REACH || sender.place.zone !== self.place.zone) return
    if (this.core.shunning.refuses(card)) return
    const { from, payload, hops } = shout
    host.deliver({ scope: 'range', from, card, origin: [siteX, siteZ], payload, hops })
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
