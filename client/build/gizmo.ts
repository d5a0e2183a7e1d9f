// The handles on the selected object. They move a stand-in in the scene, and the object follows that.
import { MathUtils, Object3D, type Vector3 as Point } from 'three'
import { TransformControls } from 'three/addons/controls/TransformControls.js'
import type { ObjectChanges, Quaternion, Vector3, WorldObject } from '../../src/browser.js'
import type { Stage } from '../scene/stage.js'
import { attempt } from '../ui/log.js'
import { before, type Edits } from './edits.js'

/** While a handle is dragged, others see the object follow this often. */
const SEND_EVERY_MS = 80
const SNAP = { metres: 0.25, degrees: 15, factor: 0.1 }
const MIN_SIDE = 0.05

export type Mode = 'translate' | 'rotate' | 'scale'

/** Call it before each frame is drawn, with the object to show the handles on. */
export type Gizmo = (object: WorldObject | undefined, mode: Mode, snaps: boolean) => void

/** A model or a group keeps its proportions, by the axis that was pulled most. */
function scaled(object: WorldObject, start: ObjectChanges, factors: Point): ObjectChanges {
  const positive = factors.toArray().map(factor => Math.max(0.05, Math.abs(factor)))
  if (object.shape !== 'none' && object.props.model === undefined)
    return { size: start.size!.map((side, axis) => Math.max(MIN_SIDE, side * positive[axis])) as Vector3 }
  return { scale: start.scale! * positive.sort((a, b) => Math.abs(Math.log(b)) - Math.abs(Math.log(a)))[0] }
}

export function createGizmo(
  { scene, camera }: Pick<Stage, 'scene' | 'camera'>,
  surface: HTMLElement,
  edits: Edits
): Gizmo {
  const [controls, standIn] = [new TransformControls(camera), new Object3D()]
  scene.add(standIn, controls.getHelper())
  let shown: WorldObject | undefined
  let snapping = false
  let drag:
    | { id: number; object: WorldObject; start: ObjectChanges; from: Point; sentMs: number; last?: ObjectChanges }
    | undefined

  // Its types ask for an event, but it reads only these three.
  const pointerOf = ({ clientX, clientY }: PointerEvent, button: number): PointerEvent =>
    ({ x: (2 * clientX) / innerWidth - 1, y: 1 - (2 * clientY) / innerHeight, button }) as PointerEvent

  const changesOf = ({ object, start, from }: NonNullable<typeof drag>): ObjectChanges => {
    if (controls.mode === 'scale') return scaled(object, start, standIn.scale)
    if (controls.mode === 'rotate') return { rotation: standIn.quaternion.toArray() as Quaternion }
    const moved = standIn.position.clone().sub(from).toArray()
    const along = (part: number, axis: number): number => {
      if (Math.abs(moved[axis]) < 1e-4) return part
      return snapping ? SNAP.metres * Math.round((part + moved[axis]) / SNAP.metres) : part + moved[axis]
    }
    return { position: start.position!.map(along) as Vector3 }
  }

  const begin = (event: PointerEvent): void => {
    if (!shown || drag || event.button !== 0) return
    controls.pointerHover(pointerOf(event, 0))
    controls.getHelper().updateMatrixWorld()
    controls.pointerDown(pointerOf(event, 0))
    if (!controls.dragging) return
    event.stopImmediatePropagation()
    surface.setPointerCapture(event.pointerId)
    const start = before(shown, { position: undefined, rotation: undefined, size: undefined, scale: undefined })
    drag = { id: event.pointerId, object: shown, start, from: standIn.position.clone(), sentMs: 0 }
  }
  const move = (event: PointerEvent): void => {
    if (drag?.id !== event.pointerId) return controls.pointerHover(pointerOf(event, -1))
    controls.pointerMove(pointerOf(event, -1))
    drag.last = changesOf(drag)
    if (performance.now() - drag.sentMs < SEND_EVERY_MS) return
    drag.sentMs = performance.now()
    // A refusal is reported once, by the drag's last change.
    drag.object.set(drag.last).catch(() => {})
  }
  const end = (event: PointerEvent): void => {
    if (drag?.id !== event.pointerId) return
    const { object, start, last } = drag
    drag = undefined
    controls.pointerUp(null)
    if (last) attempt('Not changed', () => edits.change(object, last, start))
  }

  // On the window, so that it comes before all that listens on the surface.
  addEventListener('pointerdown', event => event.target === surface && begin(event), { capture: true })
  surface.addEventListener('pointermove', move)
  for (const name of ['pointerup', 'lostpointercapture'] as const) surface.addEventListener(name, end)

  return (object, mode, snaps) => {
    if (drag) return
    ;[shown, snapping] = [object, snaps]
    if (!object) return void controls.detach()
    standIn.position.fromArray(object.worldPosition).sub(camera.origin)
    standIn.quaternion.fromArray(object.worldRotation)
    standIn.scale.setScalar(1)
    controls.attach(standIn).mode = mode
    controls.rotationSnap = snaps ? MathUtils.degToRad(SNAP.degrees) : null
    controls.scaleSnap = snaps ? SNAP.factor : null
  }
}
