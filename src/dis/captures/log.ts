// Open-DIS's text log: on each line the nanoseconds since its start as 8 bytes, a comma, and a datagram. Both are in
// base 64, or are lists of numbers in brackets.
import { decodeText, encodingOf } from '../../text.js'
import { BadRecording, type Captured } from './datagram.js'

const AS_BASE64 = /^([A-Za-z\d+/]{11}=)\s*[,;\t]\s*([A-Za-z\d+/]+={0,2})$/
const AS_LISTS = /^\[([-\d, ]+)\]\s*,\s*\[([-\d, ]+)\]$/
const SNIFFED_BYTES = 4096

export const LOG_HEAD = '# Start, ENCODING_BASE64, DIS capture file\n'

/** A PDU begins with its version, which is no printable character. */
export function isLog(bytes: Uint8Array): boolean {
  const head = new TextDecoder(encodingOf(bytes)).decode(bytes.subarray(0, SNIFFED_BYTES))
  return !/[^\P{Cc}\s]/u.test(head)
}

export function* readLog(bytes: Uint8Array): Generator<Captured> {
  let [number, found] = [0, 0]
  for (const whole of linesOf(encodingOf(bytes) === 'utf-8' ? bytes : Buffer.from(decodeText(bytes)))) {
    const line = whole.replace(/#.*/s, '').trim()
    number++
    const captured = parse(line)
    // The first line may be a title.
    if (!captured && line !== '' && number > 1) throw new BadRecording(`line ${number} is not a time and a datagram`)
    if (!captured) continue
    found++
    yield captured
  }
  if (found === 0 && !new TextDecoder().decode(bytes.subarray(0, SNIFFED_BYTES)).includes('# Start'))
    throw new BadRecording('it is text, but no DIS log')
}

function parse(line: string): Captured | undefined {
  const [, ...encoded] = AS_BASE64.exec(line) ?? []
  const [, ...listed] = AS_LISTS.exec(line) ?? []
  if (encoded.length > 0 && encoded[1].length % 4 !== 0) return undefined
  const [time, datagram] = [
    ...encoded.map(text => Buffer.from(text, 'base64')),
    ...listed.map(text => Buffer.from(text.split(',').map(Number)))
  ]
  return time?.length === 8 ? { ms: Number(time.readBigInt64BE()) / 1e6, bytes: datagram } : undefined
}

/** One at a time, since a long log is more than a string can hold. */
function* linesOf(bytes: Uint8Array): Generator<string> {
  const decoder = new TextDecoder()
  const feed = bytes.includes(10) ? 10 : 13
  for (let at = 0, end = 0; at < bytes.length; at = end + 1) {
    end = bytes.indexOf(feed, at)
    if (end < 0) end = bytes.length
    yield decoder.decode(bytes.subarray(at, Math.min(end, at + (1 << 20))))
  }
}

export function logLineOf({ ms, bytes }: Captured): string {
  const time = Buffer.alloc(8)
  time.writeBigInt64BE(BigInt(Math.round(ms * 1e6)))
  return `${time.toString('base64')},${Buffer.from(bytes).toString('base64')}\n`
}
