// From round trips as a file gives them, with gaps and in any unit, to a delay for every pair of places.
import { InputError } from '../../kernel/errors.js'
import { LIMITS, type Places } from '../../kernel/settings.js'
import { shown } from '../traces/cells.js'
import { MS_IN, type LatencyUnit, type Notes } from './options.js'

/** The round trip between two peers at one place, where the file has none. */
export const LOCAL_RTT_MS = 10
/** No network has a median round trip of so many milliseconds, and none but a LAN of so few microseconds. */
const LEAST_MEDIAN_US = 3000
/** Below this, they could as well be seconds. */
const DOUBTFUL_MS = 2
/** The two directions of a pair differ by more than noise. */
const ASYMMETRY = 0.1
/** The most places through which a detour is sought. */
const MAX_DETOURS = 256
/** Milliseconds that tools write where a probe had no answer. */
const PLACEHOLDERS = new Set([9999, 65_535, 99_999, 999_999])
const MEDIAN_SAMPLES = 100_000

export interface Measured {
  names: readonly string[]
  /** Of each place, where it is first named. */
  lines: readonly number[]
  /** From each place to each. NaN is missing, and so is what lies beyond a row's end. */
  rows: readonly Float32Array[]
  /** If the file says. */
  unit?: LatencyUnit | 'ns'
  isOneWay?: boolean
}

export function sharedMatrix(count: number): Float32Array {
  return new Float32Array(new SharedArrayBuffer(4 * count * count))
}

export function placesFrom(measured: Measured, notes: Notes): Places {
  const { names, lines } = measured
  const { path, warn } = notes
  const unit = notes.unit ?? measured.unit ?? guessUnit(measured.rows, notes)
  const rows = unit === 'ms' ? measured.rows.map(withoutPlaceholders) : measured.rows
  const toOneWayMs = { ...MS_IN, ns: 1e-6 }[unit] / (measured.isOneWay ? 1 : 2)
  const kept = measuredPlaces(rows)
  if (kept.length === 0) throw new InputError(`${path} has no round trip between two places`)
  const count = kept.length
  const oneWayMs = sharedMatrix(count)
  let [missing, uneven] = [0, 0]
  for (const [i, a] of kept.entries()) {
    for (let j = i; j < count; j++) {
      const [there, back] = [rows[a][kept[j]], rows[kept[j]][a]]
      const ms = toOneWayMs * agreed(there, back)
      if (ms > LIMITS.delayMs) {
        const [from, to] = there >= back || !(back > 0) ? [a, kept[j]] : [kept[j], a]
        const pair = `from ${shown(names[from])} to ${shown(names[to])}`
        const limit = `${(2 * LIMITS.delayMs) / 1000} s`
        throw new InputError(`${path}, line ${lines[from]}: the round trip ${pair} is over ${limit}, read in ${unit}`)
      }
      if (i !== j && Number.isNaN(ms)) missing++
      if (there > 0 && back > 0 && Math.abs(there - back) > ASYMMETRY * Math.max(there, back)) uneven++
      oneWayMs[i * count + j] = oneWayMs[j * count + i] = ms === 0 || (i === j && !ms) ? LOCAL_RTT_MS / 2 : ms
    }
  }
  const pairs = (count * (count - 1)) / 2
  fillIn(oneWayMs, count, (i, j) => {
    const [a, b] = [kept[i], kept[j]]
    const pair = `between ${shown(names[a])} and ${shown(names[b])}`
    throw new InputError(`${path}, line ${lines[a]}: there is no round trip ${pair}, nor a third place that has both`)
  })
  if (count < rows.length)
    warn(`${path}: ${rows.length - count} of ${rows.length} places have no round trip, and are left out`)
  if (missing > 0)
    warn(`${path}: ${missing} of ${pairs} pairs are missing, and take the shortest way through a third place`)
  if (uneven > 0) warn(`${path}: ${uneven} of ${pairs} pairs differ by direction, and take the mean of both`)
  return { weights: kept.map(() => 1), oneWayMs }
}

function withoutPlaceholders(row: Float32Array): Float32Array {
  return row.map(ms => (PLACEHOLDERS.has(ms) ? NaN : ms))
}

/** A 0 beside a real figure is a gap, as in a triangle that is padded with zeros. */
function agreed(there: number, back: number): number {
  if (there > 0) return back > 0 ? (there + back) / 2 : there
  if (back > 0) return back
  return there === 0 && back === 0 ? 0 : NaN
}

function measuredPlaces(rows: readonly Float32Array[]): number[] {
  const all = [...rows.keys()]
  if (all.length === 1) return rows[0][0] > 0 ? all : []
  return all.filter(a => all.some(b => a !== b && (rows[a][b] > 0 || rows[b][a] > 0)))
}

function guessUnit(rows: readonly Float32Array[], { path, warn }: Notes): LatencyUnit {
  const step = Math.ceil(rows.length ** 2 / MEDIAN_SAMPLES)
  const some = rows.flatMap((row, index) => (index % step === 0 ? Array.from(row).filter(value => value > 0) : []))
  const sorted = Float32Array.from(some).sort()
  if (sorted.at(-1)! < DOUBTFUL_MS) warn(`${path} is read in milliseconds; if it has seconds, give the latency's unit`)
  if (!(sorted[sorted.length >> 1] >= LEAST_MEDIAN_US)) return 'ms'
  warn(`${path} is read in microseconds, since its figures are so large`)
  return 'us'
}

/** Detours are made of measured pairs alone. */
function fillIn(oneWayMs: Float32Array, count: number, fail: (a: number, b: number) => never): void {
  const measured = oneWayMs.slice()
  const detour = (a: number, b: number, step: number): number => {
    let least = Infinity
    for (let via = 0; via < count; via += step) {
      const ms = measured[a * count + via] + measured[b * count + via]
      if (ms < least) least = ms
    }
    return least === Infinity && step > 1 ? detour(a, b, 1) : least
  }
  for (let a = 0; a < count; a++) {
    for (let b = a + 1; b < count; b++) {
      if (!Number.isNaN(measured[a * count + b])) continue
      const ms = detour(a, b, Math.ceil(count / MAX_DETOURS))
      oneWayMs[a * count + b] = oneWayMs[b * count + a] = ms === Infinity ? fail(a, b) : ms
    }
  }
}
