import type { Peer } from '../../src/browser.js'
import { element } from './element.js'

const CONFIRM_MS = 2000

/** The button that copies a link to this page with the peer's current invite. */
export function offerInvite(peer: Peer): void {
  const button = element('copy', HTMLButtonElement)
  const field = element('link', HTMLInputElement)
  const caption = button.textContent
  let confirming: ReturnType<typeof setTimeout> | undefined

  const copy = async (): Promise<void> => {
    const link = new URL(`#${peer.invite}`, location.href).href
    clearTimeout(confirming)
    try {
      await navigator.clipboard.writeText(link)
      button.textContent = 'Copied'
      // Or the space bar would press it again, rather than hop.
      button.blur()
      confirming = setTimeout(() => (button.textContent = caption), CONFIRM_MS)
    } catch {
      // On plain HTTP from another machine there is no clipboard, so the link is shown, ready to copy by hand.
      button.textContent = 'Copy this:'
      field.value = link
      field.hidden = false
      field.focus()
      field.select()
    }
  }
  button.addEventListener('click', () => void copy())
  field.addEventListener('keydown', ({ key }) => key === 'Escape' && field.blur())
  field.addEventListener('blur', () => {
    field.hidden = true
    button.textContent = caption
  })
}
