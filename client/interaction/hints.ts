// What the pointer and the keys would do now. Names and signs come from strangers, and only ever become text.
import { element, make, setText } from '../ui/element.js'

/** Pixels from the pointer. */
const TIP_GAP = 16

export type PagePoint = Pick<MouseEvent, 'clientX' | 'clientY'>

/** `text` is the object's sign, which may be too far off to read. */
export function showTip(point: PagePoint | undefined, text: string, actions: string): void {
  const box = element('tip')
  box.hidden = !point || text + actions === ''
  if (!point || box.hidden) return
  setText(element('tip-text'), text)
  setText(element('tip-offer'), actions)
  // On the side that has more room.
  const beside = (at: number, whole: number): string =>
    at < whole / 2 ? `${at + TIP_GAP}px` : `calc(${at - TIP_GAP}px - 100%)`
  box.style.translate = `${beside(point.clientX, innerWidth)} ${beside(point.clientY, innerHeight)}`
}

export function showPrompt(choices: Array<[key: string, action: string]>): void {
  const line = element('prompt')
  if (line.textContent === choices.flat().join('')) return
  line.replaceChildren(...choices.flatMap(([key, action]) => [make('kbd', {}, key), make('bdi', {}, action)]))
}
