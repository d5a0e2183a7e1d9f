// Text for another person, to copy or to scan.
import { copyable } from '../ui/copy.js'
import { element } from '../ui/element.js'

async function drawQr(canvas: HTMLCanvasElement, text: string): Promise<void> {
  const { encode } = await import('uqr')
  const { data, size } = encode(text, { border: 4 })
  canvas.width = canvas.height = size
  const context = canvas.getContext('2d')!
  context.fillStyle = '#fff'
  context.fillRect(0, 0, size, size)
  context.fillStyle = '#000'
  for (const [y, row] of data.entries())
    for (const [x, isDark] of row.entries()) if (isDark) context.fillRect(x, y, 1, 1)
}

/** Takes the ids of its elements. Returns a function that shows a text, and a link as its QR code; or with none, nothing. */
export function handoutOf(ids: { field: string; copy: string; qr: string }): (text?: string, link?: string) => void {
  const [fill, canvas] = [copyable(ids.field, ids.copy), element(ids.qr, HTMLCanvasElement)]
  return (text = '', link = text) => {
    fill(text)
    element(ids.copy, HTMLButtonElement).disabled = text === ''
    canvas.hidden = false
    canvas.width = canvas.height = 1
    // A link may be too long for a QR code, and can still be copied.
    if (link) drawQr(canvas, link).catch(() => (canvas.hidden = true))
  }
}
