// Names and speech bubbles over heads. They are page elements, so they stay sharp and are only ever text.
import { inkOf } from '../looks.js'
import { setText } from './element.js'

/** The nearest get labels; more would hide the crowd that they name. */
const MAX_LABELS = 40
const MAX_BUBBLES = 100
const BUBBLE_MS = 7000

/** Where an avatar's head is on the page. */
export interface Anchor {
  id: string
  name: string
  x: number
  y: number
  /** Metres from the camera. */
  distance: number
  opacity: number
}

export interface Labels {
  speak(id: string, text: string): void
  /** `anchors` come nearest first. */
  place(anchors: Anchor[]): void
}

interface Label {
  box: HTMLElement
  name: HTMLElement
  bubble: HTMLElement
}

export function createLabels(layer: HTMLElement): Labels {
  const labels = new Map<string, Label>()
  const bubbles = new Map<string, { text: string; untilMs: number }>()

  const addLabel = (id: string): Label => {
    const [box, bubble, name] = ['label', 'bubble', 'name'].map(className =>
      Object.assign(document.createElement('div'), { className, dir: 'auto' })
    )
    box.dir = 'ltr'
    name.style.color = inkOf(id)
    box.append(bubble, name)
    layer.append(box)
    labels.set(id, { box, name, bubble })
    return { box, name, bubble }
  }

  return {
    speak(id, text) {
      bubbles.delete(id)
      bubbles.set(id, { text, untilMs: performance.now() + BUBBLE_MS })
      const [oldest] = bubbles.keys()
      if (bubbles.size > MAX_BUBBLES) bubbles.delete(oldest)
    },

    place(anchors) {
      const nowMs = performance.now()
      const unused = new Map(labels)
      for (const { id, name, x, y, distance, opacity } of anchors.slice(0, MAX_LABELS)) {
        const label = labels.get(id) ?? addLabel(id)
        unused.delete(id)
        const bubble = bubbles.get(id)
        setText(label.name, name)
        setText(label.bubble, bubble && nowMs < bubble.untilMs ? bubble.text : '')
        const scale = Math.max(0.75, Math.min(1, 20 / distance))
        label.box.style.transform = `translate(${x}px, ${y}px) translate(-50%, -100%) scale(${scale})`
        label.box.style.opacity = opacity.toFixed(2)
        label.box.style.zIndex = String(Math.round(10_000 - distance))
      }
      for (const [id, { box }] of unused) {
        box.remove()
        labels.delete(id)
      }
    }
  }
}
