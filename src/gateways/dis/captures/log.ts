// Open-DIS's text log: on each line the nanoseconds since its start as 8 bytes, a comma, and a datagram. Both are in
// base 64, or are lists of numbers, with or without brackets.
import { decodeLines, decodeText } from '../../../formats/text/text.js'
import { BadRecording, type Captured } from './datagram.js'

const AS_BASE64 = /^([A-Za-z\d+/]{11}=)\s*[,;\t]\s*([A-Za-z\d+/]+={0,2})$/
const AS_LISTS = /^\[([^\]]+)\]\s*[,;\t]\s*\[([^\]]+)\]$/
const BYTE = /^-?\d{1,3}$/
const TIME_BYTES = 8
const MAX_LINE_LENGTH = 1 << 20
const SNIFFED_BYTES = 4096

export const LOG_HEAD = '# Start, ENCODING_BASE64, DIS capture file\n'

/** A PDU begins with its version, which is no printable character. */
export function isLog(bytes: Uint8Array): boolean {
  const head = decodeText(bytes.subarray(0, SNIFFED_BYTES))
  return !/[^\P{Cc}\s]/u.test(head)
}

export function* readLog(bytes: Uint8Array): Generator<Captured> {
  let [number, found] = [0, 0]
  for (const whole of decodeLines(bytes, MAX_LINE_LENGTH)) {
    const line = whole.replace(/#.*/s, '').trim()
    number++
    const captured = parse(line)
    // The first line may be a title.
    if (!captured && line !== '' && number > 1) throw new BadRecording(`line ${number} is not a time and a datagram`)
    if (!captured) continue
    found++
    yield captured
  }
  if (found === 0 && !decodeText(bytes.subarray(0, SNIFFED_BYTES)).includes('# Start'))
    throw new BadRecording('it is text, but no DIS log')
}

function parse(line: string): Captured | undefined {
  const bytes = fromBase64(line) ?? fromNumbers(line)
  if (!bytes || bytes.length <= TIME_BYTES) return undefined
  return { ms: Number(bytes.readBigInt64BE()) / 1e6, bytes: bytes.subarray(TIME_BYTES) }
}

function fromBase64(line: string): Buffer | undefined {
  const parts = AS_BASE64.exec(line)?.slice(1)
  return parts && parts[1].length % 4 === 0 ? Buffer.concat(parts.map(text => Buffer.from(text, 'base64'))) : undefined
}

/** Java's bytes are signed. */
function fromNumbers(line: string): Buffer | undefined {
  const lists = AS_LISTS.exec(line)?.slice(1) ?? [line.replace(/[,;]$/, '')]
  const cells = lists.map(list => list.split(/[,;\t]/).map(cell => (BYTE.test(cell.trim()) ? Number(cell) : NaN)))
  const numbers = cells.flat()
  const isSound = (cells.length === 1 || cells[0].length === TIME_BYTES) && numbers.every(n => n >= -128 && n <= 255)
  return isSound ? Buffer.from(numbers) : undefined
}

export function logLineOf({ ms, bytes }: Captured): string {
  const time = Buffer.alloc(TIME_BYTES)
  time.writeBigInt64BE(BigInt(Math.round(ms * 1e6)))
  return `${time.toString('base64')},${Buffer.from(bytes).toString('base64')}\n`
}
