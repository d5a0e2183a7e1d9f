// Built-in movement, made up as the run goes, so that it costs no memory for a long run.
import { between, streamFor, type Random } from '../chance.js'
import type { Movement, Stage } from './movement.js'

export const STEP_MS = 100
/** Radians a second. */
const MAX_TURN = 2
/** Each bend or straight lasts this long: on straight lines alone, any dead reckoning would look perfect. */
const STRETCH_STEPS = [5, 30] as const
const STRAIGHT_SHARE = 0.5

/** Walks at one speed through bends and straights in a square with a corner at the origin. */
export class Wanderer {
  vx = 0
  vz = 0
  private heading: number
  private turn = 0
  private stepsLeft = 0

  constructor(
    private readonly random: Random,
    private readonly size: number,
    private readonly speed: number,
    public x = random() * size,
    public z = random() * size
  ) {
    this.heading = random() * 2 * Math.PI
  }

  /** Moves on by one step and picks the velocity for the next. */
  step(): void {
    const { random, size } = this
    this.x += (this.vx * STEP_MS) / 1000
    this.z += (this.vz * STEP_MS) / 1000
    if (this.x < 0 || this.x > size || this.z < 0 || this.z > size) {
      const inward = Math.atan2(size / 2 - this.z, size / 2 - this.x)
      this.turn = Math.sin(inward - this.heading) < 0 ? -MAX_TURN : MAX_TURN
      this.stepsLeft = 0
    } else if (--this.stepsLeft < 0) {
      this.turn = random() < STRAIGHT_SHARE ? 0 : between(random, -MAX_TURN, MAX_TURN)
      this.stepsLeft = between(random, ...STRETCH_STEPS)
    }
    this.heading += (this.turn * STEP_MS) / 1000
    this.vx = Math.cos(this.heading) * this.speed
    this.vz = Math.sin(this.heading) * this.speed
  }
}

export interface WanderOptions {
  peers: number
  durationSeconds: number
  speed: number
  /** The side of the square, in metres. */
  size: number
  seed: number
}

/** The side of a square in which about `neighbours` of the peers lie within each radius. */
export function sizeFor(peers: number, aoi: number, neighbours = 15): number {
  return aoi * Math.sqrt((Math.PI * peers) / neighbours)
}

/** The peers enter evenly over the first quarter of the run, or its first ten seconds if that is shorter. */
export function wander({ peers, durationSeconds, speed, size, seed }: WanderOptions): Movement {
  const random = streamFor(seed, 'movement')
  const endMs = Math.round(1000 * durationSeconds)
  const entranceMs = Math.min(10_000, endMs / 4)
  /** By the millisecond of each step at which they move, so that they do not all move at once. */
  const phases = Array.from({ length: STEP_MS }, (): number[] => [])
  const wanderers: Wanderer[] = []
  let nextMs = 0
  return {
    ids: Array.from({ length: peers }, (_, agent) => String(agent)),
    startSeconds: 0,
    endMs,
    get nextMs() {
      return nextMs
    },
    play(stage: Stage) {
      const due = phases[nextMs % STEP_MS]
      while (wanderers.length < peers && (wanderers.length * entranceMs) / peers <= nextMs) {
        due.push(wanderers.push(new Wanderer(random, size, speed)) - 1)
      }
      for (const agent of due) {
        const wanderer = wanderers[agent]
        wanderer.step()
        stage.step(agent, wanderer.x, wanderer.z, wanderer.vx, wanderer.vz)
      }
      nextMs = nextMs < endMs ? nextMs + 1 : Infinity
    }
  }
}
