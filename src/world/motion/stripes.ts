// Each packet names the viewers that its receiver must serve, and each receiver splits those among its links. Packets
// take different ways, so a heavy stream leaves its source about once, and every viewer forwards a share.
import { shortIdOf, type Neighbour, type Reader } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { readList, writeList } from '../../wire/fields.js'
import { MOTION } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { squareTo } from '../objects/interest.js'
import { Tile } from '../objects/tile.js'
import { readPacket } from './packet.js'
import { HEAVY_LAG_MS, LIGHT_LAG_MS } from './track.js'

const IS_HEAVY = 1
/** Its receiver is the tile's root, and works out the viewers. */
const IS_FROM_AFAR = 2

const MAX_VIEWERS = 2000
const MAX_PACKET_BYTES = 4000
const MAX_AGE_MS = 3000
/** How many links a heavy packet goes to: from its source for each so many viewers, and from each viewer. */
const VIEWERS_PER_HEAD = 25
const MAX_HEADS = 2
const FAN_OUT = 5

export class Stripes {
  /** How many viewers each link has been given to serve, so that the next packet takes another way. */
  private readonly loads = new Map<number, number>()

  constructor(private readonly core: Core) {}

  send(audience: Tile | Neighbour[], packet: Uint8Array, isHeavy: boolean): void {
    const flags = isHeavy ? IS_HEAVY : 0
    if (audience instanceof Tile) this.post(audience, [], packet, flags | IS_FROM_AFAR, 0)
    else this.spread(audience, packet, flags, 0, Math.min(MAX_HEADS, Math.ceil(audience.length / VIEWERS_PER_HEAD)))
  }

  readMotion(reader: Reader, sender: Sender): void {
    const { interest, motionReceiver, now } = this.core
    const [flags, ageMs] = [reader.u8(), reader.varint(MAX_AGE_MS) + sender.transitMs]
    const shortIds = new Set(readList(reader, MAX_VIEWERS, () => reader.u24()))
    const packet = reader.sized(MAX_PACKET_BYTES)
    const isLate = ageMs > LIGHT_LAG_MS / 2
    const tile = motionReceiver.hear(
      readPacket(packet, now - ageMs),
      flags & IS_HEAVY || isLate ? HEAVY_LAG_MS : LIGHT_LAG_MS
    )
    if (ageMs > MAX_AGE_MS) return
    const viewers =
      flags & IS_FROM_AFAR && tile
        ? interest.followers(tile)
        : interest.vicinity.others.filter(peer => shortIds.has(shortIdOf(peer.incarnation)))
    this.spread(viewers, packet, flags & IS_HEAVY, ageMs, FAN_OUT)
  }

  /** Old loads fade, or a new link would be given everything. */
  sweep(): void {
    for (const [incarnation, load] of this.loads) {
      if (load < 1) this.loads.delete(incarnation)
      else this.loads.set(incarnation, load * 0.7)
    }
  }

  private spread(
    viewers: readonly Neighbour[],
    packet: Uint8Array,
    flags: number,
    ageMs: number,
    fanOut: number
  ): void {
    if (viewers.length === 0) return
    const loadOf = ({ incarnation }: Neighbour): number => this.loads.get(incarnation) ?? 0
    let heads = viewers.filter(peer => peer.links && !this.core.mail.isBackedUp(peer))
    if (flags & IS_HEAVY) heads = heads.sort((a, b) => loadOf(a) - loadOf(b)).slice(0, fanOut)
    // With no link among them, the overlay routes it to one.
    if (heads.length === 0) heads = [viewers[0]]
    const shares = new Map(heads.map(head => [head, [] as Neighbour[]]))
    for (const viewer of viewers.slice(0, MAX_VIEWERS)) {
      if (shares.has(viewer)) continue
      const linked = heads.filter(head => head.links?.includes(viewer))
      const cost = (head: Neighbour): number => (linked.length > 0 ? shares.get(head)!.length : squareTo(head, viewer))
      shares
        .get((linked.length > 0 ? linked : heads).reduce((best, head) => (cost(head) < cost(best) ? head : best)))!
        .push(viewer)
    }
    for (const [head, share] of shares) {
      if (flags & IS_HEAVY) this.loads.set(head.incarnation, loadOf(head) + 0.2 + Math.min(FAN_OUT, share.length))
      if (!this.core.mail.isBackedUp(head)) this.post(head, share, packet, flags, ageMs)
    }
  }

  private post(
    to: Neighbour | Tile,
    share: readonly Neighbour[],
    packet: Uint8Array,
    flags: number,
    ageMs: number
  ): void {
    this.core.mail.send(to, MOTION, writer => {
      writer.u8(flags)
      writer.varint(ageMs)
      writeList(writer, share, viewer => writer.u24(shortIdOf(viewer.incarnation)))
      writer.sized(packet)
    })
  }
}
