// One topic for each cell that holds objects. This peer joins the nearest of those that overlap its area of interest.
import { Bucket, type Neighbour } from '../../../overlay/index.js'
import { MAX_TOPICS } from '../../model/limits.js'
import { squareTo } from '../../model/maths.js'
import { NEAR } from '../objects/interest.js'
import type { Needs } from './needs.js'

/** Each change is announced to every link and rebuilds a mesh. In a crowd, cells change hands faster than this. */
const JOINS = { burst: 12, perSecond: 0.5 }
/** Cells shift to and fro, and others may not have noticed yet. */
const LINGER_MS = 5000

export function topicOf(cell: number, zone: number): string {
  return zone === 0 ? cell.toString(36) : `${cell.toString(36)}/${(zone >>> 0).toString(36)}`
}

export class Topics {
  /** When each was last wanted. */
  private readonly joined = new Map<string, number>()
  private readonly joins = new Bucket(JOINS)
  private lastWanted: readonly string[] = []

  constructor(private readonly parts: Needs<'host' | 'neighbours' | 'store' | 'interest'>) {}

  get count(): number {
    return this.joined.size
  }

  has(topic: string): boolean {
    return this.joined.has(topic)
  }

  /** `isAtRest`: no tile has changed, nor has its plan. */
  review(isAtRest: boolean): void {
    const { host, now } = this.parts
    const wanted = isAtRest ? this.lastWanted : (this.lastWanted = this.wanted())
    for (const topic of wanted) if (this.joined.has(topic)) this.joined.set(topic, now)
    for (const [topic, wantedAt] of this.joined) {
      if (now - wantedAt < LINGER_MS) continue
      this.joined.delete(topic)
      host.gossip.unsubscribe(topic)
    }
    for (const topic of wanted) {
      if (this.joined.has(topic) || this.joined.size >= MAX_TOPICS || !this.joins.take(now)) continue
      this.joined.set(topic, now)
      host.gossip.subscribe(topic)
    }
  }

  /** Nearest first. */
  private wanted(): string[] {
    const { store, interest, rules, neighbours } = this.parts
    const { self, others } = neighbours.vicinity
    if (others.length === 0) return []
    const squares = new Map<Neighbour, number>()
    for (const tile of store.stocked) {
      const square = squareTo(self, tile)
      if (tile.count <= tile.away.size || square > rules.aoi ** 2 || interest.of(tile).tier !== NEAR) continue
      const [root] = interest.of(tile).ranked
      if (square < (squares.get(root) ?? Infinity)) squares.set(root, square)
    }
    return [...squares].sort(([, a], [, b]) => a - b).map(([{ incarnation }]) => topicOf(incarnation, self.zone))
  }
}
