import { z } from 'zod'
import { add, distance, lerp } from '../../../model/maths.js'
import type { Vector3 } from '../../../model/objects.js'
import { define, duration, vector, type Context } from './define.js'
import { TICK_SECONDS, velocityBetween } from './motion.js'
import { reading, stopwatch, stopwatchMessages, type Stopwatch } from './stopwatch.js'

const schema = z.strictObject({
  points: z
    .array(vector)
    .min(1)
    .max(128)
    .refine(points => points.flat().some(part => Math.abs(part) >= 0.001), 'one of them must differ from [0, 0, 0]'),
  speed: z.number().min(0.001).max(1000).default(1),
  mode: z.enum(['loop', 'back-and-forth', 'once']).default('loop'),
  pause: duration.default(0),
  phase: z.number().min(0).max(1).default(0),
  running: z.boolean().default(true)
})

type Settings = z.output<typeof schema>
type State = Stopwatch & { arrivals: number }
type Self = Context<State, typeof schema>

interface Leg {
  from: Vector3
  to: Vector3
  /** The number of the point that it leads to; 0 is where the object was put. */
  point: number
  seconds: number
}

function legsOf({ points, speed, mode }: Settings): Leg[] {
  const places: Vector3[] = [[0, 0, 0], ...points]
  const out = [...places.keys()]
  const order = [...out, ...{ loop: [0], 'back-and-forth': out.toReversed().slice(1), once: [] }[mode]]
  return order
    .slice(1)
    .map((point, index) => {
      const [from, to] = [places[order[index]], places[point]]
      return { from, to, point, seconds: distance(from, to) / speed }
    })
    .filter(({ seconds }) => seconds > 0)
}

/** Where it is after running so long, and how many legs it has finished. */
function progress(legs: Leg[], settings: Settings, running: number): { offset: Vector3; arrivals: number } {
  const { pause, mode, phase } = settings
  const round = legs.reduce((sum, leg) => sum + leg.seconds + pause, 0)
  const seconds = running + phase * round
  const rounds = mode === 'once' ? 0 : Math.floor(seconds / round)
  let rest = seconds - rounds * round
  let index = 0
  while (index < legs.length - 1 && rest >= legs[index].seconds + pause) rest -= legs[index++].seconds + pause
  const share = Math.min(1, rest / legs[index].seconds)
  const arrivals = rounds * legs.length + index + (share === 1 ? 1 : 0)
  return { offset: lerp(legs[index].from, legs[index].to, share), arrivals }
}

const firstArrivals = (settings: Settings): number => progress(legsOf(settings), settings, 0).arrivals

function glide(self: Self): { legs: Leg[]; arrivals: number } {
  const legs = legsOf(self.settings)
  const [now, next] = [0, TICK_SECONDS].map(ahead =>
    progress(legs, self.settings, reading(self.state, self.time + ahead))
  )
  self.move({ position: add(self.origin.position, now.offset), velocity: velocityBetween(now.offset, next.offset) })
  return { legs, arrivals: now.arrivals }
}

export const path = define(schema, {
  moves: true,
  events: { arrived: [] },
  state: (settings): State => ({ ...stopwatch(settings), arrivals: firstArrivals(settings) }),
  start: glide,
  tick(self) {
    const { legs, arrivals } = glide(self)
    // Passing a point without stopping is no news, and so costs no signed update.
    const hasStopped = self.settings.pause > 0 || (self.settings.mode === 'once' && arrivals === legs.length)
    if (!hasStopped || arrivals <= self.state.arrivals) return
    self.state.arrivals = arrivals
    self.emit('arrived', legs[(arrivals - 1) % legs.length].point)
  },
  messages: {
    ...stopwatchMessages<State, Settings>(glide),
    reset(self) {
      const since = self.state.since === null ? null : self.time
      Object.assign(self.state, { since, before: 0, arrivals: firstArrivals(self.settings) })
      glide(self)
    }
  }
})
