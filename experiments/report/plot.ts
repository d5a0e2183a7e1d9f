// Draws one plot as an SVG file that needs nothing else.
import { scaleLinear, scaleLog, type ScaleContinuousNumeric } from 'd3-scale'

const [WIDTH, HEIGHT] = [640, 360]
const MARGIN = { left: 92, right: 24, top: 14, bottom: 50 }
const LEGEND_LINE = 19
const CHARACTER_WIDTH = 7.2
/** Okabe and Ito's, which the colour-blind can tell apart; shapes and dashes serve in print. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000', '#8c6d31', '#777777']
const SHAPES = [
  'm-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0',
  'm-3.5-3.5h7v7h-7z',
  'm0-5l4.5 8h-9z',
  'm0-5l5 5l-5 5l-5-5z',
  'm0 5l4.5-8h-9z'
]
const DASHES = ['none', '7 3', '2 3']
/** Values that span more than this factor get a logarithmic axis. */
const LOG_SPAN = 25

export interface Point {
  x: number
  y: number
  low?: number
  high?: number
}

export interface Plot {
  xLabel: string
  yLabel: string
  /** `points` has marks and bars, and `curves` has bands. */
  style: 'points' | 'curves'
  /** With these, each x is a place in the list. */
  categories?: readonly string[]
  /** The axis ends at 1. */
  isShare?: boolean
  /** A series keeps its look in all plots by its `rank`. */
  series: ReadonlyArray<{ name: string; rank: number; points: readonly Point[] }>
}

type Scale = ScaleContinuousNumeric<number, number>

export function escaped(text: string): string {
  return text.replace(/[&<>"']/g, sign => `&#${sign.charCodeAt(0)};`).replace(/[^\P{Cc}\n\t]/gu, ' ')
}

export function figure(value: number, digits = 4): string {
  return Number(value.toPrecision(digits)).toLocaleString('en', { maximumSignificantDigits: digits })
}

export function drawPlot(plot: Plot): string {
  const { xLabel, yLabel, style, categories, isShare, series } = plot
  const all = series.flatMap(({ points }) => points)
  const [left, right, top, bottom] = [MARGIN.left, WIDTH - MARGIN.right, MARGIN.top, HEIGHT - MARGIN.bottom]
  const xs = all.map(({ x }) => x)
  const isTime = xLabel === 'time (s)'
  const x = categories
    ? scaleLinear([-0.5, categories.length - 0.5], [left, right])
    : axisFor(xs, [], [left + 8, right - 8], !isTime)
  const [ys, highs] = [all.map(({ y }) => y), all.flatMap(({ high }) => high ?? [])]
  const y = isShare ? shareAxis(ys, [bottom, top]) : axisFor(ys, highs, [bottom, top], true, true)
  const at = (value: number): string => value.toFixed(1)
  const yOf = (value: number): string => at(Math.max(top, Math.min(bottom, y(value) || (value > 0 ? top : bottom))))
  const text = (words: string, px: number, py: number, more = ''): string =>
    `<text x="${at(px)}" y="${at(py)}" ${more}>${escaped(words)}</text>`
  const marked = [...new Set(xs)]
  const isSpaced = marked.every(a => marked.every(b => a === b || Math.abs(x(a) - x(b)) > 42))
  const xTicks =
    style === 'points' && isSpaced && marked.every(value => value === Number(value.toPrecision(4)))
      ? marked
      : ticksOf(x)
  const parts = [
    ...ticksOf(y).map(
      tick =>
        `<path d="M${left} ${yOf(tick)}H${right}" stroke="#e4e4e4"/>${text(figure(tick, 6), left - 8, y(tick) + 4, 'text-anchor="end"')}`
    ),
    ...(categories?.map((_, place) => place) ?? xTicks).map(tick => {
      const size = categories && categories.length > 6 ? 'font-size="11"' : ''
      return `<path d="M${at(x(tick))} ${bottom}v5" stroke="#222"/>${text(categories?.[tick] ?? figure(tick, 12), x(tick), bottom + 20, `text-anchor="middle" ${size}`)}`
    }),
    `<path d="M${left} ${top}V${bottom}H${right}" fill="none" stroke="#222"/>`,
    text(xLabel, (left + right) / 2, HEIGHT - 10, 'text-anchor="middle"'),
    text(yLabel, -(top + bottom) / 2, 14, 'text-anchor="middle" transform="rotate(-90)"')
  ]
  let [legendX, legendY] = [left, HEIGHT + 12]
  for (const [order, { name, rank, points }] of series.entries()) {
    const shift = categories ? (order - (series.length - 1) / 2) * 9 : 0
    const xOf = (point: Point): string => at(x(point.x) + shift)
    const path = (some: readonly Point[], of: (point: Point) => number): string =>
      some.map(point => `${xOf(point)} ${yOf(of(point))}`).join('L')
    const line = (d: string): string =>
      `<path d="M${d}" fill="none" stroke-width="1.8" stroke-dasharray="${DASHES[Math.floor(rank / 3) % 3]}"/>`
    const mark = (place: string): string =>
      style === 'points' ? `<path d="M${place}${SHAPES[rank % SHAPES.length]}" stroke="none"/>` : ''
    const spans = points.filter(({ low }) => low !== undefined)
    const band = `<path d="M${path(spans, point => point.low!)}L${path(spans.toReversed(), point => point.high!)}z" stroke="none" opacity="0.1"/>`
    const bars = spans.map(
      point => `<path d="M${xOf(point)} ${yOf(point.low!)}m-3 0h6m-3 0V${yOf(point.high!)}m-3 0h6" fill="none"/>`
    )
    const drawn = [
      ...(style === 'points' ? bars : spans.length > 0 ? [band] : []),
      categories ? '' : line(path(points, point => point.y)),
      ...points.map(point => mark(path([point], () => point.y)))
    ]
    if (name !== '') {
      const width = 50 + CHARACTER_WIDTH * name.length
      if (legendX > left && legendX + width > WIDTH) [legendX, legendY] = [left, legendY + LEGEND_LINE]
      drawn.push(
        line(`${legendX} ${legendY}h28`),
        mark(`${legendX + 14} ${legendY}`),
        text(name, legendX + 34, legendY + 4, 'stroke="none" fill="#222"')
      )
      legendX += width
    }
    const colour = COLOURS[rank % COLOURS.length]
    parts.push(`<g stroke="${colour}" fill="${colour}">${drawn.join('')}</g>`)
  }
  const height = legendX > left ? legendY + 14 : HEIGHT
  const frame = `viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13" fill="#222"`
  const title = `<title>${escaped(`${yLabel}, against ${xLabel}`)}</title><rect width="100%" height="100%" fill="#fff"/>`
  return `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${frame}>${title}\n${parts.join('\n')}\n</svg>\n`
}

// A long run has more points than a call can take as arguments.
const leastOf = (values: readonly number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity)
const mostOf = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity)

/** An interval that reaches far beyond all the values is cut off. */
function axisFor(values: number[], highs: number[], range: number[], mayBeLog: boolean, isFromZero = false): Scale {
  const [least, most] = [leastOf(values), mostOf(values)]
  const high = Math.min(1.5 * most, Math.max(most, mostOf(highs)))
  if (mayBeLog && least > 0 && most / least > LOG_SPAN)
    return scaleLog(isFromZero ? [least / 1.3, 1.3 * high] : [least, most], range)
  if (isFromZero) return scaleLinear([0, high || 1], range).nice(5)
  return scaleLinear(least < most ? [least, most] : [least - 1, most + 1], range)
}

function shareAxis(values: number[], range: number[]): Scale {
  const least = leastOf(values)
  const [low] = scaleLinear([Math.max(0, Math.min(0.99, 1 - 1.15 * (1 - least))), 1], range)
    .nice(5)
    .domain()
  // A little room, so that marks at 1 are whole.
  return scaleLinear([low, 1], [range[0], range[1] + 6])
}

function ticksOf(scale: Scale): number[] {
  if (!('base' in scale)) return scale.ticks(5)
  const [low, high] = scale.domain()
  const leads = high / low > 1e4 ? [1] : high / low > 300 ? [1, 3] : [1, 2, 5]
  return scale.ticks(20).filter(tick => leads.includes(Number(tick.toExponential()[0])))
}
