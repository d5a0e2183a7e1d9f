// Vorld's `--parameter`s: the values that each of the overlay's knobs can take.
import { DEFAULT_KNOBS, MAX_LINKS, type Knobs } from '../../overlay/index.js'
import { InputError } from './errors.js'

type Range = readonly [min: number, max: number, isWhole?: boolean]

const SWITCH: Range = [0, 1, true]
const LINKS: Range = [0, MAX_LINKS, true]

const RANGES: Record<keyof Knobs, Range> = {
  looseness: [1e-6, 1e6],
  // With its timeouts, it must stay within half the span of a 16-bit timestamp.
  heartbeatMs: [100, 20_000, true],
  // A peer that sleeps for much longer takes itself to have stalled.
  tickMs: [0, 1000, true],
  stray: [0.01, 2],
  lookAheadMs: [0, 10_000],
  nearLinks: LINKS,
  eagerness: [1, 10],
  farLinks: LINKS,
  minLinks: LINKS,
  hysteresis: [1, 10],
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

export function checkKnobs(given: Readonly<Record<string, number>> = {}): void {
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(RANGES, name))
      throw new InputError(`the protocol has no parameter ${name}; it has ${Object.keys(DEFAULT_KNOBS).join(', ')}`)
    const range = RANGES[name as keyof Knobs]
    const [min, max, isWhole] = range
    if (value >= min && value <= max && (!isWhole || Number.isInteger(value))) continue
    const wanted = range === SWITCH ? '0 or 1' : `a ${isWhole ? 'whole ' : ''}number from ${min} to ${max}`
    throw new InputError(`the parameter ${name} must be ${wanted}`)
  }
}
