// One topic for each cell that holds objects. This peer joins the nearest of those that it follows.
import { Bucket, LOOK_REACH, mix, type Neighbour } from '../../../overlay/index.js'
import { MAX_TOPICS } from '../../model/limits.js'
import { squareTo } from '../../model/maths.js'
import { NEAR } from '../objects/interest.js'
import type { Needs } from './needs.js'

/** Changes cost a packet on every link, so they are made together. Until then authors push to this peer. */
const CHANGE_MS = 3000
/** In a crowd, cells change hands faster than this. */
const JOINS = { burst: 12, perSecond: 0.5 }
/** Cells shift to and fro, and others may not have noticed yet. */
const LINGER_MS = 5000
/** A topic that is not wanted costs little, so until then it is left only along with another change, or with all the rest. */
const MAX_LINGER_MS = 20_000

/** Two cells that share a name only share their subscribers. */
export function topicOf(cell: number, zone: number): string {
  return ((cell ^ mix(zone)) & 0xffffff).toString(36)
}

export class Topics {
  /** When each was last wanted. */
  private readonly joined = new Map<string, number>()
  private readonly joins = new Bucket(JOINS)
  private lastWanted: readonly string[] = []
  private changedAt = -Infinity

  constructor(private readonly parts: Needs<'host' | 'neighbours' | 'store' | 'interest'>) {}

  get count(): number {
    return this.joined.size
  }

  /** `isAtRest`: no tile has changed, nor has its plan. */
  review(isAtRest: boolean): void {
    const { host, now } = this.parts
    const wanted = isAtRest ? this.lastWanted : (this.lastWanted = this.wanted())
    for (const topic of wanted) if (this.joined.has(topic)) this.joined.set(topic, now)
    if (now - this.changedAt < CHANGE_MS) return
    const lacking = wanted.filter(topic => !this.joined.has(topic))
    for (const [topic, wantedAt] of this.joined) {
      if (now - wantedAt < (lacking.length > 0 || wanted.length === 0 ? LINGER_MS : MAX_LINGER_MS)) continue
      this.joined.delete(topic)
      this.changedAt = now
      host.gossip.unsubscribe(topic)
    }
    for (const topic of lacking) {
      if (this.joined.size >= MAX_TOPICS || !this.joins.take(now)) break
      this.joined.set(topic, now)
      this.changedAt = now
      host.gossip.subscribe(topic)
    }
  }

  /** Nearest first. */
  private wanted(): string[] {
    const { store, interest, rules, neighbours } = this.parts
    const { self, others } = neighbours.vicinity
    if (others.length === 0) return []
    const inSight = (LOOK_REACH * rules.aoi) ** 2
    const squares = new Map<Neighbour, number>()
    for (const tile of store.stocked) {
      const square = squareTo(self, tile)
      if (tile.count <= tile.away.size || square > inSight || interest.of(tile).tier !== NEAR) continue
      const [root] = interest.of(tile).ranked
      if (square < (squares.get(root) ?? Infinity)) squares.set(root, square)
    }
    return [...squares].sort(([, a], [, b]) => a - b).map(([{ incarnation }]) => topicOf(incarnation, self.zone))
  }
}
