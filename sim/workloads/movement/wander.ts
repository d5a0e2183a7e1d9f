// Built-in movement, made up as the run goes, so that it costs no memory for a long run.
import { streamFor } from '../../kernel/random.js'
import { InputError } from '../../kernel/errors.js'
import { MAX_PEERS } from '../../kernel/settings.js'
import type { Movement, MovementSink } from './movement.js'
import { flocking, headingTo, hotSpots } from './steering.js'
import { STEP_MS, Traveller, Wanderer, type Steering } from './walkers.js'

export const MOVEMENT_MODELS = ['wander', 'waypoints', 'hotspots', 'flock', 'flash'] as const

export interface WanderOptions {
  peers: number
  durationSeconds: number
  speed: number
  /** The side of the square, in metres. */
  size: number
  seed: number
  /** Default `wander`: bends and straights. */
  model?: (typeof MOVEMENT_MODELS)[number]
  /** How many hot spots. */
  spots?: number
  /** Of a hot spot, of a flash crowd, or of a boid's sight. */
  radius?: number
  /** When a flash crowd begins to gather in the middle. Default: a third of the way. */
  atSeconds?: number
  /** Each agent goes after this long on average, and a new one enters elsewhere. */
  staySeconds?: number
}

interface Visit {
  fromMs: number
  toMs: number
}

const MIN_STAY_MS = 1000
const MOST_EVEN_PEERS = 1000
/** A larger town begins with so many arrivals in this time, and their rate grows by a factor of e in each such time. */
const FIRST_ARRIVALS = 200
/** Longer than a join takes, so that most who are in the town have their places. */
const GROWTH_MS = 4000

/** The side of a square in which about `neighbours` of the peers lie within each radius. */
export function sizeFor(peers: number, aoi: number, neighbours = 15): number {
  return aoi * Math.sqrt((Math.PI * peers) / neighbours)
}

export function wander(options: WanderOptions): Movement {
  const { size } = options
  const endMs = Math.round(1000 * options.durationSeconds)
  const visits = planVisits(options, endMs)
  const createWalker = walkersFor(options, () => nextMs)
  /** By the millisecond of each step at which they move, so that they do not all move at once. */
  const phases = Array.from({ length: STEP_MS }, () => new Map<number, Traveller | Wanderer>())
  let [entered, nextMs] = [0, 0]
  return {
    recipe: options,
    ids: visits.map((_, agent) => String(agent)),
    startSeconds: 0,
    endMs,
    area: { x: 0, z: 0, size },
    get nextMs() {
      return nextMs
    },
    play(sink: MovementSink) {
      const due = phases[nextMs % STEP_MS]
      while (entered < visits.length && visits[entered].fromMs <= nextMs) due.set(entered++, createWalker())
      for (const [agent, walker] of due) {
        walker.step()
        sink.step(agent, walker.x, walker.z, walker.vx, walker.vz)
        if (nextMs < visits[agent].toMs) continue
        sink.exit(agent)
        due.delete(agent)
      }
      nextMs = nextMs < endMs ? nextMs + 1 : Infinity
    }
  }
}

function walkersFor(options: WanderOptions, nowMs: () => number): () => Traveller | Wanderer {
  const { model = 'wander', size, speed, spots = 4, radius = 25, atSeconds = options.durationSeconds / 3 } = options
  const random = streamFor(options.seed, 'movement')
  if (model === 'hotspots') return hotSpots(random, size, speed, spots, radius)
  if (model === 'waypoints') return () => new Traveller(random, size, speed)
  const toMiddle: Steering = walker =>
    nowMs() >= 1000 * atSeconds ? headingTo(walker, [size / 2, size / 2], radius) : undefined
  const steer = { wander: undefined, flock: flocking(speed, radius, nowMs), flash: toMiddle }[model]
  return () => new Wanderer(random, size, speed, steer)
}

/** Up to 1,000 peers enter evenly, early in the run. More would swamp the first few, so their rate grows exponentially. */
function entranceMs(rank: number, peers: number, endMs: number): number {
  if (peers <= MOST_EVEN_PEERS) return (rank * Math.min(10_000, endMs / 4)) / peers
  const growth = (arrivals: number): number => Math.log(1 + arrivals / FIRST_ARRIVALS)
  return growth(rank) * Math.min(GROWTH_MS, endMs / 2 / growth(peers))
}

function planVisits({ peers, staySeconds, seed }: WanderOptions, endMs: number): Visit[] {
  const random = streamFor(seed, 'stays')
  const visits: Visit[] = []
  for (let rank = 0; rank < peers; rank++) {
    for (let fromMs = entranceMs(rank, peers, endMs); fromMs < endMs;) {
      const stayMs = staySeconds ? MIN_STAY_MS - (1000 * staySeconds - MIN_STAY_MS) * Math.log(1 - random()) : Infinity
      if (visits.push({ fromMs, toMs: fromMs + stayMs }) > MAX_PEERS) {
        throw new InputError(`such short stays would take more than ${MAX_PEERS} agents`)
      }
      fromMs += stayMs
    }
  }
  return visits.sort((a, b) => a.fromMs - b.fromMs)
}
