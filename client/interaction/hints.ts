// What the pointer and the keys would do now. Names and signs come from strangers, and only ever become text.
import { element, make, setText } from '../ui/element.js'

/** Pixels from the pointer. */
const TIP_GAP = 16

export interface Tip {
  clientX: number
  clientY: number
  /** The object's sign, which may be too far off to read. */
  text: string
  offer: string
}

export function showTip(tip: Tip | undefined): void {
  const box = element('tip', HTMLElement)
  box.hidden = !tip || tip.text + tip.offer === ''
  if (!tip || box.hidden) return
  setText(element('tip-text', HTMLElement), tip.text)
  setText(element('tip-offer', HTMLElement), tip.offer)
  // On the side that has more room.
  const beside = (at: number, whole: number): string =>
    at < whole / 2 ? `${at + TIP_GAP}px` : `calc(${at - TIP_GAP}px - 100%)`
  box.style.translate = `${beside(tip.clientX, innerWidth)} ${beside(tip.clientY, innerHeight)}`
}

export function showPrompt(choices: Array<[key: string, action: string]>): void {
  const line = element('prompt', HTMLElement)
  if (line.textContent === choices.flat().join('')) return
  line.replaceChildren(...choices.flatMap(([key, action]) => [make('kbd', {}, key), make('bdi', {}, action)]))
}
