// A viewer's input, checked and replayed in the page's tab. These few commands are all that a viewer can cause. A key
// carries no native code, so Chromium gives it to the page alone, and never to its own shortcuts.
import { z } from 'zod'
import { Bucket } from '../../overlay/index.js'
import { ignore } from '../../src/async/signals.js'
import type { Session } from './chromium/devtools.js'
import { resize } from './chromium/tabs.js'
import { MAX_FINGERS, MAX_SIDE, MAX_TEXT_LENGTH, type Input, type Point, type Size } from './pages/messages.js'

/** A phone's keyboard may take back a whole line at once, and a network may stall for seconds. */
const RATE = { burst: 1000, perSecond: 200 }
/** Each resizing costs a layout and a key frame. */
const SIZE_COST = 20
const MIN_SIDE = 160
/** Past so many that the page has yet to take, it has hung. */
const MAX_WAITING = 4000
const MAX_WHEEL_PIXELS = 2000
const BUTTONS = [
  [1, 'left'],
  [2, 'right'],
  [4, 'middle']
] as const

const point = { x: z.number().min(0).max(1), y: z.number().min(0).max(1) }
const modifiers = { shift: z.boolean(), control: z.boolean() }
const upTo = (most: number): z.ZodInt => z.int().min(0).max(most)
export const SIZE = { width: upTo(100_000), height: upTo(100_000) }

const INPUT: z.ZodType<Input> = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('key'),
    isDown: z.boolean(),
    code: z.string().regex(/^\w{0,32}$/),
    key: z.string().max(32),
    keyCode: upTo(255),
    repeat: z.boolean(),
    ...modifiers
  }),
  z.strictObject({ type: z.literal('mouse'), buttons: upTo(7), clicks: upTo(3), ...point, ...modifiers }),
  z.strictObject({ type: z.literal('wheel'), deltaX: z.number(), deltaY: z.number(), ...point }),
  z.strictObject({
    type: z.literal('touch'),
    fingers: z.array(z.strictObject({ id: upTo(MAX_FINGERS - 1), ...point })).max(MAX_FINGERS)
  }),
  z.strictObject({ type: z.literal('text'), text: z.string().max(MAX_TEXT_LENGTH) }),
  z.strictObject({ type: z.literal('size'), ...SIZE })
])

/** Undefined for text that is no JSON of that shape. */
export function parsed<Value>(shape: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return shape.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

/** The viewer's shape, with at most `maxPixels`. Video has even sides. */
export function fitted({ width, height }: Size, maxPixels: number): Size {
  const longest = Math.min(MAX_SIDE, maxPixels / MIN_SIDE)
  const [wide, high] = [width, height].map(side => Math.max(MIN_SIDE, side))
  const scale = Math.min(1, Math.sqrt(maxPixels / (wide * high)))
  const sideOf = (side: number): number => 2 * Math.floor(Math.max(MIN_SIDE, Math.min(longest, side * scale)) / 2)
  return { width: sideOf(wide), height: sideOf(high) }
}

const bitsOf = ({ shift, control }: Record<keyof typeof modifiers, boolean>): number => 8 * +shift + 2 * +control

export class InputReplay {
  private readonly allowance = new Bucket(RATE)
  private waiting = 0
  private buttons = 0
  private fingers: Array<Point & { id: number }> = []

  constructor(
    private readonly tab: Session,
    private size: Size,
    private readonly maxPixels: number
  ) {}

  /** Returns why the viewer must go, if so. Dropping an input instead could leave a key down. */
  take(now: number, text: string): string | undefined {
    const input = parsed(INPUT, text)
    if (!input) return 'Your page sent an input that is not valid.'
    if (!this.allowance.take(now, input.type === 'size' ? SIZE_COST : 1)) return 'Your page sent inputs too fast.'
    if (this.waiting >= MAX_WAITING) return 'The world has stopped taking your inputs.'
    this.waiting++
    void Promise.all(this.replay(input))
      .catch(ignore)
      .then(() => this.waiting--)
    return undefined
  }

  /** Chromium fits the tab to its window whenever that is laid out, as for its bar about the filming. */
  keepSize({ width, height }: Partial<Size>): void {
    if (width !== this.size.width || height !== this.size.height) resize(this.tab, this.size).catch(ignore)
  }

  private replay(input: Input): Array<Promise<void>> {
    switch (input.type) {
      case 'key':
        return [this.key(input)]
      case 'mouse':
        return this.mouse(input)
      case 'touch':
        return this.touch(input)
      case 'text':
        return [this.tab.send('Input.insertText', { text: input.text.toWellFormed() })]
      case 'size':
        return [resize(this.tab, (this.size = fitted(input, this.maxPixels)))]
      case 'wheel': {
        const [deltaX, deltaY] = [input.deltaX, input.deltaY].map(
          delta => Math.sign(delta) * Math.min(MAX_WHEEL_PIXELS, Math.abs(delta))
        )
        return [this.tab.send('Input.dispatchMouseEvent', { type: 'mouseWheel', ...this.at(input), deltaX, deltaY })]
      }
    }
  }

  private at({ x, y }: Point): Point {
    return { x: x * this.size.width, y: y * this.size.height }
  }

  private key(input: Input & { type: 'key' }): Promise<void> {
    const { isDown, code, key, keyCode, repeat, control } = input
    const text = key === 'Enter' ? '\r' : /^\P{C}$/u.exec(key)?.[0]
    return this.tab.send('Input.dispatchKeyEvent', {
      type: isDown ? 'keyDown' : 'keyUp',
      code,
      key: key.toWellFormed(),
      text: isDown && !control ? text : undefined,
      windowsVirtualKeyCode: keyCode,
      autoRepeat: repeat,
      modifiers: bitsOf(input)
    })
  }

  private mouse(input: Input & { type: 'mouse' }): Array<Promise<void>> {
    const { buttons, clicks: clickCount } = input
    const common = { ...this.at(input), buttons, modifiers: bitsOf(input) }
    const changed = BUTTONS.filter(([bit]) => bit & (buttons ^ this.buttons))
    this.buttons = buttons
    if (changed.length === 0) {
      const button = BUTTONS.find(([bit]) => bit & buttons)?.[1]
      return [this.tab.send('Input.dispatchMouseEvent', { type: 'mouseMoved', ...common, button })]
    }
    return changed.map(([bit, button]) => {
      const type = bit & buttons ? 'mousePressed' : 'mouseReleased'
      return this.tab.send('Input.dispatchMouseEvent', { type, ...common, button, clickCount })
    })
  }

  private touch({ fingers }: Input & { type: 'touch' }): Array<Promise<void>> {
    const before = this.fingers
    this.fingers = fingers
    const absentFrom = (others: typeof fingers) => (finger: { id: number }) =>
      !others.some(({ id }) => id === finger.id)
    const lifted = before.filter(absentFrom(fingers))
    const send = (type: 'touchStart' | 'touchMove' | 'touchEnd', some: typeof fingers): Array<Promise<void>> => {
      const touchPoints = some.map(finger => ({ id: finger.id, ...this.at(finger) }))
      return some.length > 0 ? [this.tab.send('Input.dispatchTouchEvent', { type, touchPoints })] : []
    }
    return [
      ...send('touchEnd', lifted),
      ...send(fingers.some(absentFrom(before)) ? 'touchStart' : 'touchMove', fingers)
    ]
  }
}
