// An exhibit: the token of an IEEE 802.5 ring, with its priority and its reservation.
import { z } from 'zod'
import { add } from '../../../model/maths.js'
import type { Vector3 } from '../../../model/objects.js'
import { define, duration, type Context } from './define.js'
import { TICK_SECONDS, velocityBetween } from './motion.js'

const MAX_STATIONS = 8
const MAX_PRIORITY = 7
const schema = z.strictObject({
  stations: z.int().min(2).max(MAX_STATIONS).default(5),
  radius: z.number().min(0.1).max(100).default(4),
  seconds: duration.min(0.2).default(1.5)
})

export interface Ring {
  /** The station that it has last passed, from 0. */
  at: number
  priority: number
  reservation: number
  /** The station whose frame it carries; null for a free token. */
  sender: number | null
  /** For each station, the priority of the frame that it wants to send. */
  waiting: Array<number | null>
  /** For each station, the raises that it must undo: from which priority, and to which. */
  raises: Array<Array<[from: number, to: number]>>
}

type State = Ring & { since: number }
type Self = Context<State, typeof schema>

export function idleRing(stations: number): Ring {
  const each = <T>(value: () => T): T[] => Array.from({ length: stations }, value)
  return { at: 0, priority: 0, reservation: 0, sender: null, waiting: each(() => null), raises: each(() => []) }
}

/** The token or frame reaches the next station. */
export function pass(ring: Ring): void {
  const at = (ring.at = (ring.at + 1) % ring.waiting.length)
  const [queued, raises] = [ring.waiting[at], ring.raises[at]]
  const reissue = (lowest: number): void => {
    const wanted = Math.max(ring.reservation, queued ?? 0)
    if (wanted > lowest) raises.push([lowest, wanted])
    ring.priority = Math.max(wanted, lowest)
    ring.reservation = wanted > lowest ? 0 : wanted
  }
  if (ring.sender === at) {
    ring.sender = null
    reissue(raises.at(-1)?.[1] === ring.priority ? raises.pop()![0] : ring.priority)
  } else if (ring.sender === null && queued !== null && queued >= ring.priority) {
    Object.assign(ring, { sender: at, reservation: 0 })
    ring.waiting[at] = null
  } else if (ring.sender === null && raises.at(-1)?.[1] === ring.priority) reissue(raises.pop()![0])
  else ring.reservation = Math.max(ring.reservation, queued ?? 0)
}

function isIdle({ sender, priority, waiting }: Ring): boolean {
  return sender === null && priority === 0 && waiting.every(queued => queued === null)
}

function statusOf({ sender, waiting, raises }: Ring, station: number): string {
  const doings = [
    ...(sender === station ? ['sending'] : []),
    ...(waiting[station] === null ? [] : [`waits with priority ${waiting[station]}`]),
    ...raises[station].slice(-1).map(([from, to]) => `raised ${from} to ${to}`)
  ]
  return doings.join(', ') || 'idle'
}

/** Makes a change, and tells what it has changed. */
function report(self: Self, change: () => void): void {
  const { state } = self
  const statuses = (): string[] => state.waiting.map((_, station) => statusOf(state, station))
  const before = statuses()
  change()
  for (const [station, status] of statuses().entries())
    if (status !== before[station]) self.emit(`station-${station + 1}`, status)
  const kind = state.sender === null ? 'Token' : `Frame of ${state.sender + 1}`
  const text = `${kind}\npriority ${state.priority}, reserved ${state.reservation}`
  self.set({ text, color: state.sender === null ? '#ffd24a' : '#ff6b6b' })
}

function placeAt({ settings, state, origin }: Self, time: number): Vector3 {
  const angle = (2 * Math.PI * (state.at + (time - state.since) / settings.seconds)) / settings.stations
  return add(origin.position, [Math.sin(angle), 0, -Math.cos(angle)], settings.radius)
}

export const tokenRing = define(schema, {
  drives: ['text', 'color'],
  moves: true,
  events: Object.fromEntries(
    Array.from({ length: MAX_STATIONS }, (_, station) => [`station-${station + 1}`, ['send']])
  ),
  state: ({ stations }): State => ({ ...idleRing(stations), since: 0 }),
  start: self => report(self, () => {}),
  tick(self) {
    const { state, settings, time } = self
    // An idle token just circles, which is no news.
    if (!isIdle(state) && time - state.since >= settings.seconds) {
      state.since = Math.max(state.since + settings.seconds, time - settings.seconds)
      report(self, () => pass(state))
    }
    const position = placeAt(self, time)
    self.move({ position, velocity: velocityBetween(position, placeAt(self, time + TICK_SECONDS)) })
  },
  messages: {
    send(self, { data }) {
      const { state, settings, time } = self
      const [station, priority] = Array.isArray(data) ? data : [data, 0]
      const isIn = (value: unknown, least: number, most: number): value is number =>
        Number.isInteger(value) && (value as number) >= least && (value as number) <= most
      if (!isIn(station, 1, settings.stations) || !isIn(priority, 0, MAX_PRIORITY)) return
      const idleHops = Math.max(0, Math.floor((time - state.since) / settings.seconds))
      if (isIdle(state)) {
        state.at = (state.at + idleHops) % settings.stations
        state.since += idleHops * settings.seconds
      }
      report(self, () => (state.waiting[station - 1] = Math.max(priority, state.waiting[station - 1] ?? 0)))
    }
  }
})
