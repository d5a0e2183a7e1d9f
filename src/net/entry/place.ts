// A position to the centimetre, as invites and welcomes carry it.
import { MAX_COORDINATE, type Reader, type Writer } from '../../../overlay/index.js'
import type { Vector3 } from '../../api/types.js'

const MAX_CENTIMETRES = 100 * MAX_COORDINATE
export const MAX_PLACE_BYTES = 15

export function writePlace(writer: Writer, position: Readonly<Vector3>): void {
  for (const metres of position) {
    writer.zigzag(Math.max(-MAX_CENTIMETRES, Math.min(MAX_CENTIMETRES, Math.round(100 * metres))))
  }
}

export function readPlace(reader: Reader): Vector3 {
  const metres = (): number => reader.zigzag(MAX_CENTIMETRES) / 100
  return [metres(), metres(), metres()]
}
