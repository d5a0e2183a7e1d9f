// Draws a storm's world and network from its seed.
import type { Vector3 } from '../../../overlay/index.js'
import { oneOf, type Random } from '../../kernel/random.js'
import { Wanderer } from '../../workloads/movement/walkers.js'
import { sizeFor } from '../../workloads/movement/wander.js'
import type { Settings } from '../../kernel/settings.js'

/** Fewer could be cut apart for good by blocked pairs alone, so storms keep this many and smaller ones block none. */
export const MIN_CROWD = 10

export const LATENCIES_MS: ReadonlyArray<Settings['latencyMs']> = [
  [1, 10],
  [20, 80],
  [20, 80],
  [50, 200]
]

const SHAPES = ['town', 'dense', 'sparse', 'point', 'line', 'far'] as const
const FAR_METRES = 1_000_000
const STANDING_SHARE = 0.2

export class StormWorld {
  readonly shape: (typeof SHAPES)[number]
  readonly population: number
  readonly settings: Partial<Settings> & Pick<Settings, 'latencyMs' | 'clockSkew'>
  private readonly size: number
  private readonly speed: number

  constructor(
    private readonly random: Random,
    seed: number,
    [min, max]: readonly [number, number]
  ) {
    const population = (this.population = min + Math.floor(random() * (max - min + 1)))
    const aoi = oneOf(random, [10, 50, 50, 100])
    const town = sizeFor(population, aoi)
    const sizes = {
      town,
      far: town,
      dense: aoi,
      sparse: sizeFor(population, aoi, 2),
      point: 0,
      line: (population * aoi) / 6
    }
    this.shape = oneOf(random, SHAPES)
    this.size = sizes[this.shape]
    this.speed = (aoi * oneOf(random, [3, 6, 20])) / 100
    this.settings = {
      seed,
      aoi,
      maxSpeed: 1.25 * this.speed,
      latencyMs: oneOf(random, LATENCIES_MS),
      dialRtts: oneOf(random, [0, 2, 4, 4]),
      blocked: population < MIN_CROWD ? 0 : oneOf(random, [0, 0, 0.05, 0.2]),
      transport: oneOf(random, ['tcp', 'webrtc'] as const),
      clockSkew: oneOf(random, [0, 0.0001, 0.01])
    }
  }

  /** An avatar at a random place. */
  spawn(): Wanderer {
    const stands = this.shape === 'point' || this.random() < STANDING_SHARE
    return new Wanderer(this.random, this.size, stands ? 0 : this.speed)
  }

  motionOf({ x, z, vx, vz }: Wanderer): { position: Vector3; velocity: Vector3 } {
    if (this.shape === 'line') return { position: [x, 0, 0], velocity: [vx, 0, 0] }
    const offset = this.shape === 'far' ? FAR_METRES : 0
    return { position: [x + offset, 0, z - offset], velocity: [vx, 0, vz] }
  }

  describe(): string {
    const { aoi, latencyMs, dialRtts, blocked, transport, clockSkew } = this.settings
    return (
      `${this.shape} world of ${this.population} peers, radius ${aoi} m, ${this.speed} m/s; ${transport}, ` +
      `latency ${latencyMs.join(':')} ms, dials of ${dialRtts} round trips, blocked ${blocked}, skew ${clockSkew}`
    )
  }
}
