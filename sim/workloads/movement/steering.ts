// What draws wanderers together: places to gather at, and each other.
import { between, oneOf, type Random } from '../../kernel/random.js'
import { STEP_MS, Wanderer, type Steering } from './walkers.js'

/** A visit to a hot spot lasts about this long. */
const VISIT_STEPS = 60_000 / STEP_MS
/** A boid heeds so many, as starlings do. */
const FLOCKMATES = 7
/** Of its radius: nearer than this, a boid turns away. */
const ELBOW_ROOM = 0.25

type Point = readonly [x: number, z: number]

export function headingTo({ x, z }: Wanderer, goal: Point, radius: number): number | undefined {
  return Math.hypot(goal[0] - x, goal[1] - z) > radius ? Math.atan2(goal[1] - z, goal[0] - x) : undefined
}

/** Each begins at a spot, wanders within its radius, and now and then walks to another. */
export function hotSpots(random: Random, size: number, speed: number, count: number, radius: number): () => Wanderer {
  const edge = Math.min(radius, size / 2)
  const spots = Array.from({ length: count }, (): Point => [
    between(random, edge, size - edge),
    between(random, edge, size - edge)
  ])
  return () => {
    let spot = oneOf(random, spots)
    const [angle, metres] = [2 * Math.PI * random(), edge * Math.sqrt(random())]
    const [x, z] = [spot[0] + metres * Math.cos(angle), spot[1] + metres * Math.sin(angle)]
    const steer: Steering = walker => {
      const heading = headingTo(walker, spot, radius)
      if (heading === undefined && random() * VISIT_STEPS < 1) spot = oneOf(random, spots)
      return heading
    }
    return new Wanderer(random, size, speed, steer, x, z)
  }
}

/** Reynolds' boids: each turns with its flockmates and toward them, and away from any that is too near. */
export function flocking(speed: number, radius: number, nowMs: () => number): Steering {
  /** Those that have stepped in this period and in the last, by squares of twice the radius. */
  let [period, filling, filled] = [0, new Map<number, Wanderer[]>(), new Map<number, Wanderer[]>()]
  const squareAt = (x: number, z: number): number => Math.floor(x / radius / 2) * 2 ** 26 + Math.floor(z / radius / 2)
  return boid => {
    const current = Math.floor(nowMs() / STEP_MS)
    if (current > period) [period, filled, filling] = [current, filling, new Map()]
    const own = squareAt(boid.x, boid.z)
    if (filling.get(own)?.push(boid) === undefined) filling.set(own, [boid])
    const mates = [-radius, radius]
      .flatMap(dx => [-radius, radius].flatMap(dz => filled.get(squareAt(boid.x + dx, boid.z + dz)) ?? []))
      .map(mate => ({ mate, metres: Math.hypot(mate.x - boid.x, mate.z - boid.z) }))
      .filter(({ metres }) => metres > 0 && metres <= radius)
      .sort((a, b) => a.metres - b.metres)
      .slice(0, FLOCKMATES)
    if (mates.length === 0) return undefined
    let [x, z] = [boid.vx, boid.vz]
    for (const { mate, metres } of mates) {
      const pull = (speed * (metres < ELBOW_ROOM * radius ? -2 : 0.5)) / metres
      x += mate.vx + pull * (mate.x - boid.x)
      z += mate.vz + pull * (mate.z - boid.z)
    }
    return Math.atan2(z, x)
  }
}
