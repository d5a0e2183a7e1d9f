// Where each peer is, and on which class of access link. Both follow from its rank among the peers, so every thread
// knows them, and so an agent has the same under every protocol.
import { streamFor } from '../../kernel/random.js'
import type { LinkClass, Places, Settings } from '../../kernel/settings.js'

/** Steps of the R2 sequence, which fills the unit square evenly: even a small run has the shares that were asked for. */
const [PLACE_STEP, CLASS_STEP] = [0.7548776662466927, 0.5698402909980532]

/** Returns the index of the weight that falls to each rank. */
function dealer(weights: readonly number[], step: number, offset: number): (rank: number) => number {
  let total = 0
  const ends = weights.map(weight => (total += weight))
  return rank => {
    const point = ((offset + rank * step) % 1) * total
    let [low, high] = [0, ends.length - 1]
    while (low < high) {
      const middle = (low + high) >> 1
      if (ends[middle] > point) high = middle
      else low = middle + 1
    }
    return low
  }
}

/** The place with the least mean delay to the peers. */
function centreOf({ weights, oneWayMs }: Places): number {
  const count = weights.length
  const sums = weights.map((_, a) => weights.reduce((sum, weight, b) => sum + weight * oneWayMs[a * count + b], 0))
  return sums.indexOf(Math.min(...sums))
}

/** A rank below 0 is a server's: it stands at the best place, and has no access link. */
export class Placement {
  private readonly places: Places | undefined
  private readonly classes: readonly LinkClass[]
  private readonly placeAt: (rank: number) => number
  private readonly classAt: (rank: number) => number
  private centre: number | undefined = undefined

  constructor({ seed, places, access = [] }: Settings) {
    const random = streamFor(seed, 'placement')
    const shares = access.map(({ share = 1 }) => share)
    this.places = places
    this.classes = access
    this.placeAt = dealer(places?.weights ?? [], PLACE_STEP, random())
    this.classAt = dealer(shares, CLASS_STEP, random())
  }

  get leastBackboneMs(): number | undefined {
    return this.places?.oneWayMs.reduce((least, ms) => Math.min(least, ms))
  }

  get leastLastMileMs(): number {
    return this.classes.length === 0 ? 0 : Math.min(...this.classes.map(({ delay = 0 }) => delay))
  }

  /** One way. Undefined without places. */
  backboneMs(a: number, b: number): number | undefined {
    const { places } = this
    return places?.oneWayMs[this.placeOf(a) * places.weights.length + this.placeOf(b)]
  }

  classOf(rank: number): LinkClass | undefined {
    return rank < 0 || this.classes.length === 0 ? undefined : this.classes[this.classAt(rank)]
  }

  private placeOf(rank: number): number {
    return rank < 0 ? (this.centre ??= centreOf(this.places!)) : this.placeAt(rank)
  }
}
