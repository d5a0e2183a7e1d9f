// The thumb stick of a touch screen.
import type { Input } from '../avatar/board.js'
import { element } from '../ui/element.js'

/** Pixels from its middle at which it is fully pushed, and at which the ride is fast. */
const [FULL, FAST] = [40, 75]
/** The dead zone: a resting thumb is never quite in the middle. */
const DEAD_SHARE = 0.2

type Stick = Omit<Input, 'hop'>

export function listenToStick(): Readonly<Stick> {
  const [pad, knob] = [element('stick'), element('knob')]
  const stick: Stick = { push: 0, turn: 0, fast: false }
  const shareOf = (pixels: number): number =>
    Math.abs(pixels) < DEAD_SHARE * FULL ? 0 : -Math.max(-1, Math.min(1, pixels / FULL))
  const set = (x: number, y: number): void => {
    Object.assign(stick, { push: shareOf(y), turn: shareOf(x), fast: -y > FAST })
    const within = Math.min(1, FULL / Math.hypot(x, y))
    knob.style.translate = `${x * within}px ${y * within}px`
  }
  const follow = ({ pointerId, clientX, clientY }: PointerEvent): void => {
    const { x, y, width, height } = pad.getBoundingClientRect()
    if (pad.hasPointerCapture(pointerId)) set(clientX - x - width / 2, clientY - y - height / 2)
  }
  pad.addEventListener('pointerdown', event => (pad.setPointerCapture(event.pointerId), follow(event)))
  pad.addEventListener('pointermove', follow)
  pad.addEventListener('lostpointercapture', () => set(0, 0))
  return stick
}
