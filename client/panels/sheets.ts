// The panels that the toolbar opens, one at a time. The world goes on beside them.
import { onKey } from '../controls.js'
import { element, onPress } from './element.js'

const KEYS = { people: 'KeyP', build: 'KeyB', things: 'KeyI', you: 'KeyY', network: 'KeyN' }

export type SheetName = keyof typeof KEYS

let open: SheetName | undefined

export function isOpen(name: SheetName): boolean {
  return open === name
}

/** Its element gets the event `open` or `close`. */
export function showSheet(name: SheetName | undefined, takesFocus = false): void {
  const before = open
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

export function offerSheets(): void {
  for (const [name, code] of Object.entries(KEYS) as Array<[SheetName, string]>) {
    const toggle = (): void => showSheet(isOpen(name) ? undefined : name, true)
    onKey(code, toggle)
    onPress(element(`${name}-open`, HTMLButtonElement), toggle)
  }
  addEventListener('keydown', ({ key }) => key === 'Escape' && showSheet(undefined))
}
