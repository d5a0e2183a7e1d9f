// Compares what a sample of peers sees with where everyone truly is.
import type { Vector3 } from '../../overlay/index.js'
import { someOf, streamFor, type Random } from '../kernel/random.js'
import type { Settings } from '../kernel/settings.js'
import { Grid } from './grid.js'
import { Histogram, ratio, type Spread } from './histogram.js'

/** Drawn afresh for each sample, so that the cost does not grow with the world. */
const WATCHERS = 200
/** A peer that has just started or thawed need not see or be seen. */
const ARRIVAL_GRACE_MS = 3000
/** A peer that has gone or frozen may still be listed. */
const DEPARTURE_GRACE_MS = 6000
/** Listed beyond this many radii, and a second at full speed, a peer is a ghost. */
const GHOST_RADII = 1.5

export interface Accuracy {
  /** `pairs` counts the sampled pairs of a watcher and a peer truly within its radius. */
  consistency: { recall: number | null; ghosts: number | null; pairs: number }
  /** Metres between the listed and the true position. */
  drift: Spread
  /** Seconds since the avatar's owner made the update that its listed position rests on. */
  updateAge: Spread
}

/** The truth about one peer, simulated or real. */
export interface Watched {
  readonly position: Readonly<Vector3>
  readonly isAlive: boolean
  readonly isFrozen: boolean
  readonly awakeSinceMs: number
  readonly stoppedAtMs: number
}

export interface Glimpse<P> {
  peer: P
  position: Readonly<Vector3>
  ageMs: number
}

export interface Crowd<P extends Watched> {
  readonly now: number
  readonly settings: Pick<Settings, 'seed' | 'aoi' | 'maxSpeed'>
  /** Those alive. */
  readonly peers: readonly P[]
  viewOf(watcher: P): Array<Glimpse<P>>
  /** For a crowd that is spread over threads: has each of the peers asked where it runs. */
  collect?<T>(peers: readonly P[], ask: (peer: P) => T): T[]
}

/** What one watcher sees. `drifts` and `ages` are of those due that it lists. */
interface Score extends Record<'due' | 'listed' | 'ghosts', number>, Record<'drifts' | 'ages', number[]> {}

export const isAwake = ({ isAlive, isFrozen }: Watched): boolean => isAlive && !isFrozen

/** Those who must see, and be seen. */
export function settledOf<P extends Watched>({ now, peers }: Pick<Crowd<P>, 'now' | 'peers'>): P[] {
  return peers.filter(peer => !peer.isFrozen && now - peer.awakeSinceMs >= ARRIVAL_GRACE_MS)
}

export class Consistency<P extends Watched = Watched> {
  private due = 0
  private listed = 0
  private ghosts = 0
  readonly drift = new Histogram()
  readonly ages = new Histogram()
  private readonly random: Random

  constructor(private readonly crowd: Crowd<P>) {
    this.random = streamFor(crowd.settings.seed, 'watchers')
  }

  get accuracy(): Accuracy {
    const { due, drift } = this
    return {
      consistency: { recall: ratio(drift.count, due), ghosts: ratio(this.ghosts, this.listed), pairs: due },
      drift: drift.spread,
      updateAge: this.ages.spread
    }
  }

  /** Returns the figures of this sample alone. */
  sample(): { recall: number | null; drift: number | null } {
    const { settings } = this.crowd
    const settled = settledOf(this.crowd)
    const [xs, zs] = [new Float64Array(settled.length), new Float64Array(settled.length)]
    settled.forEach((peer, i) => ([xs[i], , zs[i]] = peer.position))
    const grid = new Grid(xs, zs, settings.aoi)
    const [dueBefore, seenBefore, driftBefore] = [this.due, this.drift.count, this.drift.sum]
    const scoreOf = (watcher: P): Score => {
      const [x, , z] = watcher.position
      const score: Score = { due: 0, listed: 0, ghosts: 0, drifts: [], ages: [] }
      const view = new Map<P, Glimpse<P>>()
      for (const glimpse of this.crowd.viewOf(watcher)) {
        const other = glimpse.peer
        score.listed++
        if (other === watcher || view.has(other) || this.isGhost(other, x, z)) score.ghosts++
        view.set(other, glimpse)
      }
      for (const i of grid.near(x, z)) {
        if (settled[i] === watcher) continue
        score.due++
        const seen = view.get(settled[i])
        if (seen === undefined) continue
        score.drifts.push(Math.sqrt((seen.position[0] - xs[i]) ** 2 + (seen.position[2] - zs[i]) ** 2))
        score.ages.push(Math.max(0, seen.ageMs / 1000))
      }
      return score
    }
    const watchers = someOf(this.random, settled, WATCHERS)
    for (const score of this.crowd.collect?.(watchers, scoreOf) ?? watchers.map(scoreOf)) {
      this.due += score.due
      this.listed += score.listed
      this.ghosts += score.ghosts
      for (const metres of score.drifts) this.drift.add(metres)
      for (const seconds of score.ages) this.ages.add(seconds)
    }
    const seen = this.drift.count - seenBefore
    return { recall: ratio(seen, this.due - dueBefore), drift: ratio(this.drift.sum - driftBefore, seen) }
  }

  private isGhost(other: P, x: number, z: number): boolean {
    const { now, settings } = this.crowd
    if (!isAwake(other)) return now - other.stoppedAtMs > DEPARTURE_GRACE_MS
    const there = other.position
    return (there[0] - x) ** 2 + (there[2] - z) ** 2 > (GHOST_RADII * settings.aoi + settings.maxSpeed) ** 2
  }
}
