// The panels that the toolbar opens, one at a time. The world goes on beside them.
import { commitFieldIn, element, onPress } from './element.js'
import { onKey } from './keys.js'

const KEYS = { people: 'KeyP', build: 'KeyB', things: 'KeyI', you: 'KeyY', network: 'KeyN' }

export type SheetName = keyof typeof KEYS

let open: SheetName | undefined

export function isOpen(name: SheetName): boolean {
  return open === name
}

/** Its element gets the event `open` or `close`. */
export function showSheet(name: SheetName | undefined, takesFocus = false): void {
  const before = open
  if (before && before !== name) commitFieldIn(element(before, HTMLElement))
  open = name
  for (const changed of before === name ? [] : [before, name]) {
    if (!changed) continue
    const sheet = element(changed, HTMLElement)
    sheet.hidden = changed !== name
    element(`${changed}-open`, HTMLButtonElement).ariaExpanded = String(changed === name)
    sheet.dispatchEvent(new Event(changed === name ? 'open' : 'close'))
  }
  if (name && takesFocus) element(name, HTMLElement).focus()
}

/** Returns a function that gives the pixels which the open panel takes from the right of the view, and from its bottom. */
export function offerSheets(): () => [right: number, bottom: number] {
  let covered: [number, number] = [0, 0]
  const resizes = new ResizeObserver(() => {
    const box = open && element(open, HTMLElement).getBoundingClientRect()
    covered = !box ? [0, 0] : box.width > 0.8 * innerWidth ? [0, innerHeight - box.top] : [innerWidth - box.left, 0]
  })
  for (const id of ['view', ...Object.keys(KEYS)]) resizes.observe(element(id, HTMLElement))
  for (const [name, code] of Object.entries(KEYS) as Array<[SheetName, string]>) {
    const toggle = (): void => showSheet(isOpen(name) ? undefined : name, true)
    onKey(code, toggle)
    onPress(element(`${name}-open`, HTMLButtonElement), toggle)
  }
  addEventListener('keydown', ({ key }) => key === 'Escape' && showSheet(undefined))
  return () => covered
}
