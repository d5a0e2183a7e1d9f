// A file of DIS traffic, in whichever format it has.
import { isStandard, readPdus } from '../pdu/decode.js'
import { BadRecording, type Captured } from './datagram.js'
import { isLog, readLog } from './log.js'
import { isCapture, readCapture } from './pcap.js'

/** Recorders cut long datagrams short. A shorter one whose length is wrong is another program's. */
const LEAST_CUT_BYTES = 1000

export interface Recording {
  /** False for PDUs that stand back to back, which come as one datagram. */
  isTimed: boolean
  /** Throws `BadRecording` where the damage begins. */
  datagrams: Iterable<Captured>
}

/** `warn` hears of packets that could not be looked into. */
export function recordingOf(bytes: Uint8Array, warn?: (text: string) => void): Recording {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (file.length === 0) throw new BadRecording('it is empty')
  if (isCapture(file)) return { isTimed: true, datagrams: onlyDis(readCapture(file, warn)) }
  return !looksLikeDis(file) && isLog(file)
    ? { isTimed: true, datagrams: readLog(file) }
    : { isTimed: false, datagrams: [{ ms: 0, bytes }] }
}

function looksLikeDis(datagram: Uint8Array): boolean {
  const [first] = readPdus(datagram)
  if (first?.kind === 'known') return true
  const [type, family, hasLength] = [datagram[2], datagram[3], datagram[8] + datagram[9] > 0]
  if (first?.kind === 'unknown') return hasLength
  return datagram.length >= LEAST_CUT_BYTES && !!first?.head && isStandard(type, family)
}

/** A capture holds other programs' datagrams too. */
function* onlyDis(datagrams: Iterable<Captured>): Generator<Captured> {
  for (const captured of datagrams) if (looksLikeDis(captured.bytes)) yield captured
}
