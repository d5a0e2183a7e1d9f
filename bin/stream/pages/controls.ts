// Turns what a viewer does to the video into inputs.
import { MAX_FINGERS, type Input, type Point } from './messages.js'

/** Moves are merged over this long, which keeps a fast mouse well within the command's rate. */
const MOVE_MS = 16
const DOUBLE_CLICK_MS = 400
/** Left, right and middle. */
const BUTTONS = 7
const RESIZE_MS = 200

export type Send = (input: Input) => void

const modifiersOf = ({ shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent | MouseEvent) => ({
  shift: shiftKey,
  // Windows reports AltGr as both Control and Alt.
  control: (ctrlKey && !altKey) || metaKey
})

/** The picture may have bars beside it. */
function pointIn(video: HTMLVideoElement, { clientX, clientY }: MouseEvent): Point {
  const { x, y, width, height } = video.getBoundingClientRect()
  const scale = Math.min(width / video.videoWidth, height / video.videoHeight)
  const shareOf = (offset: number, side: number): number => Math.max(0, Math.min(1, 0.5 + offset / (side * scale) || 0))
  return {
    x: shareOf(clientX - x - width / 2, video.videoWidth),
    y: shareOf(clientY - y - height / 2, video.videoHeight)
  }
}

function forwardKeys(send: Send, signal: AbortSignal): void {
  const held = new Map<string, Input & { type: 'key' }>()
  const release = (): void => {
    for (const input of held.values()) send({ ...input, isDown: false })
    held.clear()
  }
  const forward = (event: KeyboardEvent): void => {
    const { code, key, keyCode, repeat, target } = event
    const [isDown, modifiers] = [event.type === 'keydown', modifiersOf(event)]
    // The viewer's browser keeps its function keys and shortcuts, and pastes by itself.
    const isKept = /^F\d/.test(key) || (modifiers.control && /^[^az]$/i.test(key))
    const isText = event.isComposing || /^(Dead|Process)$/.test(key) || (target as Element).matches('.shown input')
    if (isDown ? isKept || isText : !held.has(code)) return
    event.preventDefault()
    const input = { type: 'key', isDown, code, key, keyCode, repeat, ...modifiers } as const
    if (isDown) held.set(code, input)
    else held.delete(code)
    send(input)
    // macOS sends no keyup for a key that is let go while Command is down.
    if (!isDown && key === 'Meta') release()
  }
  addEventListener('keydown', forward, { signal })
  addEventListener('keyup', forward, { signal })
  addEventListener('blur', release)
}

function forwardPointers(video: HTMLVideoElement, send: Send): void {
  const fingers = new Map<number, Point & { id: number }>()
  const waiting = new Map<Input['type'], Input>()
  let [clicks, pressedMs] = [0, -Infinity]
  const flush = (): void => {
    waiting.forEach(input => send(input))
    waiting.clear()
  }
  const sendSoon = (input: Input): void => {
    if (waiting.size === 0) setTimeout(flush, MOVE_MS)
    waiting.set(input.type, input)
  }
  const inputOf = (event: PointerEvent): Input => {
    const { type, pointerId, pointerType, buttons } = event
    const point = pointIn(video, event)
    if (pointerType !== 'touch')
      return { type: 'mouse', ...point, buttons: buttons & BUTTONS, clicks, ...modifiersOf(event) }
    const taken = [...fingers.values()].map(({ id }) => id)
    const free = [...Array(MAX_FINGERS).keys()].find(id => !taken.includes(id))
    const id = type === 'pointerdown' ? free : fingers.get(pointerId)?.id
    if (type === 'pointerup' || type === 'pointercancel') fingers.delete(pointerId)
    else if (id !== undefined) fingers.set(pointerId, { ...point, id })
    return { type: 'touch', fingers: [...fingers.values()] }
  }

  video.addEventListener('pointermove', event => sendSoon(inputOf(event)))
  for (const name of ['pointerdown', 'pointerup', 'pointercancel'] as const)
    video.addEventListener(name, event => {
      if (name === 'pointerdown') {
        video.setPointerCapture(event.pointerId)
        clicks = event.timeStamp - pressedMs < DOUBLE_CLICK_MS ? (clicks % 3) + 1 : 1
        pressedMs = event.timeStamp
      }
      flush()
      send(inputOf(event))
    })
  video.addEventListener('contextmenu', event => event.preventDefault())
  video.addEventListener('wheel', event => {
    event.preventDefault()
    const { deltaX = 0, deltaY = 0 } = (waiting.get('wheel') ?? {}) as Partial<Input & { type: 'wheel' }>
    sendSoon({ type: 'wheel', ...pointIn(video, event), deltaX: deltaX + event.deltaX, deltaY: deltaY + event.deltaY })
  })
}

/** Once `signal` aborts, the keys are the page's own again. */
export function forwardControls(video: HTMLVideoElement, send: Send, signal: AbortSignal): void {
  forwardKeys(send, signal)
  forwardPointers(video, send)
  let timer: number | undefined
  addEventListener('resize', () => {
    clearTimeout(timer)
    timer = window.setTimeout(() => send({ type: 'size', width: innerWidth, height: innerHeight }), RESIZE_MS)
  })
}
