// What passes between a swarm's coordinator and its processes. Times are those of `sharedNow`.
import type { Vector3 } from '../../src/index.js'

/** Milliseconds on a clock that all processes of one machine share. */
export const sharedNow = (): number => Number(process.hrtime.bigint() / 1000n) / 1000

export interface Course {
  atMs: number
  position: Vector3
  velocity: Vector3
}

/** A call of one of the child's handlers. One with a `ticket` gets a reply with the same ticket. */
export interface Request {
  name: string
  args: unknown[]
  ticket?: number
}

export type Reply = { ticket: number } & ({ value: unknown } | { error: string })

/** Totals since a peer entered. Bytes and frames are of the overlay and of gossip, as in the simulator. */
export const COUNTERS = ['up', 'down', 'framesUp', 'framesDown', 'gossipUp', 'dials'] as const
export type Counters = Record<(typeof COUNTERS)[number], number>

/** One peer at one moment. Positions are reckoned back to it from when its process got round to looking. */
export interface Observation {
  agent: number
  position: Vector3
  sees: Array<{ id: string; position: Vector3; ageMs: number }>
  values: Array<[id: string, value: number]>
  links: number
  counters: Counters
}
