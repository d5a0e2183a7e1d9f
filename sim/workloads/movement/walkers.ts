// The ways in which a made-up avatar moves.
import { between, type Random } from '../../kernel/random.js'

export const STEP_MS = 100
/** Radians a second. */
const MAX_TURN = 2
/** Each bend or straight lasts this long: on straight lines alone, any dead reckoning would look perfect. */
const STRETCH_STEPS = [5, 30] as const
const STRAIGHT_SHARE = 0.5
/** Radians a second, for each radian that it is off its way. */
const STEERING = 2

export interface Walker extends Readonly<Record<'x' | 'z' | 'vx' | 'vz', number>> {
  /** Moves on by one step and picks the velocity for the next. */
  step(): void
}

/** The heading that a walker would rather take, if any. */
export type Steering = (walker: Wanderer) => number | undefined

/** Walks at one speed through bends and straights in a square with a corner at the origin. */
export class Wanderer implements Walker {
  vx = 0
  vz = 0
  private heading: number
  private turn = 0
  private stepsLeft = 0

  constructor(
    private readonly random: Random,
    private readonly size: number,
    private readonly speed: number,
    private readonly steer?: Steering,
    public x = random() * size,
    public z = random() * size
  ) {
    this.heading = random() * 2 * Math.PI
  }

  step(): void {
    const { random, size } = this
    this.x += (this.vx * STEP_MS) / 1000
    this.z += (this.vz * STEP_MS) / 1000
    const wanted = this.steer?.(this)
    if (this.x < 0 || this.x > size || this.z < 0 || this.z > size) {
      const inward = Math.atan2(size / 2 - this.z, size / 2 - this.x)
      this.turn = Math.sin(inward - this.heading) < 0 ? -MAX_TURN : MAX_TURN
      this.stepsLeft = 0
    } else if (wanted !== undefined) {
      const angle = Math.atan2(Math.sin(wanted - this.heading), Math.cos(wanted - this.heading))
      this.turn = Math.max(-MAX_TURN, Math.min(MAX_TURN, STEERING * angle))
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

/** The random waypoint model: straight to a random point of the square, then to the next. */
export class Traveller implements Walker {
  vx = 0
  vz = 0
  private stepsLeft = 0

  constructor(
    private readonly random: Random,
    private readonly size: number,
    private readonly speed: number,
    public x = random() * size,
    public z = random() * size
  ) {}

  step(): void {
    this.x += (this.vx * STEP_MS) / 1000
    this.z += (this.vz * STEP_MS) / 1000
    if (--this.stepsLeft > 0) return
    const [dx, dz] = [this.random() * this.size - this.x, this.random() * this.size - this.z]
    const heading = Math.atan2(dz, dx)
    this.vx = Math.cos(heading) * this.speed
    this.vz = Math.sin(heading) * this.speed
    this.stepsLeft = Math.floor((1000 * Math.hypot(dx, dz)) / this.speed / STEP_MS)
  }
}
