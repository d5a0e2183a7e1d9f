import type { Wishes } from './board.js'

const RADIANS_PER_PIXEL = 0.005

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
  /** What the rider wants now, and the radians steered by pointer since the last call. */
  take(): Wishes & { steered: number }
}

function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value))
}

/** Keys, mouse and touch. A finger, or the right button, pushes the board while it steers. */
export function listenToControls(surface: HTMLElement): Controls {
  const held = new Set<string>()
  const camera = { pitch: 0.2, distance: 8.5 }
  let drag: { id: number; x: number; y: number; pushes: boolean } | undefined
  let steered = 0
  // Remembered, since a tap can begin and end between two slow frames.
  let hopTapped = false

  const release = (): void => {
    held.clear()
    drag = undefined
  }
  addEventListener('keydown', event => {
    // macOS sends no keyup for a key that is let go while Command is down.
    if (event.metaKey) release()
    if (!RIDING_KEYS.has(event.code) || event.ctrlKey || event.metaKey || event.altKey) return
    const owners = event.code === 'Space' ? 'input, button, summary' : 'input'
    if (event.target instanceof Element && event.target.matches(owners)) return
    event.preventDefault()
    held.add(event.code)
    hopTapped ||= KEYS.hop.includes(event.code)
  })
  addEventListener('keyup', event => held.delete(event.code))
  addEventListener('blur', release)
  document.addEventListener('visibilitychange', release)

  surface.addEventListener('pointerdown', ({ pointerId, clientX, clientY, pointerType, button }) => {
    drag = { id: pointerId, x: clientX, y: clientY, pushes: pointerType === 'touch' || button === 2 }
    surface.setPointerCapture(pointerId)
  })
  surface.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
    if (drag?.id !== pointerId) return
    steered -= (clientX - drag.x) * RADIANS_PER_PIXEL
    camera.pitch = clamp(camera.pitch + (clientY - drag.y) * RADIANS_PER_PIXEL, 0.02, 1.3)
    drag = { ...drag, x: clientX, y: clientY }
  })
  surface.addEventListener('lostpointercapture', () => (drag = undefined))
  surface.addEventListener('contextmenu', event => event.preventDefault())
  const zoom = ({ deltaY }: WheelEvent): void => {
    camera.distance = clamp(camera.distance * 1.1 ** Math.sign(deltaY), 3.5, 30)
  }
  surface.addEventListener('wheel', zoom, { passive: true })

  const isHeld = (codes: string[]): boolean => codes.some(code => held.has(code))
  return {
    camera,
    take() {
      const taken = {
        push: Number(isHeld(KEYS.ahead) || drag?.pushes === true) - Number(isHeld(KEYS.back)),
        turn: Number(isHeld(KEYS.left)) - Number(isHeld(KEYS.right)),
        fast: isHeld(KEYS.fast),
        hop: hopTapped || isHeld(KEYS.hop),
        steered
      }
      steered = 0
      hopTapped = false
      return taken
    }
  }
}
