// A file of DIS traffic, in whichever format it has.
import { readPdus } from '../reading.js'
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

export function recordingOf(bytes: Uint8Array): Recording {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (file.length === 0) throw new BadRecording('it is empty')
  if (isCapture(file)) return { isTimed: true, datagrams: onlyDis(readCapture(file)) }
  return !looksLikeDis(file) && isLog(file)
    ? { isTimed: true, datagrams: readLog(file) }
    : { isTimed: false, datagrams: [{ ms: 0, bytes }] }
}

function looksLikeDis(datagram: Uint8Array): boolean {
  const [first] = readPdus(datagram)
  return first !== undefined && (first.kind !== 'damaged' || (!!first.head && datagram.length >= LEAST_CUT_BYTES))
}

/** A capture holds other programs' datagrams too. */
function* onlyDis(datagrams: Iterable<Captured>): Generator<Captured> {
  for (const captured of datagrams) if (looksLikeDis(captured.bytes)) yield captured
}
