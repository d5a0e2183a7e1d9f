// The brush in Build, which shapes and paints the land: its buttons, and the mouse, fingers and keys that guide it.
import { Vector3 } from 'three'
import type { Peer, Vector3 as Position } from '../../src/browser.js'
import { placeAhead } from '../avatar/body.js'
import { groundAlong } from '../objects/ground-rays.js'
import type { Surroundings } from '../objects/surroundings.js'
import type { Stage } from '../scene/stage.js'
import { element, onPress, setText } from '../ui/element.js'
import { onKey } from '../ui/keys.js'
import { noteRefusal } from '../ui/log.js'
import { isOpen } from '../ui/panels.js'
import { BrushRing } from './brush-ring.js'
import { BrushStroke, type Tool } from './brush-stroke.js'
import type { History } from './history.js'

const TOOLS: Tool[] = ['raise', 'lower', 'flatten', 'paint', 'wipe']
/** Shares of the area of interest. The whole ring must stay inside it. */
const [REACH, WIDEST] = [0.6, 0.32]
/** With no pointer, the ring begins this far ahead of the rider. */
const AHEAD_METRES = 2
const MAX_REACH_METRES = 200
const KEY = 'KeyX'

export interface Brush {
  /** Call it before each frame is drawn. */
  follow(): void
  putAway(): void
}

interface Parts {
  peer: Peer
  around: Surroundings
  surface: HTMLElement
  stage: Pick<Stage, 'scene' | 'camera'>
  history: History
  /** Called when a tool is taken up. */
  taken: () => void
}

export function createBrush({ peer, around, surface, stage: { scene, camera }, history, taken }: Parts): Brush {
  const [size, colour] = ['brush-size', 'brush-colour'].map(id => element(id, HTMLInputElement))
  const ring = new BrushRing(camera, peer)
  scene.add(ring)
  size.max = String(Math.max(1, Math.min(Number(size.max), Math.floor(WIDEST * peer.world.aoi))))
  const reach = Math.min(REACH * peer.world.aoi, MAX_REACH_METRES)
  let tool: Tool | undefined
  let pointer: PointerEvent | undefined
  let stroke: BrushStroke | undefined
  /** While it is held: by which pointer or key, and where it was last aimed, from what. */
  let held: { by: number | string; place: Position; from: string } | undefined

  const aim = (): Position | undefined => {
    const { board } = around
    if (!pointer) {
      const { x, z } = placeAhead(peer, board, AHEAD_METRES + size.valueAsNumber)
      return [x, peer.groundAt(x, z), z]
    }
    const ray = camera.rayThrough(pointer.clientX, pointer.clientY)
    const way = groundAlong(ray, peer, camera.boom + reach)
    if (way === undefined) return undefined
    const { x, z } = ray.at(way, new Vector3())
    return Math.hypot(x - board.position[0], z - board.position[2]) <= reach ? [x, peer.groundAt(x, z), z] : undefined
  }
  const aimedFrom = (): string => {
    const { position, heading } = around.board
    return [pointer?.clientX, pointer?.clientY, position[0], position[2], heading].join()
  }
  /** Only when the pointer or the rider has moved, or a rising hill would creep toward the camera. */
  const guide = (): void => {
    if (!held || held.from === aimedFrom()) return
    held = { ...held, place: aim() ?? held.place, from: aimedFrom() }
    stroke?.moveTo(held.place)
  }
  const refused = (error: unknown): void => noteRefusal('The land is not changed', error)
  const press = (by: number | string): boolean => {
    const place = aim()
    if (!tool || !place) return false
    stroke?.stop()
    stroke = new BrushStroke(
      { peer, history, refused },
      { tool, radius: size.valueAsNumber, color: colour.value },
      place
    )
    held = { by, place, from: aimedFrom() }
    return true
  }
  const release = (by = held?.by): void => {
    if (by !== held?.by) return
    stroke?.release()
    held = undefined
  }
  const take = (wanted: Tool | undefined): void => {
    release()
    tool = isOpen('build') && peer.world.sculpting ? wanted : undefined
    for (const one of TOOLS) element(`brush-${one}`).ariaPressed = String(one === tool)
    element('brush').classList.toggle('taken', tool !== undefined)
    if (tool) taken()
  }

  const showSize = (): void => setText(element('brush-width'), `${2 * size.valueAsNumber} m`)
  for (const one of TOOLS) onPress(element(`brush-${one}`), () => take(one === tool ? undefined : one))
  colour.addEventListener('input', () => take('paint'))
  size.addEventListener('input', showSize)
  // The slider would keep the arrows and Space from the rider.
  size.addEventListener('pointerup', () => size.blur())
  showSize()
  element('build').addEventListener('close', () => take(undefined))
  peer.on('revise', () => take(tool))

  // For the keys, a mouse that rests on the sky is none.
  for (const code of ['KeyL', KEY]) onKey(code, () => held ?? aim() ?? (pointer = undefined))
  onKey('KeyL', () => take(TOOLS.at(tool ? TOOLS.indexOf(tool) + 1 : 0)))
  for (const [code, steps] of Object.entries({ BracketLeft: -1, BracketRight: 1 }))
    onKey(code, () => tool && (size.stepUp(steps), showSize()))
  onKey(KEY, () => held ?? press(KEY))
  addEventListener('keyup', ({ code }) => release(code))
  addEventListener('blur', () => release())

  const begin = (event: PointerEvent): void => {
    if (!tool || event.target !== surface || event.button !== 0) return
    if (!held) pointer = event
    // A press on the sky is left to steer, and a second finger does nothing.
    if (!held && !press(event.pointerId)) return
    event.stopImmediatePropagation()
    surface.setPointerCapture(event.pointerId)
  }
  // On the window, so that it comes before all that listens on the surface.
  addEventListener('pointerdown', begin, { capture: true })
  surface.addEventListener('pointermove', event => {
    if (typeof held?.by === 'number' && held.by !== event.pointerId) return
    pointer = event
    guide()
  })
  for (const name of ['pointerup', 'lostpointercapture'] as const)
    surface.addEventListener(name, ({ pointerId }) => release(pointerId))
  surface.addEventListener('pointerleave', () => held ?? (pointer = undefined))

  return {
    follow() {
      guide()
      ring.show(tool && (held?.place ?? aim()), size.valueAsNumber)
    },
    putAway: () => take(undefined)
  }
}
