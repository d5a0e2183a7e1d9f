// Reads recorded movement, in whichever format it has.
import { InputError } from '../../kernel/errors.js'
import { BonnMotion, MAX_NODE_LINE_LENGTH } from './bonnmotion.js'
import { findLayout } from './layout.js'
import { MAX_LINE_LENGTH, readLines, type LineReader } from './lines.js'
import { isNs2, Ns2 } from './ns2.js'
import type { TraceOptions } from './options.js'
import { Recording, type Trace } from './recording.js'
import { isXml, Sumo } from './sumo.js'
import { Table } from './table.js'

/** Enough to tell a format and its columns by. */
const HEAD_LINES = 5000

/** `onGuess` is told how a table without a header was read. */
export function readTrace(path: string, options: TraceOptions = {}, onGuess?: (columns: string) => void): Trace {
  const recording = new Recording()
  const format = options.format ?? (/\.movements(\.gz)?$/i.test(path) ? 'bonnmotion' : undefined)
  const head: string[] = []
  let reader: LineReader | undefined = format === 'bonnmotion' ? new BonnMotion(path, options, recording) : undefined
  const begin = (): LineReader => {
    const told = format ?? (isXml(head) ? 'sumo' : isNs2(head) ? 'ns2' : 'table')
    const layout = told === 'table' ? findLayout(path, head, options) : undefined
    if (layout?.guess) onGuess?.(layout.guess)
    const begun = layout
      ? new Table(path, layout, recording)
      : new (told === 'sumo' ? Sumo : Ns2)(path, options, recording)
    for (const [index, line] of head.entries()) begun.take(line, index + 1)
    return begun
  }
  readLines(path, reader ? MAX_NODE_LINE_LENGTH : MAX_LINE_LENGTH, (line, number) => {
    if (reader) reader.take(line, number)
    else if (head.push(line) === HEAD_LINES) reader = begin()
  })
  ;(reader ?? begin()).finish()
  if (recording.isEmpty) throw new InputError(`${path} has no rows of movement`)
  return recording.finish()
}
