// Mouse and touch on objects: a click uses, a drag grabs, and letting go throws. Any other drag is left to steer.
import { MathUtils, Vector3, type Ray } from 'three'
import type { Peer, WorldObject } from '../../src/browser.js'
import { chestOf, forwardOf } from '../avatar/body.js'
import type { Surroundings } from '../objects/surroundings.js'
import { TAP_PIXELS } from '../ride/controls.js'
import { isOpen } from '../ui/panels.js'
import { restingHeight, type Hand } from './hand.js'
import type { PagePoint } from './hints.js'
import { Swing } from './swing.js'
import { REACH, targetOnRay, type Target } from './targets.js'

const MIN_DEPTH = 2
const DEPTH_PER_NOTCH = 1.08

interface Drag {
  object: WorldObject
  /** Metres from the camera to where the object was touched, and from there to its centre. */
  depth: number
  offset: Vector3
  swing: Swing
}

interface Pointer {
  /** What the mouse is over, where on the page, and how many metres from the avatar. */
  hover(): (PagePoint & { target: Target; distance: number }) | undefined
  /** Where a drag wants the held object. */
  goal(): Vector3 | undefined
}

export interface PointerParts {
  peer: Peer
  surface: HTMLElement
  hand: Hand
  around: Surroundings
  rayThrough: (clientX: number, clientY: number) => Ray
  use: (object: WorldObject) => void
  select: (object: WorldObject | undefined, adds?: boolean) => void
}

export function listenToPointer({ peer, surface, hand, around, rayThrough, use, select }: PointerParts): Pointer {
  let mouse: PagePoint | undefined
  let press:
    { id: number; start: PagePoint; now: PagePoint; target?: Target; grabs?: WorldObject; drag?: Drag } | undefined

  const rayAt = ({ clientX, clientY }: PagePoint): Ray => rayThrough(clientX, clientY)
  const distanceTo = ({ point }: Target): number => point.distanceTo(chestOf(around.board))

  const goalOf = ({ object, depth, offset }: Drag, point: PagePoint): Vector3 => {
    const ray = rayAt(point)
    // Dragged downward, it slides nearer along the ground and so stays under the pointer.
    const drop =
      ray.origin.y + offset.y - restingHeight(object) - peer.groundAt(object.worldPosition[0], object.worldPosition[2])
    const depthAtGround = ray.direction.y < 0 && drop > 0 ? drop / -ray.direction.y : Infinity
    return ray.at(Math.min(depth, depthAtGround), new Vector3()).add(offset)
  }
  const dragNow = (): Drag | undefined => (press?.drag?.object === hand.held ? press?.drag : undefined)

  const begin = (event: PointerEvent): void => {
    if (event.button !== 0 || press?.drag) return
    const target = targetOnRay(peer, around.survey, rayAt(event))
    const grabs = target && !isOpen('build') && distanceTo(target) <= REACH ? target.movable : undefined
    press = { id: event.pointerId, start: event, now: event, target, grabs }
    if (!grabs) return
    event.stopPropagation()
    surface.setPointerCapture(event.pointerId)
  }

  const move = (event: PointerEvent): void => {
    if (event.pointerType !== 'touch') mouse = event.buttons === 0 ? event : undefined
    if (press?.id !== event.pointerId) return
    press.now = event
    const { start, target, grabs } = press
    if (!press.drag) {
      if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < TAP_PIXELS) return
      if (!grabs || !target) return void (press = undefined)
      const depth = rayAt(start).origin.distanceTo(target.point)
      const centre = grabs === target.piece.object ? target.piece.position : grabs.worldPosition
      press.drag = { object: grabs, depth, offset: new Vector3(...centre).sub(target.point), swing: new Swing() }
      hand.grab(grabs)
    }
    press.drag.swing.add(goalOf(press.drag, event), event.timeStamp)
  }

  const end = (event: PointerEvent): void => {
    if (press?.id !== event.pointerId) return
    const isMeant = event.type === 'pointerup'
    const drag = dragNow()
    if (drag) hand.release(isMeant ? drag.swing.velocity(event.timeStamp, forwardOf(around.board)) : undefined)
    else if (isMeant && isOpen('build')) select(press.target?.piece.object, event.shiftKey)
    else if (isMeant && !press.drag && press.target?.usable) use(press.target.usable)
    press = undefined
  }

  const pushOrPull = (event: WheelEvent): void => {
    const drag = dragNow()
    if (!drag) return
    event.stopPropagation()
    const farthest = rayAt(event).origin.distanceTo(chestOf(around.board)) + REACH
    drag.depth = MathUtils.clamp(drag.depth * DEPTH_PER_NOTCH ** -Math.sign(event.deltaY), MIN_DEPTH, farthest)
  }

  // These two capture, so that they can keep an event from the controls that steer and zoom.
  surface.addEventListener('pointerdown', begin, { capture: true })
  surface.addEventListener('wheel', pushOrPull, { capture: true, passive: true })
  surface.addEventListener('pointermove', move)
  surface.addEventListener('pointerup', end)
  surface.addEventListener('lostpointercapture', end)
  surface.addEventListener('pointerleave', () => (mouse = undefined))

  return {
    hover() {
      const target = mouse && targetOnRay(peer, around.survey, rayAt(mouse))
      return mouse && target && { clientX: mouse.clientX, clientY: mouse.clientY, target, distance: distanceTo(target) }
    },
    goal() {
      const drag = dragNow()
      return press && drag && goalOf(drag, press.now)
    }
  }
}
