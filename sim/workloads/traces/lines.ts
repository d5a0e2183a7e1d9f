// Reads a text file line by line.
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { decodeLines, decodeText } from '../../../src/formats/text/text.js'
import { InputError, withFile } from '../../kernel/errors.js'
import type { TraceOptions } from './options.js'
import type { Recording } from './recording.js'

const HEAD_BYTES = 1 << 16
const MAX_UNZIPPED_BYTES = 2 ** 30
export const MAX_LINE_LENGTH = 65_536

/** Reads one format into a recording. */
export abstract class LineReader {
  /** The line that a message names. */
  protected line = 0

  constructor(
    protected readonly path: string,
    protected readonly options: TraceOptions,
    protected readonly recording: Recording
  ) {}

  abstract take(text: string, line: number): void
  abstract finish(): void

  protected add(seconds: number, id: string, x: number, z: number): void {
    const problem = this.recording.add(seconds, id, x, z)
    if (problem !== undefined) this.fail(problem)
  }

  protected fail(problem: string, line = this.line): never {
    throw new InputError(`${this.path}, line ${line}: ${problem}`)
  }
}

/** Lines are numbered from 1. */
export function readLines(path: string, maxLength: number, onLine: (line: string, number: number) => void): void {
  const file = withFile('read', path, () => openSync(path, 'r'))
  let bytes: Uint8Array
  try {
    const isZipped = /\.gz$/i.test(path)
    if (!isZipped) checkIsText(path, decodeText(withFile('read', path, () => headOf(file))))
    bytes = withFile('read', path, () =>
      isZipped ? gunzipSync(readFileSync(file), { maxOutputLength: MAX_UNZIPPED_BYTES }) : readFileSync(file)
    )
  } finally {
    closeSync(file)
  }
  let number = 0
  for (const line of decodeLines(bytes, maxLength)) {
    number++
    checkIsText(path, line)
    if (line.length > maxLength) throw new InputError(`${path}, line ${number}: longer than ${maxLength} characters`)
    onLine(line, number)
  }
}

/** So that a huge file of another kind is refused before it is read. A pipe cannot be read twice. */
function headOf(file: number): Uint8Array {
  const [head, info] = [new Uint8Array(HEAD_BYTES), fstatSync(file)]
  return head.subarray(0, info.isFIFO() || info.isSocket() ? 0 : readSync(file, head, 0, HEAD_BYTES, 0))
}

function checkIsText(path: string, text: string): void {
  if (text.includes('\0')) throw new InputError(`${path} is not a text file: save it as CSV`)
}
