// `vorld/sim`: the simulator, and what a protocol of one's own is written with.
import type { Protocol } from '../sim/baselines/protocol.js'

export type * from '../sim/baselines/protocol.js'
export { isDue, metresApart, nearestTo, View, xAt, zAt } from '../sim/baselines/reckoning.js'
export { Voronoi } from '../sim/baselines/voronoi.js'
export { InputError } from '../sim/kernel/errors.js'

/** The settings of one run, as a scenario writes them. Paths count from the working folder. */
export interface RunSettings {
  /** `vorld`, a baseline's name, the path of a module, or the protocol itself, which then runs on one thread. */
  protocol?: string | Protocol
  /** Default 1. */
  seed?: number
  [setting: string]: unknown
}

export interface SimulateOptions {
  /** Any number gives the same output. Default: all cores for a large run. */
  threads?: number
  /** Gets each whole second, the unmeasured ones included. `up` is bytes for each peer. */
  onSample?: (sample: { t: number; peers: number } & Record<'recall' | 'drift' | 'up' | 'links', Figure>) => void
  /** Gets what each peer sees at each whole second. */
  onView?: (view: { t: number; id: string; sees: Array<[id: string, x: number, z: number]> }) => void
}

/** Null when there was nothing to measure. */
type Figure = number | null
type Spread = Record<'mean' | 'p99' | 'max', Figure>

/** The figures that programs may rely on. The simulator's reference explains them, and the others. */
export interface Summary {
  consistency: { recall: Figure; ghosts: Figure; pairs: number }
  drift: Spread
  updateAge: Spread
  discovery: { seconds: Spread; missed: Figure }
  islands: Record<'mean' | 'max', Figure>
  bytesPerPeerSecond: { mean: Figure; max: number }
  bytesDownPerPeerSecond: { mean: Figure; max: number }
  bytesByKind: Record<string, number>
  withHeaders: Record<'up' | 'down', Figure>
  framesPerPeerSecond: { mean: Figure }
  dialsPerPeerSecond: { mean: Figure }
  links: { mean: Figure; max: number }
  joins: { count: number; unfinished: number; seconds: Spread; hops: Spread }
  servers?: Record<'count' | 'up' | 'down' | 'upWithHeaders' | 'busiestUp', number>
  protocolMetrics?: Record<string, Figure>
}

/** Resolves to what `vorld sim --json` prints, or rejects with an `InputError`. */
export async function simulate(settings: RunSettings = {}, options: SimulateOptions = {}): Promise<Summary> {
  // A protocol's module, which every thread loads, needs only the helpers.
  const { runOnce } = await import('./jobs/once.js')
  return runOnce(settings, options)
}
