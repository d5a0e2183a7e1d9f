// What the name of a column says: its role, and perhaps its unit.
import { METRES_IN, SECONDS_IN } from './options.js'

export type Role = 't' | 'frame' | 'id' | 'x' | 'y' | 'z'

export interface Name {
  role: Role
  /** It is the role's own word, and so goes before another name for the same. */
  isExact: boolean
  /** Seconds or metres in its unit; NaN for one that is not known here. */
  scale?: number
  /** Whose id or place it is, as in `vehicle_x`. */
  kind?: string
}

const AGENT = '(agent|node|ped|pedestrian|person|peer|player|user|avatar|vehicle|veh|container|track|object|entity)'
const KIND = new RegExp(`^${AGENT}$`)
const axis = (letter: string): RegExp =>
  new RegExp(`^(${AGENT} ?)?((pos|position|loc|location|coord|world|local) ?)?${letter}( ?(pos|position|coord))?$`)
const PATTERNS: Array<[Role, RegExp]> = [
  ['t', /^(t|ts|((time ?step|date|sim|simulation|elapsed) ?)?time|time ?stamp|seconds|secs?)$/],
  ['frame', /^frame( ?(id|no|nr|num|number|index))?$/],
  ['id', new RegExp(`^(id|${AGENT}( ?(id|no|nr|number))?)$`)],
  ['x', axis('x')],
  ['y', axis('y')],
  ['z', axis('z')]
]
const SPELLINGS: Record<string, string> = {
  sec: 's',
  secs: 's',
  seconds: 's',
  msec: 'ms',
  millis: 'ms',
  milliseconds: 'ms',
  µs: 'us',
  second: 's',
  minutes: 'min',
  metre: 'm',
  meter: 'm',
  metres: 'm',
  meters: 'm',
  feet: 'ft'
}

/** As in `Time (ms)`, `pos_x` or `x [cm]`. */
export function readName(cell: string): Name | undefined {
  const words = cell
    .toLowerCase()
    .split(/[\s_./()[\]-]+/)
    .filter(word => word !== '')
  const roleOf = (some: readonly string[]): Role | undefined =>
    PATTERNS.find(([, pattern]) => pattern.test(some.join(' ')))?.[0]
  const plain = roleOf(words)
  const kind = KIND.test(words[0]) ? words[0] : undefined
  if (plain) return { role: plain, isExact: words[0] === plain, kind }
  const role = roleOf(words.slice(0, -1))
  if (!role || role === 'id' || role === 'frame') return undefined
  const scale = scaleOf(role, words.at(-1)!)
  // Outside brackets, the last word may be anything, as in `x_velocity`.
  return scale === undefined && !/[([]/.test(cell)
    ? undefined
    : { role, isExact: words[0] === role, scale: scale ?? NaN, kind }
}

/** Seconds or metres in a unit, which may stand in brackets. */
export function scaleOf(role: Role, written: string): number | undefined {
  const unit = written.toLowerCase().replace(/[\s()[\]]/g, '')
  const units = new Map(Object.entries(role === 't' ? SECONDS_IN : METRES_IN))
  return units.get(Object.hasOwn(SPELLINGS, unit) ? SPELLINGS[unit] : unit)
}
