// Vorld's `--parameter`s: the values that each of the overlay's knobs can take.
import { DEFAULT_KNOBS, MAX_LINKS, type Knobs } from '../../overlay/index.js'
import { checkParameters, type Limit, type Parameters } from './parameters.js'

const SWITCH: Limit = { least: 0, most: 1, isWhole: true }
const LINKS: Limit = { least: 0, most: MAX_LINKS, isWhole: true }

const LIMITS: Record<keyof Knobs, Limit> = {
  looseness: { least: 1e-6, most: 1e6 },
  // With its timeouts, it must stay within half the span of a 16-bit timestamp.
  heartbeatMs: { least: 100, most: 20_000, isWhole: true },
  // A peer that sleeps for much longer takes itself to have stalled.
  tickMs: { least: 0, most: 1000, isWhole: true },
  stray: { least: 0.01, most: 2 },
  lookAheadMs: { least: 0, most: 10_000 },
  nearLinks: LINKS,
  eagerness: { least: 1, most: 10 },
  farLinks: LINKS,
  minLinks: LINKS,
  hysteresis: { least: 1, most: 10 },
  relays: SWITCH,
  hints: SWITCH,
  turns: SWITCH,
  distanceScaling: SWITCH,
  piggyback: SWITCH,
  quietLinks: SWITCH,
  routedJoins: SWITCH,
  partitionRepair: SWITCH,
  congestionControl: SWITCH,
  spotChecks: SWITCH
}

export function checkKnobs(given: Parameters = {}): void {
  checkParameters(given, Object.keys(DEFAULT_KNOBS), LIMITS)
}
