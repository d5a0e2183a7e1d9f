import { streamFor } from '../../kernel/random.js'
import type { WanderOptions } from './wander.js'

/** Recorded movement, in memory that threads share. */
export interface Rows {
  readonly ids: readonly string[]
  readonly startSeconds: number
  /** Four for each row, in order of time: milliseconds, agent, x and z. */
  readonly rows: Float64Array
  /** For each row, its agent's next. */
  readonly following: Int32Array
}

export type Recipe = WanderOptions | Rows

/** What movement does to agents, who are numbered from 0. Velocities hold until the agent's next step. */
export interface MovementSink {
  /** An agent's first step is its entrance, and one after its exit is its return. */
  step(agent: number, x: number, z: number, vx: number, vz: number): void
  exit(agent: number): void
}

export type Exit = 'leave' | 'crash'

/** Tells how each exit goes, in turn. */
export function exitsFor(seed: number, { exit, crashes }: { exit?: Exit; crashes?: number }): () => Exit {
  const [random, share] = [streamFor(seed, 'exits'), crashes ?? Number(exit === 'crash')]
  return () => (random() < share ? 'crash' : 'leave')
}

/** Who goes where, played once in order of time. Milliseconds count from `startSeconds`. */
export interface Movement {
  /** From which another thread makes the same movement. */
  readonly recipe?: Recipe
  readonly ids: readonly string[]
  /** A whole number. */
  readonly startSeconds: number
  readonly endMs: number
  /** The square that the agents keep to, give or take a turn: its corner and its side. */
  readonly area: { readonly x: number; readonly z: number; readonly size: number }
  /** When something next happens; infinite when nothing is left. */
  readonly nextMs: number
  /** Plays all that happens at `nextMs`. */
  play(sink: MovementSink): void
}
