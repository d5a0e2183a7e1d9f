// Load on the DHT, which an overlay seldom uses: peers register under new keys, and others look those up.
import { oneOf, streamFor, type Random } from '../../kernel/random.js'
import type { Watched } from '../../metrics/consistency.js'
import { Histogram, ratio } from '../../metrics/histogram.js'
import type { Actors } from './actors.js'

const LOOK_UPS_PER_KEY = 4
/** A key is looked up only between these ages: its registration should be complete, and far from expiry. */
const YOUNGEST_MS = 5000
const OLDEST_MS = 60_000

/** Means over the look-ups that were answered. */
export interface LookUpScores {
  /** The share that found the peer. */
  recall: number | null
  requests: number | null
  seconds: number | null
}

export class LookUpLoad<P extends Watched> {
  private keys: Array<{ key: string; by: P; atMs: number }> = []
  private readonly random: Random
  private listed = 0
  private asked = 0
  private found = 0
  private readonly requests = new Histogram()
  private readonly seconds = new Histogram()

  constructor(
    private readonly actors: Actors<P>,
    private readonly perSecond: number,
    private readonly measureFromMs: number
  ) {
    this.random = streamFor(actors.settings.seed, 'keys')
  }

  get scores(): LookUpScores {
    return { recall: ratio(this.found, this.requests.count), requests: this.requests.mean, seconds: this.seconds.mean }
  }

  step(): void {
    const { actors, random, measureFromMs } = this
    const { now, ready } = actors
    const owedSince = (fromMs: number): number => (ready.length < 2 ? 0 : (this.perSecond * (now - fromMs)) / 1000)
    while (this.listed < owedSince(measureFromMs / 2) / LOOK_UPS_PER_KEY) {
      const [key, by] = [`sought/${this.listed++}`, oneOf(random, ready)]
      this.keys.push({ key, by, atMs: now })
      actors.list(by, key)
    }
    this.keys = this.keys.filter(({ by, atMs }) => by.isAlive && now - atMs < OLDEST_MS)
    const ripe = this.keys.filter(({ atMs }) => now - atMs >= YOUNGEST_MS)
    for (; this.asked < owedSince(measureFromMs); this.asked++) {
      if (ripe.length === 0) continue
      const { key, by } = oneOf(random, ripe)
      const others = ready.filter(peer => peer !== by)
      actors.lookUp(oneOf(random, others), key, (contacts, requests) => {
        this.found += Math.sign(contacts)
        this.requests.add(requests)
        this.seconds.add((actors.now - now) / 1000)
      })
    }
  }
}
