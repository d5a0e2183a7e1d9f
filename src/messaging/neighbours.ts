// The peers around this one, as the overlay last showed them.
import type { Neighbour, Vicinity } from '../../overlay/index.js'
import type { Needs } from './needs.js'

/** Sites move every few seconds, and what a stale picture misses is repaired. */
const FRESH_MS = 250
/** After a stall, everyone seems to have gone until the links are back. */
const RECOVERY_MS = 4000

export class Neighbours {
  private current?: Vicinity
  private readAt = 0
  private readJumps = 0
  private changes = 0
  private byIncarnation = new Map<number, Neighbour>()
  private recoversAt = -Infinity

  constructor(private readonly parts: Needs<'overlay'>) {}

  get vicinity(): Vicinity {
    const { now, overlay } = this.parts
    if (this.current && now - this.readAt < FRESH_MS && overlay.jumps === this.readJumps) return this.current
    const vicinity = overlay.vicinity()
    this.readAt = now
    this.readJumps = overlay.jumps
    if (this.current && isSamePicture(this.current, vicinity)) {
      for (const [index, peer] of this.current.others.entries()) peer.roundTripMs = vicinity.others[index].roundTripMs
      return this.current
    }
    this.changes++
    this.byIncarnation = new Map([vicinity.self, ...vicinity.others].map(peer => [peer.incarnation, peer]))
    return (this.current = vicinity)
  }

  /** Rises whenever the picture has changed. */
  get revision(): number {
    return this.vicinity && this.changes
  }

  get self(): Neighbour {
    return this.vicinity.self
  }

  get others(): readonly Neighbour[] {
    return this.vicinity.others
  }

  /** Ids of the peers to which the overlay has links. */
  get linked(): string[] {
    return this.others.flatMap(({ links, peerRecord }) => (links && peerRecord ? peerRecord.id : []))
  }

  /** How many others are known to be there. A peer that has just joined has a link before its vicinity shows anyone. */
  get company(): number {
    return Math.max(this.others.length, Math.min(1, this.parts.overlay.stats.links))
  }

  /** Whether a peer that is missing from the picture can be taken for gone. */
  get isSettled(): boolean {
    return this.parts.overlay.isPlaced && this.parts.now >= this.recoversAt
  }

  stalled(): void {
    this.recoversAt = this.parts.now + RECOVERY_MS
  }

  outdate(): void {
    this.current = undefined
  }

  peer(incarnation: number): Neighbour | undefined {
    return this.vicinity && this.byIncarnation.get(incarnation)
  }

  /** A batch may name any incarnation id. Only a peer record says whose that is. */
  isImpostor(incarnation: number, person: string): boolean {
    return this.peer(incarnation)?.peerRecord?.id.startsWith(person) === false
  }
}

/** Round trips aside, which no plan depends on. */
function isSamePicture(a: Vicinity, b: Vicinity): boolean {
  return (
    a.others.length === b.others.length &&
    isSamePeer(a.self, b.self) &&
    a.others.every((peer, index) => isSamePeer(peer, b.others[index]))
  )
}

function isSamePeer(a: Neighbour, b: Neighbour): boolean {
  return (
    a.x === b.x &&
    a.z === b.z &&
    a.incarnation === b.incarnation &&
    a.peerRecord === b.peerRecord &&
    a.zone === b.zone &&
    a.willingness === b.willingness &&
    a.links?.length === b.links?.length &&
    (a.links?.every(({ incarnation }, index) => incarnation === b.links![index].incarnation) ?? true)
  )
}
