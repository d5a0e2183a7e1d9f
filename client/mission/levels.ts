// A mission is the property `levels` of a scene's object `mission`. These are its rules, with no page in them.
import type { Json, Vector3 } from '../../src/browser.js'
import { isVector } from '../../kit/three/survey.js'

export const GATE_RADIUS = 2.6
const MAX_TASK_LENGTH = 160
/** A longer step is a teleport, which passes no gate. */
const MAX_STEP = 15

export interface Level {
  task: string
  /** Places to ride through, in their order. */
  gates: Vector3[]
  /** From the first gate to the last. */
  seconds: number
  /** After the gates: an event that the visitor must cause, in an object whose name begins so. */
  event?: { name: string; object: string }
}

export interface Progress {
  passed: number
  /** When the first gate was passed, in seconds. */
  since?: number
}

export function levelsOf(given: Json | undefined): Level[] {
  return (Array.isArray(given) ? given : []).flatMap(level => {
    if (typeof level !== 'object' || level === null || Array.isArray(level) || typeof level.task !== 'string') return []
    const { task, gates, seconds, event, object } = level
    const read: Level = {
      task: task.slice(0, MAX_TASK_LENGTH),
      gates: Array.isArray(gates) ? gates.filter(isVector) : [],
      seconds: typeof seconds === 'number' ? seconds : Infinity,
      event: typeof event === 'string' ? { name: event, object: typeof object === 'string' ? object : '' } : undefined
    }
    return read.gates.length > 0 || read.event ? [read] : []
  })
}

/** The whole step counts, since a fast rider on a slow machine is never seen inside the gate. */
function passes([x, , z]: Vector3, from: Vector3, to: Vector3): boolean {
  const [dx, dz] = [to[0] - from[0], to[2] - from[2]]
  const along = Math.max(0, Math.min(1, ((x - from[0]) * dx + (z - from[2]) * dz) / (dx * dx + dz * dz || 1)))
  return Math.hypot(dx, dz) < MAX_STEP && Math.hypot(from[0] + along * dx - x, from[2] + along * dz - z) < GATE_RADIUS
}

export function afterStep(level: Level, progress: Progress, from: Vector3, to: Vector3, now: number): Progress {
  const { gates, seconds } = level
  const { passed, since = now } = progress
  if (passed === gates.length) return progress
  if (now - since > seconds) return { passed: 0 }
  return passes(gates[passed], from, to) ? { passed: passed + 1, since } : progress
}

/** Radians to the right of the heading, from -π to π. */
export function bearingOf(gate: Vector3, position: Readonly<Vector3>, heading: number): number {
  const angle = Math.atan2(gate[0] - position[0], position[2] - gate[2]) + heading
  return Math.atan2(Math.sin(angle), Math.cos(angle))
}
