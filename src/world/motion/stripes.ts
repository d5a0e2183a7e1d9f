// Each packet names the viewers that its receiver must serve, and each receiver splits those among its links. Packets
// take different ways, so a heavy stream leaves its source about once, and every viewer forwards a share.
import { shortIdOf, type Neighbour } from '../../../overlay/index.js'
import { MAX_VIEWERS, type Said, type Sender } from '../../messaging/messages.js'
import { squareTo } from '../../model/maths.js'
import { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'
import { readPacket } from './packet.js'
import { HEAVY_LAG_MS, LIGHT_LAG_MS } from './track.js'

const MAX_FORWARDED_MS = 3000
/** How many links a heavy packet goes to: from its source for each so many viewers, and from each viewer. */
const VIEWERS_PER_HEAD = 25
const MAX_HEADS = 2
const FAN_OUT = 5

export class Stripes {
  /** How many viewers each link has been given to serve, so that the next packet takes another way. */
  private readonly loads = new Map<number, number>()

  constructor(private readonly parts: Needs<'neighbours' | 'messenger' | 'motionReceiver' | 'interest'>) {}

  send(audience: Tile | Neighbour[], packet: Uint8Array, isHeavy: boolean): void {
    if (audience instanceof Tile)
      this.parts.messenger.send(audience, { kind: 'motion', isHeavy, ageMs: 0, viewers: [], packet })
    else this.spread(audience, packet, isHeavy, 0, Math.min(MAX_HEADS, Math.ceil(audience.length / VIEWERS_PER_HEAD)))
  }

  onMotion(sender: Sender, { isHeavy, packet, ...said }: Said<'motion'>): void {
    const { interest, motionReceiver, now, neighbours } = this.parts
    const ageMs = said.ageMs + sender.transitMs
    const shortIds = new Set(said.viewers)
    const isLate = ageMs > LIGHT_LAG_MS / 2
    const tile = motionReceiver.hear(readPacket(packet, now - ageMs), isHeavy || isLate ? HEAVY_LAG_MS : LIGHT_LAG_MS)
    if (ageMs > MAX_FORWARDED_MS) return
    // A tile's root works out the viewers for a source that is far away.
    const viewers =
      sender.isFromAfar && tile
        ? interest.followers(tile)
        : neighbours.others.filter(peer => shortIds.has(shortIdOf(peer.incarnation)))
    this.spread(viewers, packet, isHeavy, ageMs, FAN_OUT)
  }

  /** Old loads fade, or a new link would be given everything. */
  sweep(): void {
    for (const [incarnation, load] of this.loads) {
      if (load < 1) this.loads.delete(incarnation)
      else this.loads.set(incarnation, load * 0.7)
    }
  }

  private spread(viewers: Neighbour[], packet: Uint8Array, isHeavy: boolean, ageMs: number, fanOut: number): void {
    const { messenger } = this.parts
    if (viewers.length === 0) return
    const loadOf = ({ incarnation }: Neighbour): number => this.loads.get(incarnation) ?? 0
    let heads = viewers.filter(peer => peer.links && !messenger.isBackedUp(peer))
    if (isHeavy) heads = heads.sort((a, b) => loadOf(a) - loadOf(b)).slice(0, fanOut)
    // With no link among them, the overlay routes it to one.
    if (heads.length === 0) heads = [viewers[0]]
    const shares = new Map(heads.map(head => [head, [] as Neighbour[]]))
    for (const viewer of viewers.slice(0, MAX_VIEWERS)) {
      if (shares.has(viewer)) continue
      const linked = heads.filter(head => head.links?.includes(viewer))
      const cost = (head: Neighbour): number => (linked.length > 0 ? shares.get(head)!.length : squareTo(head, viewer))
      const best = (linked.length > 0 ? linked : heads).reduce((best, head) => (cost(head) < cost(best) ? head : best))
      shares.get(best)!.push(viewer)
    }
    for (const [head, share] of shares) {
      if (isHeavy) this.loads.set(head.incarnation, loadOf(head) + 0.2 + Math.min(FAN_OUT, share.length))
      const shortIds = share.map(({ incarnation }) => shortIdOf(incarnation))
      if (!messenger.isBackedUp(head))
        messenger.send(head, { kind: 'motion', isHeavy, ageMs, viewers: shortIds, packet })
    }
  }
}
