// Velocity and acceleration for a source that gives only positions, after PARADISE's position-history protocol:
// a parabola through the last three positions where the path is smooth, a line through the last two at a sharp turn.
import type { Vector3 } from '../types.js'

/** Positions closer in time than this are mostly noise, so the older ones stay. */
const MIN_SPACING_MS = 80
/** After a longer gap the past says nothing. */
const MAX_SPACING_MS = 2000
/** A path that bends by more than 60° at its middle point has turned, not curved. */
const SMOOTH_COSINE = 0.5

interface Sample {
  time: number
  position: Vector3
}

export interface Estimate {
  velocity: Vector3
  acceleration: Vector3
  /** With no new position for this long, the source has stopped. */
  validMs: number
}

export class PositionHistory {
  private samples: Sample[] = []

  clear(): void {
    this.samples = []
  }

  add(time: number, position: Readonly<Vector3>): Estimate {
    const latest: Sample = { time, position: [...position] }
    const past = this.samples.filter(sample => time - sample.time >= MIN_SPACING_MS).slice(-2)
    if (past.length > 0 && time - past[past.length - 1].time > MAX_SPACING_MS) past.length = 0
    const newest = this.samples.at(-1)
    if (!newest || time - newest.time >= MIN_SPACING_MS) this.samples = [...past, latest]
    return estimate([...past, latest])
  }
}

function estimate(samples: readonly Sample[]): Estimate {
  if (samples.length < 2) return { velocity: [0, 0, 0], acceleration: [0, 0, 0], validMs: 0 }
  const [middle, last] = samples.slice(-2)
  const after = slope(middle, last)
  const validMs = 2.5 * (last.time - middle.time)
  const line: Estimate = { velocity: after, acceleration: [0, 0, 0], validMs }
  if (samples.length < 3) return line
  const before = slope(samples[0], middle)
  const along = before[0] * after[0] + before[1] * after[1] + before[2] * after[2]
  if (along <= SMOOTH_COSINE * Math.hypot(...before) * Math.hypot(...after)) return line
  const acceleration = each(axis => (2000 * (after[axis] - before[axis])) / (last.time - samples[0].time))
  const velocity = each(axis => after[axis] + (acceleration[axis] * (last.time - middle.time)) / 2000)
  return { velocity, acceleration, validMs }
}

function slope(from: Sample, to: Sample): Vector3 {
  return each(axis => (1000 * (to.position[axis] - from.position[axis])) / (to.time - from.time))
}

function each(value: (axis: number) => number): Vector3 {
  return [value(0), value(1), value(2)]
}
