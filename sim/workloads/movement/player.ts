// A person at a keyboard. Keys are down or up, so the velocity jumps, and a turn has one rate or none.
import { between, oneOf, type Random } from '../../kernel/random.js'
import { STEP_MS, type Walker } from './walkers.js'

/** Radians a step while a turning key is down: half a circle a second. */
const TURN = (Math.PI * STEP_MS) / 1000
/** A runner corrects its course when it is this many radians off, for at most so many steps at a time. */
const [TOLERANCE, TAP_STEPS] = [0.3, 4]
/** The chance in each step that it notices. */
const ATTENTION = 0.2

/** Ranges of seconds, drawn evenly on a log scale: most are short, and a few are long. */
const SECONDS = { stand: [0.3, 30], run: [1, 20], dodge: [1, 6], key: [0.2, 0.9] } as const
/** What follows standing is a run, and what follows a run is one of these. */
const [DODGE_SHARE, STAND_SHARE] = [0.2, 0.6]
/** Keys of a dodge: their angle to the way it faces, and their share of the speed. Backing up is slow. */
const SIDESTEPS = [
  [Math.PI / 2, 1],
  [-Math.PI / 2, 1],
  [Math.PI / 4, 1],
  [-Math.PI / 4, 1],
  [Math.PI, 0.6]
] as const

/** Stands, runs toward a point with taps of the turning keys, and dodges from side to side. */
export class Player implements Walker {
  vx = 0
  vz = 0
  x: number
  z: number
  private doing: 'stand' | 'run' | 'dodge' = 'stand'
  private stepsLeft = 0
  private facing: number
  private goal: readonly [x: number, z: number]
  /** What the keys that are down do, and for how many more steps. */
  private keys = { turn: 0, angle: 0, pace: 0, steps: 0 }

  constructor(
    private readonly random: Random,
    private readonly size: number,
    private readonly speed: number
  ) {
    this.x = random() * size
    this.z = random() * size
    this.goal = [this.x, this.z]
    this.facing = 2 * Math.PI * random()
  }

  step(): void {
    this.x += (this.vx * STEP_MS) / 1000
    this.z += (this.vz * STEP_MS) / 1000
    if (--this.stepsLeft < 0) this.changeMind()
    if (--this.keys.steps <= 0) this.keys = this.press()
    const { turn, angle, pace } = this.keys
    this.facing += turn
    this.vx = this.slide(this.x, Math.cos(this.facing + angle) * pace * this.speed)
    this.vz = this.slide(this.z, Math.sin(this.facing + angle) * pace * this.speed)
  }

  private changeMind(): void {
    const draw = this.doing === 'run' ? this.random() : 1
    this.doing = draw < DODGE_SHARE ? 'dodge' : draw < DODGE_SHARE + STAND_SHARE ? 'stand' : 'run'
    this.stepsLeft = this.stepsOf(this.doing)
    this.keys.steps = 0
    if (this.doing === 'run') this.goal = this.ahead()
  }

  private press(): Player['keys'] {
    const { random, doing } = this
    if (doing === 'stand') return { turn: 0, angle: 0, pace: 0, steps: Infinity }
    if (doing === 'dodge') {
      const [angle, pace] = oneOf(random, SIDESTEPS)
      return { turn: 0, angle, pace, steps: this.stepsOf('key') }
    }
    const [dx, dz] = [this.goal[0] - this.x, this.goal[1] - this.z]
    // Within a second of it, or it would circle there.
    if (Math.hypot(dx, dz) < this.speed) this.goal = this.ahead()
    const wanted = Math.atan2(dz, dx) - this.facing
    const off = Math.atan2(Math.sin(wanted), Math.cos(wanted))
    const isFarOff = Math.abs(off) > TAP_STEPS * TURN
    if (!isFarOff && (Math.abs(off) < TOLERANCE || random() > ATTENTION))
      return { turn: 0, angle: 0, pace: 1, steps: 1 }
    return { turn: Math.sign(off) * TURN, angle: 0, pace: 1, steps: Math.ceil(random() * TAP_STEPS) }
  }

  /** The square's edges are walls. */
  private slide(at: number, velocity: number): number {
    const next = at + (velocity * STEP_MS) / 1000
    return next < 0 || next > this.size ? 0 : velocity
  }

  private stepsOf(what: keyof typeof SECONDS): number {
    const [least, most] = SECONDS[what]
    return Math.round((1000 / STEP_MS) * Math.exp(between(this.random, Math.log(least), Math.log(most))))
  }

  /** In any direction, and mirrored at the walls. Goals drawn from the whole square would gather everyone in its middle. */
  private ahead(): [x: number, z: number] {
    const { size } = this
    const angle = 2 * Math.PI * this.random()
    const metres = this.speed * (1 + (this.stepsLeft * STEP_MS) / 1000)
    const mirrored = (at: number): number => size - Math.abs((Math.abs(at) % (2 * size)) - size) || 0
    return [mirrored(this.x + metres * Math.cos(angle)), mirrored(this.z + metres * Math.sin(angle))]
  }
}
