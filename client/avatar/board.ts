// How a board moves. Pure: a state, the rider's input and a span of time go in, and the next state comes out.
import type { Motion, Quaternion, Vector3 } from '../../src/browser.js'

/** Just inside the world's limit of 10,000 km, so that extrapolation between two steps stays inside too. */
export const EDGE = 9_999_000
const CRUISE_SPEED = 12
const TOP_SPEED = 100
const HOP_SPEED = 6
const HOP_SECONDS = 0.8
/** Radians a second. */
const TURN_RATE = 2.1
// Time constants of the exponential smoothing that makes the board glide.
const PUSH_SECONDS = 0.55
const COAST_SECONDS = 0.8
const TURN_SECONDS = 0.12
/** Below this a coasting board stops, since an avatar at rest costs its neighbours nothing. */
const REST_SPEED = 0.05
/** Longer spans are cut up, so that the ride does not depend on the frame rate. */
const STEP_SECONDS = 1 / 120
/** Metres, or metres a second. A smaller difference comes from rounding or extrapolation, not from an obstacle. */
const SLACK = 0.05
/** A slope is measured over the distance travelled in this time. */
const LOOK_AHEAD_SECONDS = 0.2
/** Of its speed, a board keeps at least this on the steepest cliff. */
const MIN_SHARE = 1 / 1024

export interface Board {
  position: Vector3
  velocity: Vector3
  /** Radians about y; 0 faces -z, and more is to the left. */
  heading: number
  turnRate: number
}

export interface Input {
  /** From -1, backwards, to 1. */
  push: number
  /** From -1, right, to 1. */
  turn: number
  fast: boolean
  hop: boolean
}

function inside(coordinate: number): number {
  return Math.max(-EDGE, Math.min(EDGE, coordinate))
}

export function restingBoard([x, y, z]: Vector3, heading: number): Board {
  return { position: [inside(x), y, inside(z)], velocity: [0, 0, 0], heading, turnRate: 0 }
}

function approach(value: number, goal: number, lagSeconds: number, seconds: number): number {
  return goal + (value - goal) * Math.exp(-seconds / lagSeconds)
}

function step(board: Board, input: Input, speedLimit: number, seconds: number, floor: number): Board {
  const { push, turn, fast, hop } = input
  // 0.9 along the ground and 0.4 upward stay under the limit together.
  const speed = fast ? Math.min(TOP_SPEED, 0.9 * speedLimit) : Math.min(CRUISE_SPEED, 0.6 * speedLimit)
  const hopSpeed = Math.min(HOP_SPEED, 0.4 * speedLimit)

  let turnRate = approach(board.turnRate, turn * TURN_RATE, TURN_SECONDS, seconds)
  if (turn === 0 && Math.abs(turnRate) < 0.01) turnRate = 0
  const heading = board.heading + turnRate * seconds

  const wanted = speed * (push < 0 ? push / 2 : push)
  const lag = push === 0 ? COAST_SECONDS : PUSH_SECONDS
  let vx = approach(board.velocity[0], -wanted * Math.sin(heading), lag, seconds)
  let vz = approach(board.velocity[2], -wanted * Math.cos(heading), lag, seconds)
  if (push === 0 && Math.hypot(vx, vz) < REST_SPEED) vx = vz = 0

  const [x, y, z] = board.position
  // Onto a step it rises no faster than it hops.
  const lowest = Math.min(floor, y + hopSpeed * seconds)
  const isBorne = y <= floor + SLACK && board.velocity[1] <= 0
  let vy = hop && isBorne ? hopSpeed : Math.max(-hopSpeed, board.velocity[1] - (2 * hopSpeed * seconds) / HOP_SECONDS)
  const position: Vector3 = [inside(x + vx * seconds), Math.max(lowest, y + vy * seconds), inside(z + vz * seconds)]
  if (position[1] === lowest && vy < 0) vy = 0
  if (Math.abs(position[0]) === EDGE) vx = 0
  if (Math.abs(position[2]) === EDGE) vz = 0
  return { position, velocity: [vx, vy, vz], heading, turnRate }
}

/** `floor` is the height of the surface under the board. */
export function glide(board: Board, input: Input, speedLimit: number, seconds: number, floor = 0): Board {
  const steps = Math.ceil(seconds / STEP_SECONDS)
  for (let done = 0; done < steps; done++) board = step(board, input, speedLimit, seconds / steps, floor)
  return board
}

/** Corrects the board for collisions: `actual` is the avatar's position and velocity after them. */
export function heldTo(board: Board, actual: Pick<Board, 'position' | 'velocity'>): Board {
  // Walls act only sideways.
  const held = ([x, y, z]: Vector3, [actualX, , actualZ]: Vector3): Vector3 =>
    Math.hypot(actualX - x, actualZ - z) > SLACK ? [actualX, y, actualZ] : [x, y, z]
  return { ...board, position: held(board.position, actual.position), velocity: held(board.velocity, actual.velocity) }
}

export function rotationAlong(heading: number): Quaternion {
  return [0, Math.sin(heading / 2), 0, Math.cos(heading / 2)]
}

export function toMotion({ position, velocity, heading, turnRate }: Board): Motion {
  return { position, velocity, orientation: rotationAlong(heading), angularVelocity: [0, turnRate, 0] }
}

function outruns(from: Board, { position, velocity }: Board, speedLimit: number, seconds: number): boolean {
  const metres = Math.hypot(...position.map((part, axis) => part - from.position[axis]))
  return metres > speedLimit * seconds + SLACK || Math.hypot(...velocity) > speedLimit
}

/** `to`, with only a share of its speed and its way along the ground. */
function braked(from: Board, to: Board, share: number): Board {
  const [x, z] = [0, 2].map(axis => from.position[axis] + share * (to.position[axis] - from.position[axis]))
  const [vx, vy, vz] = to.velocity
  return { ...to, position: [x, to.position[1], z], velocity: [share * vx, vy, share * vz] }
}

/** As `glide`, over hills: the board keeps to the ground, goes faster downhill, and slower up. */
export function glideOver(
  groundAt: (x: number, z: number) => number,
  board: Board,
  input: Input,
  speedLimit: number,
  seconds: number,
  floor: number
): Board {
  const climbOf = ([x, , z]: Vector3, [vx, , vz]: Vector3): number =>
    (groundAt(x + LOOK_AHEAD_SECONDS * vx, z + LOOK_AHEAD_SECONDS * vz) - groundAt(x, z)) / LOOK_AHEAD_SECONDS
  const lifted = ({ position: [x, y, z], velocity: [vx, vy, vz], ...rest }: Board, sign: number): Board => {
    const climb = vy + sign * climbOf([x, y, z], [vx, vy, vz])
    const velocity: Vector3 = [vx, Math.abs(climb) < 1e-9 ? 0 : climb, vz]
    return { ...rest, position: [x, y + sign * groundAt(x, z), z], velocity }
  }
  const flat = lifted(board, -1)
  const overGround = Math.max(0, floor - board.position[1] + flat.position[1])
  // What is left of its climb, once the slope ahead or its speed has changed, must not launch it.
  flat.velocity[1] = flat.position[1] < overGround + 1e-6 ? 0 : Math.min(HOP_SPEED, flat.velocity[1])
  const grade = climbOf(board.position, [-Math.sin(board.heading), 0, -Math.cos(board.heading)])
  const push = input.push * (input.fast ? 1 : Math.max(0.5, Math.min(1.45, 1 - grade)))
  // The speed limit applies along the slope, which is longer than its length on the map.
  const limit = speedLimit / Math.hypot(1, grade)
  const glided = glide(flat, { ...input, push }, limit, seconds, overGround)
  let next = lifted(glided, 1)
  // A cliff comes too suddenly for that. Going over the limit there would be a teleport, so the board brakes.
  for (let share = 0.5; share > MIN_SHARE && outruns(board, next, speedLimit, seconds); share /= 2)
    next = lifted(braked(flat, glided, share), 1)
  return next
}
