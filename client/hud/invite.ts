import type { Peer } from '../../src/browser.js'
import { dialogOf } from '../ui/dialog.js'
import { element, onPress, setText } from '../ui/element.js'
import { attempt } from '../ui/log.js'

const PIXELS_PER_MODULE = 4

async function drawCode(canvas: HTMLCanvasElement, link: string): Promise<void> {
  const { encode } = await import('uqr')
  const { data, size } = encode(link, { border: 4 })
  canvas.width = canvas.height = size * PIXELS_PER_MODULE
  const pen = canvas.getContext('2d')
  if (!pen) return
  pen.scale(PIXELS_PER_MODULE, PIXELS_PER_MODULE)
  pen.fillStyle = '#fff'
  pen.fillRect(0, 0, size, size)
  pen.fillStyle = '#000'
  for (const [y, row] of data.entries()) for (const [x, isDark] of row.entries()) if (isDark) pen.fillRect(x, y, 1, 1)
}

/** The dialog with a link to this page and the peer's current invite, to copy or to scan. */
export function offerInvite(peer: Peer): void {
  const [dialog, button, field] = [
    dialogOf('invite'),
    element('copy', HTMLButtonElement),
    element('link', HTMLInputElement)
  ]
  element('invite-local', HTMLElement).hidden = !/^(localhost|127\..*|\[::1\])$/.test(location.hostname)
  onPress(element('invite-open', HTMLButtonElement), () => {
    field.value = new URL(`#${peer.invite}`, location.href).href
    setText(button, 'Copy')
    dialog.showModal()
    attempt('No QR code', () => drawCode(element('code', HTMLCanvasElement), field.value))
  })
  const copy = async (): Promise<void> => {
    field.select()
    try {
      await navigator.clipboard.writeText(field.value)
      setText(button, 'Copied')
    } catch {
      // On plain HTTP from another machine there is no clipboard.
      setText(button, 'Copy it by hand')
    }
  }
  button.addEventListener('click', () => void copy())
}
