// What a scene's routes amount to: curves that clocks play into fields, and events that switch clocks and lights.
import { quoted } from '../scene/mistakes.js'
import { valueAt, type Curve } from '../../world/behaviours/built-in/curve.js'
import type { Channel } from '../../world/behaviours/built-in/keyframes.js'
import { chunks, groupBy } from '../../model/lists.js'
import { rotationOf, type Fields } from './graph/fields.js'
import {
  COORDINATES,
  INTERPOLATORS,
  knownType,
  LIGHTS,
  MATERIALS,
  TRANSFORMS,
  type Node,
  type Route
} from './graph/nodes.js'

/** Numbers in one value; for coordinates, in one of a value's points. */
const WIDTHS: Record<string, number> = {
  Position: 3,
  Orientation: 4,
  Color: 3,
  Scalar: 1,
  Coordinate: 3,
  Coordinate2D: 2
}
/** The nodes that can be animated, and for each of their fields the kind of interpolator that it takes. */
const ANIMATED: Array<[types: string[], kinds: Record<string, string>]> = [
  [TRANSFORMS, { translation: 'Position', rotation: 'Orientation', scale: 'Position' }],
  [MATERIALS, { diffusecolor: 'Color', emissivecolor: 'Color', basecolor: 'Color', transparency: 'Scalar' }],
  [LIGHTS, { color: 'Color', intensity: 'Scalar' }],
  [COORDINATES, { point: 'Coordinate' }],
  [['Extrusion'], { crosssection: 'Coordinate2D', scale: 'Coordinate2D', spine: 'Coordinate' }]
]
/** Our events for a sensor's output: one for a time, and two for what turns true and false. */
const EVENTS: Record<string, Record<string, string[]>> = {
  TouchSensor: { touchtime: ['pressed'], isactive: ['turned-on', 'turned-off'], isover: ['turned-on', 'turned-off'] },
  ProximitySensor: { entertime: ['first-in'], exittime: ['last-out'], isactive: ['first-in', 'last-out'] },
  TimeSensor: { cycletime: ['cycled'], isactive: ['started', 'stopped'] }
}
const CLOCK_MESSAGES = {
  starttime: ['start'],
  stoptime: ['stop'],
  pausetime: ['stop'],
  resumetime: ['resume'],
  enabled: ['enable', 'disable']
}
const LIGHT_MESSAGES = { on: ['turn-on', 'turn-off'] }
/** For a curve that is played through another. */
const RESAMPLED_KEYS = 48
const MAX_IN_SERIES = 8
const STEPS_PER_COLOUR = 6
/** Seconds since 1970. A later start is how files say "not yet". */
const LATEST_START = 4e9

export interface Animation extends Curve {
  /** The TimeSensor. */
  clock: Node
}

export interface Signal {
  from: Node
  event: string
  to: Node
  message: string
}

const kindOf = ({ type }: Node): string => type.replace('Interpolator', '')
const entryOf = <Value>(table: Record<string, Value> | undefined, key: string): Value | undefined =>
  table && Object.hasOwn(table, key) ? table[key] : undefined

export class Animations {
  readonly signals: Signal[] = []
  private readonly into: Map<Node, Route[]>
  private readonly outOf: Map<Node, Signal[]>
  private readonly found = new Map<Route, Animation[]>()
  private readonly clockNames = new Map<Node, string>()

  constructor(
    routes: readonly Route[],
    private readonly fields: Fields
  ) {
    const curved = routes.filter(route => !this.takeSignal(route) && this.carriesCurve(route))
    this.into = groupBy(curved, ({ to }) => to)
    this.outOf = groupBy(this.signals, ({ from }) => from)
  }

  /** Values of a rotation are quaternions. */
  of(node: Node | undefined, field: string): Animation[] {
    const routes = (node && this.into.get(node)) ?? []
    return routes.filter(({ input }) => input === field.toLowerCase()).flatMap(route => this.along(route, []))
  }

  signalsFrom(node: Node): Signal[] {
    const signals = this.outOf.get(node) ?? []
    const isAlso = ({ event, to }: Signal, other: string): boolean =>
      signals.some(one => one.event === event && one.to === to && one.message === other)
    // An event that is routed to both startTime and stopTime toggles the clock.
    return signals
      .filter(signal => !(signal.message === 'stop' && isAlso(signal, 'start')))
      .map(signal => (signal.message === 'start' && isAlso(signal, 'stop') ? { ...signal, message: 'toggle' } : signal))
  }

  /** All of a track that comes from its TimeSensor. */
  timingOf(clock: Node): Channel {
    const { fields, clockNames } = this
    if (!clockNames.has(clock)) clockNames.set(clock, String(clockNames.size + 1))
    const [start, stop] = [fields.number(clock, 'startTime', 0), fields.number(clock, 'stopTime', 0)]
    const [loop, seconds] = [fields.flag(clock, 'loop', false), fields.number(clock, 'cycleInterval', 1)]
    if (seconds <= 0) fields.mistake(clock, 'cycleInterval', 'must be over 0')
    const running =
      loop &&
      stop <= start &&
      start < LATEST_START &&
      fields.number(clock, 'pauseTime', 0) <= fields.number(clock, 'resumeTime', 0)
    const enabled = fields.flag(clock, 'enabled', true)
    return { clock: clockNames.get(clock), seconds: Math.max(0.001, seconds), loop, running, enabled }
  }

  private takeSignal({ from, output, to, input }: Route): boolean {
    const events = entryOf(entryOf(EVENTS, from.type), output)
    const table = to.type === 'TimeSensor' ? CLOCK_MESSAGES : LIGHTS.includes(to.type) ? LIGHT_MESSAGES : undefined
    const messages = entryOf<string[]>(table, input)
    if (!events || events.length !== messages?.length) return false
    events.forEach((event, index) => this.signals.push({ from, event, to, message: messages[index] }))
    return true
  }

  private carriesCurve(route: Route): boolean {
    const { from, output, to, input, place } = route
    const given =
      from.type === 'TimeSensor' && output === 'fraction'
        ? 'Scalar'
        : INTERPOLATORS.includes(from.type) && output === 'value' && kindOf(from)
    const kinds = INTERPOLATORS.includes(to.type)
      ? { fraction: 'Scalar' }
      : ANIMATED.find(([types]) => types.includes(to.type))?.[1]
    if (given === entryOf(kinds, input)) return true
    // A node that is left out has its warning already.
    if (knownType(from.type) && knownType(to.type))
      this.fields.report.warn(
        place,
        `A ROUTE from a ${from.type}'s ${quoted(output)} to a ${to.type}'s ${quoted(input)} is not supported, and is left out.`
      )
    return false
  }

  private along(route: Route, after: readonly Node[]): Animation[] {
    const { from } = route
    if (from.type === 'TimeSensor') return [{ clock: from, keys: [0, 1], values: [0, 1] }]
    if (after.includes(from) || after.length > MAX_IN_SERIES)
      return this.fields.report.warn(route.place, 'Interpolators in a ring or so long a row are left out.') ?? []
    if (!this.found.has(route)) {
      const curve = this.curveOf(from)
      const animations = (this.into.get(from) ?? []).flatMap(inner =>
        this.along(inner, [...after, from]).flatMap((pace): Animation[] => {
          if (!curve) return []
          if (inner.from.type === 'TimeSensor') return [{ ...curve, clock: pace.clock }]
          const keys = evenKeys(RESAMPLED_KEYS)
          const values = keys.flatMap(key => valueAt(curve, valueAt(pace, key)[0], kindOf(from) === 'Orientation'))
          return [{ clock: pace.clock, keys, values }]
        })
      )
      this.found.set(route, animations.slice(0, 64))
    }
    return this.found.get(route)!
  }

  private curveOf(node: Node): Curve | undefined {
    const [kind, { fields }] = [kindOf(node), this]
    const [keys, given] = [fields.list(node, 'key', 1), fields.list(node, 'keyValue', WIDTHS[kind])]
    const each = given.length / WIDTHS[kind] / keys.length
    if (keys.length === 0) return undefined
    if (keys.some((key, index) => key < keys[index - 1])) return fields.mistake(node, 'key', 'must not fall')
    if (kind.startsWith('Coordinate') ? !(each >= 1 && Number.isInteger(each)) : each !== 1)
      return fields.mistake(node, 'keyValue', `has ${given.length / WIDTHS[kind]} values for ${keys.length} keys`)
    if (kind === 'Color') return byHue({ keys, values: given })
    return { keys, values: kind === 'Orientation' ? chunks(given, 4).flatMap(turn => rotationOf(turn, node)) : given }
  }
}

/** With each value, of `width` numbers, replaced. */
export function mapped(animation: Animation, width: number, map: (value: number[]) => readonly number[]): Animation {
  return { ...animation, values: chunks(animation.values, width).flatMap(map) }
}

export function evenKeys(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index / (count - 1))
}

/** X3D blends colours round the colour wheel, so red passes through yellow on its way to green. */
function byHue(curve: Curve): Curve {
  const points = curve.keys.map((key, index) => [key, ...toHsv(curve.values.slice(3 * index, 3 * index + 3))])
  const steps = points.flatMap((to, index) => {
    const from = points[Math.max(0, index - 1)]
    const [fromHue, toHue] = [from[2] > 0 ? from[1] : to[1], to[2] > 0 ? to[1] : from[1]]
    const turn = ((toHue - fromHue + 9) % 6) - 3
    return (turn === 0 ? [1] : evenKeys(STEPS_PER_COLOUR + 1).slice(1)).map(share => {
      const [key, , saturation, value] = from.map((part, at) => part * (1 - share) + to[at] * share)
      return {
        key: Math.min(to[0], Math.max(from[0], key)),
        colour: fromHsv(fromHue + turn * share + 6, saturation, value)
      }
    })
  })
  return { keys: steps.map(({ key }) => key), values: steps.flatMap(({ colour }) => colour) }
}

/** The hue is from 0 to 6. */
function toHsv(colour: readonly number[]): number[] {
  const [value, chroma] = [Math.max(...colour), Math.max(...colour) - Math.min(...colour)]
  const top = colour.indexOf(value)
  return chroma === 0 || value <= 0
    ? [0, 0, value]
    : [(2 * top + (colour[(top + 1) % 3] - colour[(top + 2) % 3]) / chroma + 6) % 6, chroma / value, value]
}

function fromHsv(hue: number, saturation: number, value: number): number[] {
  return [5, 3, 1].map(
    start => value * (1 - saturation * Math.max(0, Math.min((start + hue) % 6, 4 - ((start + hue) % 6), 1)))
  )
}
