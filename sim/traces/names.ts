// What the name of a column says: its role, and perhaps its unit.
import { METRES_IN, SECONDS_IN } from './options.js'

export type Role = 't' | 'frame' | 'id' | 'x' | 'y' | 'z'

export interface Name {
  role: Role
  /** It is the role's own word, and so goes before another name for the same. */
  isExact: boolean
  /** Seconds or metres in its unit; NaN for one that is not known here. */
  scale?: number
}

const AGENT = '(agent|node|ped|pedestrian|person|peer|player|user|avatar|vehicle|veh|track|object|entity)'
const axis = (letter: string): RegExp =>
  new RegExp(`^((pos|position|loc|location|coord|world|local) ?)?${letter}( ?(pos|position|coord))?$`)
const PATTERNS: Array<[Role, RegExp]> = [
  ['t', /^(t|ts|time|time ?stamp|seconds|secs?)$/],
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
  minutes: 'min',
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
  if (plain) return { role: plain, isExact: words[0] === plain }
  const role = roleOf(words.slice(0, -1))
  if (!role || role === 'id' || role === 'frame') return undefined
  const units = new Map(Object.entries(role === 't' ? SECONDS_IN : METRES_IN))
  const unit = words.at(-1)!
  const scale = units.get(Object.hasOwn(SPELLINGS, unit) ? SPELLINGS[unit] : unit)
  // Outside brackets, the last word may be anything, as in `x_velocity`.
  return scale === undefined && !/[([]/.test(cell)
    ? undefined
    : { role, isExact: words[0] === role, scale: scale ?? NaN }
}
