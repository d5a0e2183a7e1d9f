import { z } from 'zod'
import { spun } from '../../../../overlay/index.js'
import { add, rotate, scaled } from '../../../model/maths.js'
import type { Quaternion, Vector3 } from '../../../model/objects.js'
import { axis, define, duration, vector, type Context } from './define.js'
import { TICK_SECONDS, turnAbout, velocityBetween } from './motion.js'

const schema = z.strictObject({
  slide: vector.optional(),
  turn: z.number().min(-3600).max(3600).default(0),
  axis: axis.default([0, 1, 0]),
  hinge: vector.default([0, 0, 0]),
  seconds: duration.min(TICK_SECONDS).default(1),
  open: z.boolean().default(false),
  closeAfter: duration.optional()
})

interface State {
  /** Where it is, or is bound for. */
  isOpen: boolean
  /** How far open it was at the time `since`, from 0 to 1. */
  from: number
  since: number
  isMoving: boolean
}

type Self = Context<State, typeof schema>

/** For one that is given nothing to do: up, by a door's height. */
const LIFT: Vector3 = [0, 2, 0]

function shareAt({ state, settings }: Self, time: number): number {
  const travelled = Math.max(0, time - state.since) / settings.seconds
  return state.isOpen ? Math.min(1, state.from + travelled) : Math.max(0, state.from - travelled)
}

function glide(self: Self): void {
  const { origin, settings } = self
  const { hinge, slide = scaled(LIFT, settings.turn === 0 ? 1 : 0) } = settings
  const turn = turnAbout(settings.axis, settings.turn, origin.rotation)
  const pivot = add(origin.position, rotate(origin.rotation, hinge))
  const rotationAt = (share: number): Quaternion => spun(origin.rotation, turn, share)
  const positionAt = (share: number): Vector3 => add(add(pivot, rotate(rotationAt(share), hinge), -1), slide, share)
  const [now, next] = [shareAt(self, self.time), shareAt(self, self.time + TICK_SECONDS)]
  self.move({
    position: positionAt(now),
    rotation: rotationAt(now),
    velocity: velocityBetween(positionAt(now), positionAt(next)),
    angularVelocity: scaled(turn, (next - now) / TICK_SECONDS)
  })
}

function head(self: Self, isOpen: boolean): void {
  const { state, time } = self
  // Opening an open door again only matters when that puts off its closing.
  if (isOpen === state.isOpen && !(isOpen && self.settings.closeAfter !== undefined)) return
  const isMoving = state.isMoving || isOpen !== state.isOpen
  Object.assign(state, { from: shareAt(self, time), since: time, isOpen, isMoving })
  self.set({ open: isOpen })
  glide(self)
}

export const interpolator = define(schema, {
  drives: ['open'],
  keepsState: true,
  moves: true,
  events: { opened: [], closed: [] },
  state: ({ open }): State => ({ isOpen: open, from: Number(open), since: 0, isMoving: false }),
  start(self) {
    self.set({ open: self.state.isOpen })
    glide(self)
  },
  tick(self) {
    const { state, settings, time } = self
    glide(self)
    if (state.isMoving && shareAt(self, time) === Number(state.isOpen)) {
      Object.assign(state, { from: Number(state.isOpen), since: time, isMoving: false })
      self.emit(state.isOpen ? 'opened' : 'closed')
    } else if (state.isOpen && !state.isMoving && time - state.since >= (settings.closeAfter ?? Infinity)) {
      head(self, false)
    }
  },
  messages: {
    open: self => head(self, true),
    close: self => head(self, false),
    toggle: self => head(self, !self.state.isOpen)
  }
})
