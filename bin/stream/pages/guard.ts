// Runs beside the ordinary page in a viewer's Chromium, in a JavaScript world of its own.
import { report } from './messages.js'

/** Where other people find this stream. */
declare const streamAddress: string

const STYLE = `
  [data-local] { display: none !important }
  /* Chromium's own pop-up is a window, which is not in the tab's picture. */
  select, ::picker(select) { appearance: base-select }`
const TEXT_FIELD = 'textarea, input:not([readonly], [type=checkbox], [type=radio], [type=range])'

// Each would hand something to the browser or its desktop.
for (const name of ['copy', 'cut', 'paste', 'contextmenu', 'dragstart'])
  addEventListener(name, event => event.preventDefault(), { capture: true })

function watchDoor(door: HTMLElement): void {
  const check = (): void => {
    if (door.hidden) return report({ type: 'entered' })
    if (door.dataset.state === 'busy') return
    const lines = ['door-text', 'door-detail'].map(id => document.getElementById(id)?.textContent)
    report({ type: 'refused', reason: lines.join(' ').trim() })
  }
  new MutationObserver(check).observe(door, { attributes: true })
  check()
}

/** Its picker is a window too. The page hears only of whole colours, as it would from that. */
function takeColourAsText(field: HTMLInputElement): void {
  Object.assign(field, { type: 'text', size: 7, maxLength: 7 })
  const vet = (event: Event): unknown => /^#[\da-f]{6}$/i.test(field.value) || event.stopImmediatePropagation()
  for (const name of ['input', 'change']) field.addEventListener(name, vet, { capture: true })
}

function watchFocus(): void {
  const check = (): void => report({ type: 'typing', isTyping: document.activeElement?.matches(TEXT_FIELD) ?? false })
  for (const name of ['focusin', 'focusout']) addEventListener(name, () => setTimeout(check))
}

addEventListener('DOMContentLoaded', () => {
  document.head.append(Object.assign(document.createElement('style'), { textContent: STYLE }))
  document.documentElement.dataset.address = streamAddress
  document.querySelectorAll<HTMLInputElement>('input[type=color]').forEach(takeColourAsText)
  watchDoor(document.getElementById('door')!)
  watchFocus()
})
