import { MathUtils } from 'three'
import type { Input } from '../avatar/board.js'
import { element } from '../ui/element.js'
import { isTyping } from '../ui/keys.js'
import { listenToStick } from './stick.js'

export const RADIANS_PER_PIXEL = 0.005
/** A press that moves less is a click or a tap. */
export const TAP_PIXELS = 6

// By place on the keyboard rather than by letter, so that any layout works.
const KEYS = {
  ahead: ['KeyW', 'ArrowUp'],
  back: ['KeyS', 'ArrowDown'],
  left: ['KeyA', 'ArrowLeft'],
  right: ['KeyD', 'ArrowRight'],
  fast: ['ShiftLeft', 'ShiftRight'],
  hop: ['Space']
}
const RIDING_KEYS = new Set(Object.values(KEYS).flat())

export interface Controls {
  /** Where the camera stands: radians above the ground, and metres behind the avatar. */
  readonly camera: { pitch: number; distance: number }
  /** The input now; and, since the last call, the radians steered by pointer and whether a push or key began. */
  take(): Input & { steered: number; stirred: boolean }
}

/** Keys, mouse and touch. The right button pushes the board while it steers. */
export function listenToControls(surface: HTMLElement): Controls {
  const held = new Set<string>()
  const camera = { pitch: 0.2, distance: 8.5 }
  let drag: { id: number; x: number; y: number; pushes: boolean } | undefined
  let steered = 0
  // Remembered, since a tap can begin and end between two slow frames.
  let hopTapped = false
  let keyTapped = false
  let wasPushing = false

  const release = (): void => {
    held.clear()
    drag = undefined
  }
  addEventListener('keydown', event => {
    // macOS sends no keyup for a key that is let go while Command is down.
    if (event.metaKey) release()
    if (!RIDING_KEYS.has(event.code) || event.ctrlKey || event.metaKey || event.altKey) return
    if (isTyping(event) || (event.code === 'Space' && event.target instanceof HTMLButtonElement)) return
    event.preventDefault()
    held.add(event.code)
    keyTapped ||= !event.repeat && !KEYS.fast.includes(event.code)
    hopTapped ||= KEYS.hop.includes(event.code)
  })
  addEventListener('keyup', event => held.delete(event.code))
  addEventListener('blur', release)
  document.addEventListener('visibilitychange', release)

  surface.addEventListener('pointerdown', ({ pointerId, clientX, clientY, button }) => {
    drag = { id: pointerId, x: clientX, y: clientY, pushes: button === 2 }
    surface.setPointerCapture(pointerId)
  })
  surface.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
    if (drag?.id !== pointerId) return
    steered -= (clientX - drag.x) * RADIANS_PER_PIXEL
    camera.pitch = MathUtils.clamp(camera.pitch + (clientY - drag.y) * RADIANS_PER_PIXEL, 0.02, 1.3)
    drag = { ...drag, x: clientX, y: clientY }
  })
  surface.addEventListener('lostpointercapture', ({ pointerId }) => {
    if (drag?.id === pointerId) drag = undefined
  })
  surface.addEventListener('contextmenu', event => event.preventDefault())
  const zoom = ({ deltaY }: WheelEvent): void => {
    camera.distance = MathUtils.clamp(camera.distance * 1.1 ** Math.sign(deltaY), 3.5, 30)
  }
  surface.addEventListener('wheel', zoom, { passive: true })

  const stick = listenToStick()
  element('hop', HTMLButtonElement).addEventListener('pointerdown', () => (hopTapped = keyTapped = true))

  const isHeld = (codes: string[]): boolean => codes.some(code => held.has(code))
  return {
    camera,
    take() {
      const isPushing = drag?.pushes === true || stick.push !== 0
      const taken = {
        push: stick.push || Number(isHeld(KEYS.ahead) || isPushing) - Number(isHeld(KEYS.back)),
        turn: stick.turn || Number(isHeld(KEYS.left)) - Number(isHeld(KEYS.right)),
        fast: stick.fast || isHeld(KEYS.fast),
        hop: hopTapped || isHeld(KEYS.hop),
        steered,
        stirred: keyTapped || (isPushing && !wasPushing)
      }
      steered = 0
      hopTapped = keyTapped = false
      wasPushing = isPushing
      return taken
    }
  }
}
