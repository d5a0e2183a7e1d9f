// Times how long a peer goes unlisted after it has truly entered a watcher's radius.
import { ensure } from '../../src/model/lists.js'
import { someOf, streamFor, type Random } from '../kernel/random.js'
import { share, type Team } from '../kernel/team.js'
import { isAwake, type Crowd, type Watched } from './consistency.js'
import { Histogram, ratio, type Spread } from './histogram.js'
import { sum } from './statistics.js'

/** Drawn afresh for each step. */
const WATCHERS = 64
const MAX_INTERVAL_MS = 1000

/**
 * Over `count` sampled entries. `missed` is the share that parted without having been listed. These, and those that still
 * wait at the end, count in `seconds` with the time that they waited.
 */
export interface DiscoveryFigures {
  count: number
  missed: number | null
  seconds: Spread
}

interface Node extends Watched {
  readonly index: number
}

export class Discovery<P extends Node> {
  /** By watcher on this thread: whom it has yet to list, and since when. */
  private readonly awaited = new Map<P, Map<P, number>>()
  /** How many entries waited for each number of milliseconds. */
  private readonly waits = new Map<number, number>()
  private missed = 0
  /** At the step before, in the order of their indices. */
  private former: { peers: readonly P[]; places: Float64Array } = { peers: [], places: new Float64Array(0) }
  private readonly random: Random

  constructor(
    private readonly crowd: Crowd<P>,
    private readonly team: Team,
    private readonly measureFromMs: number
  ) {
    this.random = streamFor(crowd.settings.seed, 'discovery')
  }

  /** Call at even intervals, which are the resolution. */
  step(): void {
    const { now } = this.crowd
    if (now < this.measureFromMs - MAX_INTERVAL_MS) return
    this.findEntries()
    for (const [watcher, others] of this.awaited) {
      const view = isAwake(watcher) ? this.crowd.viewOf(watcher) : []
      for (const [other, sinceMs] of others) {
        const isListed = view.some(({ peer }) => peer === other)
        if (!isListed && this.areNear(watcher, other)) continue
        others.delete(other)
        this.waits.set(now - sinceMs, (this.waits.get(now - sinceMs) ?? 0) + 1)
        if (!isListed) this.missed++
      }
      if (others.size === 0) this.awaited.delete(watcher)
    }
  }

  /** Of all threads. */
  finish(): { figures: DiscoveryFigures; seconds: Histogram } {
    const unfinished = [...this.awaited.values()]
      .flatMap(others => [...others.values()])
      .map(sinceMs => [this.crowd.now - sinceMs, 1])
    const parts = share(this.team, { waits: [...this.waits, ...unfinished], missed: this.missed })
    const seconds = new Histogram()
    // In rising order, so that the sum does not depend on who ran where.
    for (const [ms, count] of parts.flatMap(({ waits }) => waits).sort(([a], [b]) => a - b))
      for (let left = count; left > 0; left--) seconds.add(ms / 1000)
    const missed = ratio(sum(parts.map(part => part.missed)), seconds.count)
    return { figures: { count: seconds.count, missed, seconds: seconds.spread }, seconds }
  }

  private findEntries(): void {
    const { now, settings } = this.crowd
    const peers = this.crowd.peers.filter(isAwake).sort((a, b) => a.index - b.index)
    const [here, before] = this.placesOf(peers)
    if (now < this.measureFromMs) return
    const reach = settings.aoi ** 2
    for (const rank of someOf(this.random, [...peers.keys()], WATCHERS)) {
      const [watcher, own] = [peers[rank], 2 * rank]
      if (watcher.index % this.team.size !== this.team.rank) continue
      const [x, z, formerX, formerZ] = [here[own], here[own + 1], before[own], before[own + 1]]
      for (let at = 0; at < here.length; at += 2) {
        if ((here[at] - x) ** 2 + (here[at + 1] - z) ** 2 > reach || at === own) continue
        if ((before[at] - formerX) ** 2 + (before[at + 1] - formerZ) ** 2 <= reach) continue
        ensure(this.awaited, watcher, () => new Map()).set(peers[at / 2], now)
      }
    }
  }

  /** Each peer's x and z, now and at the step before, which are NaN if it was not there. */
  private placesOf(peers: readonly P[]): [here: Float64Array, before: Float64Array] {
    const [here, before] = [new Float64Array(2 * peers.length), new Float64Array(2 * peers.length).fill(NaN)]
    const { peers: formerPeers, places } = this.former
    let former = 0
    peers.forEach(({ index, position }, at) => {
      here[2 * at] = position[0]
      here[2 * at + 1] = position[2]
      while (former < formerPeers.length && formerPeers[former].index < index) former++
      if (formerPeers[former] !== peers[at]) return
      before[2 * at] = places[2 * former]
      before[2 * at + 1] = places[2 * former + 1]
    })
    this.former = { peers, places: here }
    return [here, before]
  }

  private areNear(a: P, b: P): boolean {
    const [[ax, , az], [bx, , bz]] = [a.position, b.position]
    return isAwake(a) && isAwake(b) && (ax - bx) ** 2 + (az - bz) ** 2 <= this.crowd.settings.aoi ** 2
  }
}
