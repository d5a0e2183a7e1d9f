// Built-in movement, made up as the run goes, so that it costs no memory for a long run.
import { streamFor } from '../../kernel/random.js'
import type { Movement, MovementSink } from './movement.js'
import { Player } from './player.js'
import { flocking, headingTo, hotSpots } from './steering.js'
import { STEP_MS, Traveller, Wanderer, type Steering, type Walker } from './walkers.js'
import { planVisits, type People, type Visit } from './visits.js'

export const MOVEMENT_MODELS = ['wander', 'waypoints', 'hotspots', 'flock', 'flash', 'players'] as const

export interface WanderOptions extends People {
  speed: number
  /** The side of the square, in metres. */
  size: number
  /** Default `wander`: bends and straights. */
  model?: (typeof MOVEMENT_MODELS)[number]
  /** How many hot spots. */
  spots?: number
  /** Of a hot spot, of a flash crowd, or of a boid's sight. */
  radius?: number
  /** When a flash crowd begins to gather in the middle. Default: a third of the way. */
  atSeconds?: number
}

/** The side of a square in which about `neighbours` of the peers lie within each radius. */
export function sizeFor(peers: number, aoi: number, neighbours = 15): number {
  return aoi * Math.sqrt((Math.PI * peers) / neighbours)
}

export function wander(options: WanderOptions): Movement {
  const { size } = options
  const endMs = Math.round(1000 * options.durationSeconds)
  const { visits, agents } = planVisits(options)
  const createWalker = walkersFor(options, () => nextMs)
  /** By the millisecond of each step at which they move, so that they do not all move at once. */
  const phases = Array.from({ length: STEP_MS }, () => new Map<Visit, Walker>())
  /** Those who will come back where they went. */
  const away = new Map<number, Walker>()
  let [entered, nextMs] = [0, 0]
  return {
    recipe: options,
    ids: Array.from({ length: agents }, (_, agent) => String(agent)),
    startSeconds: 0,
    endMs,
    area: { x: 0, z: 0, size },
    get nextMs() {
      return nextMs
    },
    play(sink: MovementSink) {
      const due = phases[nextMs % STEP_MS]
      for (; entered < visits.length && visits[entered].fromMs <= nextMs; entered++) {
        const { agent } = visits[entered]
        due.set(visits[entered], away.get(agent) ?? createWalker())
        away.delete(agent)
      }
      for (const [visit, walker] of due) {
        const { agent } = visit
        walker.step()
        sink.step(agent, walker.x, walker.z, walker.vx, walker.vz)
        if (nextMs < visit.toMs) continue
        sink.exit(agent)
        due.delete(visit)
        if (visit.isFollowed) away.set(agent, walker)
      }
      nextMs = nextMs < endMs ? nextMs + 1 : Infinity
    }
  }
}

function walkersFor(options: WanderOptions, nowMs: () => number): () => Walker {
  const { model = 'wander', size, speed, spots = 4, radius = 25, atSeconds = options.durationSeconds / 3 } = options
  const random = streamFor(options.seed, 'movement')
  if (model === 'hotspots') return hotSpots(random, size, speed, spots, radius)
  if (model === 'waypoints') return () => new Traveller(random, size, speed)
  if (model === 'players') return () => new Player(random, size, speed)
  const toMiddle: Steering = walker =>
    nowMs() >= 1000 * atSeconds ? headingTo(walker, [size / 2, size / 2], radius) : undefined
  const steer = { wander: undefined, flock: flocking(speed, radius, nowMs), flash: toMiddle }[model]
  return () => new Wanderer(random, size, speed, steer)
}
