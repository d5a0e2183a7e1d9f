// The nine ways of dead reckoning in IEEE 1278.1, in Earth-centred coordinates.
import { spun } from '../../../overlay/index.js'
import type { Pose, Quaternion, Vector3 } from '../../world/index.js'
import { add, cross, directionOf, dotOf, length, rotate, scaled, UPRIGHT, ZERO } from '../../model/maths.js'
import { FROZEN, type EntityState } from './pdu/types.js'

export const [STEADY, STEADY_TURNING] = [2, 3]
const MOVING = [2, 3, 4, 5, 6, 7, 8, 9]
const TURNING = [3, 4, 7, 8]
const ACCELERATING = [4, 5, 8, 9]
/** Their velocity and acceleration are along the entity's own axes. */
const OF_THE_BODY = [6, 7, 8, 9]
/** Below this many radians, the closed forms lose more digits than a straight line is wrong by. */
const SLIGHT = 1e-4

export type Reckonable = Pick<
  EntityState,
  'algorithm' | 'appearance' | 'location' | 'orientation' | 'velocity' | 'acceleration' | 'angularVelocity'
>

/** From the entity's axes (forward, right, down) to the Earth's: by phi about x, theta about y, and psi about z. */
export function attitudeOf([psi, theta, phi]: Readonly<Vector3>): Quaternion {
  return spun(spun(spun(UPRIGHT, [phi, 0, 0], 1), [0, theta, 0], 1), [0, 0, psi], 1)
}

export function orientationOf(attitude: Readonly<Quaternion>): Vector3 {
  const [forward, right] = [rotate(attitude, [1, 0, 0]), rotate(attitude, [0, 1, 0])]
  const [psi, theta] = [Math.atan2(forward[1], forward[0]), Math.atan2(-forward[2], Math.hypot(forward[0], forward[1]))]
  // Measured from where psi and theta alone would leave it, so it is right even where psi is arbitrary.
  const level = attitudeOf([psi, theta, 0])
  return [psi, theta, Math.atan2(dotOf(right, rotate(level, [0, 0, 1])), dotOf(right, rotate(level, [0, 1, 0])))]
}

/** Whether a steady velocity and spin would soon be wrong. */
export function isCurved({ algorithm, acceleration, angularVelocity }: Reckonable): boolean {
  return (
    (ACCELERATING.includes(algorithm) && length(acceleration) > 0) ||
    (OF_THE_BODY.includes(algorithm) && length(angularVelocity) > 0)
  )
}

export function reckon(state: Reckonable, seconds: number): Pose {
  const { algorithm, location, angularVelocity } = state
  const attitude = attitudeOf(state.orientation)
  if (!MOVING.includes(algorithm) || state.appearance & FROZEN)
    return { position: location, rotation: attitude, velocity: ZERO, spin: ZERO }
  const turning = rotate(attitude, angularVelocity)
  const spin = TURNING.includes(algorithm) ? turning : ZERO
  const { way, velocity } = OF_THE_BODY.includes(algorithm)
    ? carried(rotate(attitude, state.velocity), rotate(attitude, gainOf(state)), turning, seconds)
    : carried(state.velocity, ACCELERATING.includes(algorithm) ? state.acceleration : ZERO, ZERO, seconds)
  return { position: add(location, way), rotation: spun(attitude, spin, seconds), velocity, spin }
}

/** How the velocity changes along the entity's axes: its acceleration, less what only turns it. */
function gainOf({ algorithm, acceleration, angularVelocity, velocity }: Reckonable): Readonly<Vector3> {
  return ACCELERATING.includes(algorithm) ? add(acceleration, cross(angularVelocity, velocity), -1) : ZERO
}

/** For a velocity `start + gain × t` that `turning` carries round. */
function carried(
  start: Readonly<Vector3>,
  gain: Readonly<Vector3>,
  turning: Readonly<Vector3>,
  seconds: number
): { way: Vector3; velocity: Vector3 } {
  const [axis, rate] = [directionOf(turning), length(turning)]
  const angle = rate * seconds
  const straight = add(scaled(start, seconds), gain, seconds ** 2 / 2)
  const velocity = rotate(spun(UPRIGHT, turning, seconds), add(start, gain, seconds))
  if (!axis || Math.abs(angle) < SLIGHT) return { way: straight, velocity }
  const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
  const swept = (vector: Readonly<Vector3>, along: number, across: number): Vector3 =>
    add(scaled(add(vector, axis, -dotOf(vector, axis)), along), cross(axis, vector), across)
  const around = add(
    swept(start, sine / rate, (1 - cosine) / rate),
    swept(gain, (cosine + angle * sine - 1) / rate ** 2, (sine - angle * cosine) / rate ** 2)
  )
  return { way: add(around, axis, dotOf(straight, axis)), velocity }
}
