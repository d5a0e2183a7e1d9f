// The panels that the toolbar opens, one at a time. The world goes on beside them.
import { commitFieldIn, element, onPress } from './element.js'
import { onKey } from './keys.js'

const KEYS = { people: 'KeyP', build: 'KeyB', things: 'KeyI', you: 'KeyY', network: 'KeyN' }

type PanelName = keyof typeof KEYS

let open: PanelName | undefined

export function isOpen(name: PanelName): boolean {
  return open === name
}

/** Its element gets the event `open` or `close`. */
export function showPanel(name: PanelName | undefined, takesFocus = false): void {
  const before = open
  if (before && before !== name) commitFieldIn(element(before))
  open = name
  for (const changed of before === name ? [] : [before, name]) {
    if (!changed) continue
    const panel = element(changed)
    panel.hidden = changed !== name
    element(`${changed}-open`, HTMLButtonElement).ariaExpanded = String(changed === name)
    panel.dispatchEvent(new Event(changed === name ? 'open' : 'close'))
  }
  if (name && takesFocus) element(name).focus()
}

/** Returns a function that gives the pixels which the open panel covers, at the right and at the bottom. */
export function setUpPanels(): () => [right: number, bottom: number] {
  let covered: [number, number] = [0, 0]
  const resizes = new ResizeObserver(() => {
    const box = open && element(open).getBoundingClientRect()
    covered = !box ? [0, 0] : box.width > 0.8 * innerWidth ? [0, innerHeight - box.top] : [innerWidth - box.left, 0]
  })
  for (const id of ['view', ...Object.keys(KEYS)]) resizes.observe(element(id))
  for (const [name, code] of Object.entries(KEYS) as Array<[PanelName, string]>) {
    const toggle = (): void => showPanel(isOpen(name) ? undefined : name, true)
    onKey(code, toggle)
    onPress(element(`${name}-open`), toggle)
  }
  addEventListener('keydown', ({ key }) => key === 'Escape' && showPanel(undefined))
  return () => covered
}
