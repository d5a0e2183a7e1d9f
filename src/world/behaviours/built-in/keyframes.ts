import { z } from 'zod'
import { turnBetween } from '../../../../overlay/index.js'
import { add, inWorld, lerp, multiply, scaled, unit } from '../../../model/maths.js'
import type { Json, ObjectMotion, Quaternion, Vector3 } from '../../../model/objects.js'
import { hexOf, valueAt } from './curve.js'
import { coordinate, define, duration, type Context } from './define.js'
import { TICK_SECONDS, velocityBetween } from './motion.js'

/** Numbers in one value of each. */
const WIDTHS = { position: 3, rotation: 4, color: 3, opacity: 1, intensity: 1, phase: 1 }
const PROPS = ['color', 'opacity', 'intensity', 'phase'] as const
export const MAX_TRACKS = 24

const track = z
  .strictObject({
    field: z.enum(['position', 'rotation', ...PROPS]).optional(),
    keys: z.array(coordinate).default([]),
    values: z.array(coordinate).default([]),
    seconds: duration.min(0.001).default(1),
    loop: z.boolean().default(true),
    running: z.boolean().default(true),
    enabled: z.boolean().default(true),
    clock: z.string().optional()
  })
  .refine(({ keys }) => keys.every((key, index) => index === 0 || key >= keys[index - 1]), 'its keys must not fall')
  .refine(
    ({ field, keys, values }) => !field || (keys.length > 0 && values.length === WIDTHS[field] * keys.length),
    'it needs keys, and for each of them 3 values of a position or a color, 4 of a rotation, or else 1'
  )
const schema = z.strictObject({ tracks: z.array(track).min(1).max(MAX_TRACKS) })

export type Channel = z.input<typeof track>

interface Clock {
  /** When it would have read 0, while it runs. */
  since: number | null
  /** The share of a round at which it stands; null until it has run. */
  at: number | null
  /** When it last began to run. Of two tracks for one field, the later one counts. */
  began: number
  isWanted: boolean
  isEnabled: boolean
}

type Self = Context<{ clocks: Clock[] }, typeof schema>
type Field = keyof typeof WIDTHS
type Change = (clock: Clock, loop: boolean) => Partial<Clock>

function shareOf(self: Self, index: number): number {
  const [{ since, at }, { seconds, loop }] = [self.state.clocks[index], self.settings.tracks[index]]
  if (since === null) return at ?? 0
  const rounds = (self.time - since) / seconds
  return loop ? rounds % 1 : Math.min(1, rounds)
}

/** Only a track with no field emits events; otherwise every moving object would. */
function announce(self: Self, index: number, ...events: string[]): void {
  const { field, clock = null } = self.settings.tracks[index]
  if (!field) for (const event of events) self.emit(event, clock)
}

function change(self: Self, index: number, changes: Partial<Clock>): void {
  const clock = Object.assign(self.state.clocks[index], changes)
  const shouldRun = clock.isWanted && clock.isEnabled
  if (shouldRun === (clock.since !== null)) return
  if (shouldRun)
    Object.assign(clock, { since: self.time - (clock.at ?? 0) * self.settings.tracks[index].seconds, began: self.time })
  else Object.assign(clock, { at: shareOf(self, index), since: null })
  announce(self, index, ...(shouldRun ? ['started', 'cycled'] : ['stopped']))
}

/** A field's value now, and `seconds` later. Undefined until a track for it has run. */
function sampled(self: Self, field: Field): { now: number[]; next: number[]; seconds: number } | undefined {
  const [{ clocks }, { tracks }] = [self.state, self.settings]
  const rank = (index: number): number => clocks[index].began + (clocks[index].since === null ? 0 : 1e12)
  const [index] = [...tracks.keys()]
    .filter(at => tracks[at].field === field && (clocks[at].since ?? clocks[at].at) !== null)
    .sort((a, b) => rank(b) - rank(a))
  if (index === undefined) return undefined
  const [track, share] = [tracks[index], shareOf(self, index)]
  const at = (when: number): number[] => valueAt(track, when, field === 'rotation')
  // In a whole tick a propeller would be nearly round again, and seem to turn backward.
  const seconds = Math.min(TICK_SECONDS, track.seconds / 8)
  const later = clocks[index].since === null ? share : share + seconds / track.seconds
  const isClosed = (): boolean =>
    (field === 'rotation' ? [1, -1] : [1]).some(sign =>
      at(0).every((part, axis) => Math.abs(part - sign * at(1)[axis]) < 0.01)
    )
  return { now: at(share), next: at(later > 1 && track.loop && isClosed() ? later - 1 : later), seconds }
}

function show(self: Self): void {
  const [{ origin }, way, turn] = [self, sampled(self, 'position'), sampled(self, 'rotation')]
  const motion: ObjectMotion = {}
  if (way) {
    const [now, next] = [way.now, way.next].map(value => inWorld(add(origin.position, value as Vector3)))
    motion.position = now
    motion.velocity = velocityBetween(now, lerp(now, next, TICK_SECONDS / way.seconds))
  }
  if (turn) {
    const [now, next] = [turn.now, turn.next].map(value => multiply(unit(value as Quaternion), origin.rotation))
    motion.rotation = now
    motion.angularVelocity = velocityBetween([0, 0, 0], scaled(turnBetween(now, next), TICK_SECONDS / turn.seconds))
  }
  if (way ?? turn) self.move(motion)
  for (const field of PROPS) {
    const value = sampled(self, field)?.now
    if (value) self.set({ [field]: field === 'color' ? hexOf(value) : Number(value[0].toFixed(2)) })
  }
}

/** A message for the tracks of the clock that its data names, or for all. */
function handler(changesOf: Change): (self: Self, message: { data: Json }) => void {
  return (self, { data }) => {
    for (const [index, { clock, loop }] of self.settings.tracks.entries())
      if (clock === undefined || typeof data !== 'string' || clock === data)
        change(self, index, changesOf(self.state.clocks[index], loop))
    show(self)
  }
}

const start: Change = ({ since, isEnabled }, loop) =>
  since === null && (isEnabled || loop) ? { isWanted: true, at: 0 } : {}
const stop: Change = () => ({ isWanted: false })
const STARTING = ['start', 'toggle', 'resume', 'enable']

export const keyframes = define(schema, {
  drives: PROPS,
  moves: true,
  events: { started: STARTING, stopped: ['stop', 'toggle', 'disable'], cycled: STARTING },
  state: ({ tracks }) => ({
    clocks: tracks.map(({ running, enabled }): Clock => ({
      since: null,
      at: null,
      began: 0,
      isWanted: running,
      isEnabled: enabled
    }))
  }),
  start: self => self.state.clocks.forEach((_, index) => change(self, index, {})),
  tick(self) {
    for (const [index, { seconds, loop, field }] of self.settings.tracks.entries()) {
      const clock = self.state.clocks[index]
      if (clock.since === null || self.time - clock.since < seconds) continue
      if (!loop) change(self, index, { isWanted: false })
      else if (!field) {
        clock.since += seconds * Math.floor((self.time - clock.since) / seconds)
        announce(self, index, 'cycled')
      }
    }
    show(self)
  },
  messages: {
    start: handler(start),
    stop: handler(stop),
    toggle: handler((clock, loop) => (clock.since === null ? start : stop)(clock, loop)),
    resume: handler(({ at }) => (at !== null && at < 1 ? { isWanted: true } : {})),
    enable: handler(() => ({ isEnabled: true })),
    disable: handler(({ isWanted }, loop) => ({ isEnabled: false, isWanted: isWanted && loop }))
  }
})
