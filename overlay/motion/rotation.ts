// Orientations and spins, each packed into one integer.
import type { Quaternion, Vector3 } from '../types.js'

/** No unit quaternion packs to zero. */
export const NO_ORIENTATION = 0

const STEPS = 511
/** Radians a second in one step of a spin: up to four turns a second. */
const SPIN_STEP = 0.05

/** "Smallest three": two bits say which component is largest, and ten bits hold each of the others. */
export function packOrientation(turn: Readonly<Quaternion>): number {
  let largest = 0
  for (let i = 1; i < 4; i++) if (Math.abs(turn[i]) > Math.abs(turn[largest])) largest = i
  const scale = (Math.sign(turn[largest]) * STEPS * Math.SQRT2) / Math.hypot(...turn)
  if (!Number.isFinite(scale)) return NO_ORIENTATION
  let packed = largest
  for (let i = 0; i < 4; i++) if (i !== largest) packed = (packed << 10) | (Math.round(turn[i] * scale) + STEPS)
  return packed
}

export function unpackOrientation(packed: number): Quaternion {
  const turn: Quaternion = [0, 0, 0, 0]
  const largest = packed >>> 30
  for (let i = 3; i >= 0; i--) {
    if (i === largest) continue
    turn[i] = ((packed & 1023) - STEPS) / (STEPS * Math.SQRT2)
    packed >>>= 10
  }
  const rest = Math.hypot(...turn)
  // Only a made-up packing has a rest above 1; it is scaled back to a rotation.
  if (rest > 1) for (let i = 0; i < 4; i++) turn[i] /= rest
  else turn[largest] = Math.sqrt(1 - rest * rest)
  return turn
}

export function packSpin(spin: Readonly<Vector3>): number {
  const steps = (value: number): number => Math.max(-STEPS, Math.min(STEPS, Math.round(value / SPIN_STEP))) & 1023
  return (steps(spin[0]) << 20) | (steps(spin[1]) << 10) | steps(spin[2])
}

export function unpackSpin(packed: number): Vector3 {
  const field = (shift: number): number => ((packed << (22 - shift)) >> 22) * SPIN_STEP
  return [field(20), field(10), field(0)]
}

/** `turn` after `seconds` of `spin` about the world's axes. */
export function spun(turn: Readonly<Quaternion>, spin: Readonly<Vector3>, seconds: number): Quaternion {
  const rate = Math.hypot(...spin)
  if (rate === 0) return [...turn]
  const scale = Math.sin((rate * seconds) / 2) / rate
  return multiply([spin[0] * scale, spin[1] * scale, spin[2] * scale, Math.cos((rate * seconds) / 2)], turn)
}

/** The rotation that leads from `from` to `to`, as an axis scaled by its angle in radians. */
export function turnBetween(from: Readonly<Quaternion>, to: Readonly<Quaternion>): Vector3 {
  const [x, y, z, w] = multiply(to, [-from[0], -from[1], -from[2], from[3]])
  const sine = Math.hypot(x, y, z)
  const scale = sine === 0 ? 0 : ((w < 0 ? -2 : 2) * Math.atan2(sine, Math.abs(w))) / sine
  return [x * scale, y * scale, z * scale]
}

function multiply([ax, ay, az, aw]: Readonly<Quaternion>, [bx, by, bz, bw]: Readonly<Quaternion>): Quaternion {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz
  ]
}
