// Paints a sign's text on a canvas, as large as fits.
import type { Rgb } from './appearance.js'

const LONG_SIDE = 512
const LINE_HEIGHT = 1.2
const MIN_FONT = 14
const MAX_LINES = 8
const PLAQUE = { font: 44, padding: 20, colour: 'rgb(22 30 52 / 82%)' }
const [LIGHT_INK, DARK_INK] = ['#fffaf0', '#222a40']

type Pen = CanvasRenderingContext2D

function setFont(context: Pen, pixels: number): void {
  context.font = `600 ${pixels}px system-ui, sans-serif`
}

/** Breaks between words, and within a word only if it fills more than a line and `mayCut`. */
function wrap(context: Pen, text: string, width: number, mayCut: boolean): string[] {
  const fits = (line: string): boolean => context.measureText(line.trimEnd()).width <= width
  return text.split('\n').flatMap(paragraph => {
    const lines = ['']
    const words = paragraph.match(/\S+\s*/g) ?? []
    for (const part of words.flatMap(word => (mayCut && !fits(word) ? Array.from(word) : [word]))) {
      const last = lines.length - 1
      if (lines[last] === '' || fits(lines[last] + part)) lines[last] += part
      else lines.push(part)
    }
    return lines.map(line => line.trimEnd())
  })
}

function widest(context: Pen, lines: string[]): number {
  return Math.max(...lines.map(line => context.measureText(line).width))
}

function write(context: Pen, lines: string[], font: number, ink: string): void {
  const { width, height } = context.canvas
  setFont(context, font)
  Object.assign(context, { fillStyle: ink, textAlign: 'center', textBaseline: 'middle' })
  for (const [i, line] of lines.entries()) {
    context.fillText(line, width / 2, height / 2 + (i - (lines.length - 1) / 2) * font * LINE_HEIGHT)
  }
}

/** Bare letters for a face that is `aspect` times as wide as high, in an ink that shows on its colour. */
export function paintFace(context: Pen, text: string, aspect: number, [red, green, blue]: Rgb): void {
  const width = (context.canvas.width = Math.ceil(LONG_SIDE * Math.min(1, aspect)))
  const height = (context.canvas.height = Math.ceil(LONG_SIDE / Math.max(1, aspect)))
  const ink = 0.3 * red + 0.59 * green + 0.11 * blue > 0.55 ? DARK_INK : LIGHT_INK
  for (let font = 0.6 * Math.min(width, height); ; font *= 0.88) {
    setFont(context, font)
    const isLastTry = font <= MIN_FONT
    const lines = wrap(context, text, width, font < width / 12)
    const fits = lines.length * font * LINE_HEIGHT <= height && widest(context, lines) <= width
    if (fits || isLastTry) return write(context, lines, font, ink)
  }
}

/** Light letters on a dark plaque that is cut to fit them. Returns its size in heights of a letter. */
export function paintPlaque(context: Pen, text: string): [width: number, height: number] {
  const { font, padding, colour } = PLAQUE
  setFont(context, font)
  const lines = wrap(context, text, LONG_SIDE + 4 * font, true).slice(0, MAX_LINES)
  const width = (context.canvas.width = Math.ceil(widest(context, lines) + 2 * padding))
  const height = (context.canvas.height = Math.ceil(lines.length * font * LINE_HEIGHT + padding))
  context.fillStyle = colour
  context.roundRect(0, 0, width, height, padding)
  context.fill()
  write(context, lines, font, LIGHT_INK)
  return [width / font, height / font]
}
