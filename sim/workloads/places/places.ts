// Reads the places that `--latency` names: the built-in cities, or a file in whichever format it has.
import type { Places } from '../../kernel/settings.js'
import { DELIMITERS, split } from '../traces/cells.js'
import { readLines } from '../traces/lines.js'
import { CITIES } from './cities.js'
import { onGlobe } from './globe.js'
import { findLayout, type Layout } from './layout.js'
import { MAX_PLACES, type LatencyUnit, type Notes } from './options.js'
import { Pairs } from './pairs.js'
import { isNumber, isText, widthOf, type Row } from './rows.js'

/** Enough to tell a format by. */
const HEAD_LINES = 100
const MAX_LINE_LENGTH = 200 * MAX_PLACES
/** But not a spreadsheet's `#N/A` or `#DIV/0!`. */
const COMMENT = /^\s*(#(?!N\/A|[A-Z/0]+[!?])|%|\/\/)/
/** Only p2psim's files have such a line. */
const P2PSIM = /^\s*(topology\s+E2E\w*\s+\d+|node\s+\d+\s*$)/

interface Reading extends Layout {
  /** Undefined for a line that holds no row. */
  cellsOf(text: string): string[] | undefined
}

export const isBuiltIn = (latency: string): boolean => latency.toLowerCase() === 'cities'

export function readPlaces(path: string, unit?: LatencyUnit, warn: Notes['warn'] = () => {}): Places {
  if (isBuiltIn(path)) return onGlobe(Object.values(CITIES))
  const head: string[] = []
  let reading: Reading | undefined
  const take = (text: string, line: number): void => {
    const cells = line > reading!.linesAbove ? reading!.cellsOf(text) : undefined
    if (cells) reading!.reader.take({ line, cells })
  }
  const begin = (): Reading => {
    reading = (head.some(text => P2PSIM.test(text)) ? topology : table)({ path, unit, warn }, head)
    for (const [index, text] of head.entries()) take(text, index + 1)
    return reading
  }
  readLines(path, MAX_LINE_LENGTH, (text, line) => {
    if (reading) take(text, line)
    else if (head.push(text) === HEAD_LINES) begin()
  })
  return (reading ?? begin()).reader.finish()
}

/** Settings, a line for each node, and then `FROM,TO DELAY`. p2psim and PeerSim take that delay for one way. */
function topology(notes: Notes): Reading {
  notes.warn(`${notes.path} is a topology of p2psim, so its delays are read as one way`)
  return {
    reader: new Pairs(notes, ',', { columns: [0, 1, 2], width: 3, isOneWay: true }),
    linesAbove: 0,
    cellsOf: text => (/^\s*\d/.test(text) ? text.trim().split(/[\s,]+/) : undefined)
  }
}

function table(notes: Notes, head: readonly string[]): Reading {
  const cut = (text: string, delimiter: string): string[] =>
    (delimiter === ' ' || text.includes('"') ? (split(text, delimiter) ?? [text]) : text.split(delimiter)).map(cell =>
      cell.trim()
    )
  const lines = head.filter(text => !COMMENT.test(text))
  // Commas may mark decimals, and blanks may stand in names, so they win only with more numbers.
  const tried = [...DELIMITERS.slice(1, -1), ',', ' ']
  const scores = tried.map(
    one => lines.flatMap(text => cut(text, one).filter(cell => isNumber(cell.replace(/°.*/, '')))).length
  )
  const delimiter = tried[scores.indexOf(Math.max(...scores))]
  const filled = lines.map(text => cut(text, delimiter)).filter(cells => widthOf(cells) > 1)
  // A table may begin some columns in. An upper triangle with no diagonal has an empty first column of its own.
  const starts = filled.map(cells => cells.findIndex(Boolean))
  const isStair = starts.length > 1 && starts.every((start, at) => start === starts[0] + at)
  const margin = filled.length === 0 ? 0 : Math.max(0, Math.min(...starts) - Number(isStair))
  const cellsOf = (text: string): string[] | undefined => {
    const cells = COMMENT.test(text) ? [] : cut(text, delimiter)
    return widthOf(cells) === 0 ? undefined : margin > 0 && widthOf(cells) > margin ? cells.slice(margin) : cells
  }
  const rows = head.flatMap((text, index): Row[] => {
    // A header may be a comment.
    const cells = cellsOf(text) ?? (/\blat(itude)?\b/i.test(text) ? cellsOf(text.replace(COMMENT, '')) : undefined)
    return cells ? [{ line: index + 1, cells }] : []
  })
  const comments = head.flatMap((text, index): Row[] =>
    COMMENT.test(text) ? [{ line: index + 1, cells: [text.replace(COMMENT, '').trim()] }] : []
  )
  const layout = findLayout(notes, delimiter, rows, comments)
  const header = rows.findLast(({ line }) => line <= layout.linesAbove)?.cells ?? []
  const isNote = (cells: string[]): boolean => widthOf(cells) === 1 && isText(cells[0]) && !header.includes(cells[0])
  const isHeaderAgain = (cells: string[]): boolean =>
    cells[0] === header[0] && isText(cells.at(-1)) && String(cells) === String(header)
  return {
    ...layout,
    cellsOf(text) {
      const cells = cellsOf(text)
      return cells && !isNote(cells) && !isHeaderAgain(cells) ? cells : undefined
    }
  }
}
