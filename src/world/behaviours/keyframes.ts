import { z } from 'zod'
import { MAX_COORDINATE, turnBetween } from '../../../overlay/index.js'
import { add, inWorld, multiply, scaled, unit } from '../maths.js'
import type { BehaviourContext, Json, ObjectMotion, Quaternion, Vector3 } from '../model.js'
import { hexOf, valueAt } from './curve.js'
import { define, duration } from './define.js'
import { TICK_SECONDS, velocityBetween } from './motion.js'

/** Numbers in one value of each. */
const WIDTHS = { position: 3, rotation: 4, color: 3, opacity: 1, intensity: 1, phase: 1 }
const PROPS = ['color', 'opacity', 'intensity', 'phase'] as const
export const MAX_TRACKS = 24

const number = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE)
const track = z
  .strictObject({
    field: z.enum(['position', 'rotation', ...PROPS]).optional(),
    keys: z.array(number).default([]),
    values: z.array(number).default([]),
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

export type Track = z.input<typeof track>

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

type Self = BehaviourContext<{ clocks: Clock[] }, z.output<typeof schema>>
type Change = (clock: Clock, loop: boolean) => Partial<Clock>

/** Beyond 1 only while it looks ahead. */
function shareOf(self: Self, index: number, aheadSeconds = 0): number {
  const [{ since, at }, { seconds, loop }] = [self.state.clocks[index], self.settings.tracks[index]]
  if (since === null) return at ?? 0
  const rounds = (self.time - since) / seconds
  return Math.min(1, (loop ? rounds % 1 : rounds) + aheadSeconds / seconds)
}

/** Only a track with no field tells of itself, or every object that moves would. */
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

function show(self: Self): void {
  const { origin, state, settings } = self
  const valuesOf = (field: keyof typeof WIDTHS, ...aheads: number[]): number[][] => {
    const rank = (index: number): number => state.clocks[index].began + (state.clocks[index].since === null ? 0 : 1e12)
    const [index] = [...settings.tracks.keys()]
      .filter(at => settings.tracks[at].field === field && (state.clocks[at].since ?? state.clocks[at].at) !== null)
      .sort((a, b) => rank(b) - rank(a))
    return index === undefined
      ? []
      : aheads.map(ahead => valueAt(settings.tracks[index], shareOf(self, index, ahead), field === 'rotation'))
  }
  const motion: ObjectMotion = {}
  const [position, nextPosition] = valuesOf('position', 0, TICK_SECONDS).map(way =>
    inWorld(add(origin.position, way as Vector3))
  )
  if (position) Object.assign(motion, { position, velocity: velocityBetween(position, nextPosition) })
  const [rotation, nextRotation] = valuesOf('rotation', 0, TICK_SECONDS).map(turn =>
    multiply(unit(turn as Quaternion), origin.rotation)
  )
  if (rotation)
    Object.assign(motion, { rotation, angularVelocity: scaled(turnBetween(rotation, nextRotation), 1 / TICK_SECONDS) })
  if (position || rotation) self.move(motion)
  for (const field of PROPS)
    for (const value of valuesOf(field, 0))
      self.set({ [field]: field === 'color' ? hexOf(value) : Number(value[0].toFixed(2)) })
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
