import type { Peer } from '../../src/browser.js'
import { dialogOf } from '../ui/dialog.js'
import { element, onPress, setText } from '../ui/element.js'
import { attempt } from '../ui/log.js'

const PIXELS_PER_MODULE = 4

async function drawCode(canvas: HTMLCanvasElement, link: string): Promise<void> {
  const { encode } = await import('uqr')
  const { data, size } = encode(link, { border: 4 })
  canvas.width = canvas.height = size * PIXELS_PER_MODULE
  const context = canvas.getContext('2d')
  if (!context) return
  context.scale(PIXELS_PER_MODULE, PIXELS_PER_MODULE)
  context.fillStyle = '#fff'
  context.fillRect(0, 0, size, size)
  context.fillStyle = '#000'
  for (const [y, row] of data.entries())
    for (const [x, isDark] of row.entries()) if (isDark) context.fillRect(x, y, 1, 1)
}

/** The dialog with a link to this page and the peer's current invite, to copy or to scan. */
export function setUpInvite(peer: Pick<Peer, 'invite'>): void {
  const dialog = dialogOf('invite')
  const [button, field] = [element('copy'), element('link', HTMLInputElement)]
  element('invite-local').hidden = !/^(localhost|127\..*|\[::1\])$/.test(location.hostname)
  onPress(element('invite-open'), () => {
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
