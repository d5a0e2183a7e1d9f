// Names and speech bubbles over heads. They are page elements, so they stay sharp and are only ever text.
import { textColourOf } from '../avatar/looks.js'
import { make } from '../ui/element.js'
import { placeBubble, type Bubble } from './bubbles.js'

/** The nearest get labels; more would hide the crowd that they name. */
export const MAX_LABELS = 24
const MAX_BUBBLES = 100
const BUBBLE_MS = 7000
/** Each costs a ray against every wall. */
const WALL_CHECKS_PER_FRAME = 2

/** Where an avatar's head is on the page. */
export interface Anchor {
  id: string
  name: string
  x: number
  y: number
  /** Metres from the camera. */
  distance: number
  opacity: number
  isHidden: () => boolean
}

interface Label {
  box: HTMLElement
  name: HTMLElement
  bubble: HTMLElement
  /** The values last written to the DOM, since writing them again is not free. */
  shown: { name: string; bubble: string; ink: string; opacity: string; zIndex: string; isSpeaking: boolean }
  isHidden: boolean
  /** In pixels, while it has a bubble. */
  size?: [width: number, height: number]
}

export class Labels {
  readonly #labels = new Map<string, Label>()
  readonly #bubbles = new Map<string, { text: string; untilMs: number }>()
  #frame = 0

  constructor(
    private readonly layer: HTMLElement,
    private readonly isSpeaking: (id: string) => boolean
  ) {}

  speak(id: string, text: string): void {
    this.#bubbles.delete(id)
    this.#bubbles.set(id, { text, untilMs: performance.now() + BUBBLE_MS })
    const [oldest] = this.#bubbles.keys()
    if (this.#bubbles.size > MAX_BUBBLES) this.#bubbles.delete(oldest)
  }

  /** What is in that avatar's bubble now. */
  saidBy(id: string): string {
    const said = this.#bubbles.get(id)
    return said && performance.now() < said.untilMs ? said.text : ''
  }

  /** `anchors` come nearest first. */
  place(anchors: Anchor[]): void {
    const unused = new Map(this.#labels)
    const placed: Bubble[] = []
    this.#frame++
    for (const [rank, { id, name, x, y, distance, opacity, isHidden }] of anchors.entries()) {
      const label = this.#labels.get(id) ?? this.#addLabel(id, isHidden())
      const { box, shown: was } = label
      unused.delete(id)
      if ((rank + this.#frame * WALL_CHECKS_PER_FRAME) % anchors.length < WALL_CHECKS_PER_FRAME)
        label.isHidden = isHidden()
      const is = (label.shown = {
        name,
        bubble: this.saidBy(id),
        ink: textColourOf(id),
        opacity: label.isHidden ? '0' : opacity.toFixed(1),
        zIndex: String(Math.round(10_000 - distance)),
        isSpeaking: this.isSpeaking(id)
      })
      if (is.name !== was.name) label.name.textContent = is.name
      if (is.bubble !== was.bubble) {
        label.bubble.textContent = is.bubble
        label.size = is.bubble === '' ? undefined : [box.offsetWidth, box.offsetHeight]
      }
      if (is.ink !== was.ink) label.name.style.color = is.ink
      if (is.opacity !== was.opacity) box.style.opacity = is.opacity
      if (is.zIndex !== was.zIndex) box.style.zIndex = is.zIndex
      if (is.isSpeaking !== was.isSpeaking) label.name.classList.toggle('speaking', is.isSpeaking)
      const scale = Math.max(0.75, Math.min(1, 20 / distance))
      const desired = label.size &&
        !label.isHidden && { x, y, width: scale * label.size[0], height: scale * label.size[1] }
      if (desired) placed.push(placeBubble(desired, placed, [innerWidth, innerHeight]))
      const { x: left, y: top } = desired ? placed.at(-1)! : { x, y }
      box.style.transform = `translate(${left.toFixed(1)}px, ${top.toFixed(1)}px) scale(${scale.toFixed(2)})`
    }
    for (const [id, { box }] of unused) {
      box.remove()
      this.#labels.delete(id)
    }
  }

  #addLabel(id: string, isHidden: boolean): Label {
    const [bubble, name] = ['bubble', 'name'].map(className => make('div', { className, dir: 'auto' }))
    const box = this.layer.appendChild(make('div', { className: 'label' }, bubble, name))
    const shown = { name: '', bubble: '', ink: '', opacity: '', zIndex: '', isSpeaking: false }
    return this.#labels.set(id, { box, name, bubble, shown, isHidden }).get(id)!
  }
}
