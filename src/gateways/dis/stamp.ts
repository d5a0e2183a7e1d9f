// A gateway stamps each entity that it sends, in bytes that dead reckoning leaves free. Gateways on one network recognise
// each other by that, and never import what one of them has sent.
import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'

/** The first byte says that no standard parameters follow. */
const PREFIX = [0, 0x56, 1]

/** Each is the `hashOf` an id. A gateway's own avatar has the same `gateway` and `thing`. */
export interface Stamp {
  world: number
  gateway: number
  thing: number
}

export function hashOf(id: string): number {
  return new DataView(sha256(utf8ToBytes(id)).buffer).getUint32(0)
}

export function writeStamp({ world, gateway, thing }: Stamp): number[] {
  return [...PREFIX, ...[world, gateway, thing].flatMap(hash => [24, 16, 8, 0].map(shift => (hash >>> shift) & 255))]
}

export function readStamp(parameters: readonly number[]): Stamp | undefined {
  if (PREFIX.some((byte, at) => parameters[at] !== byte)) return undefined
  const view = new DataView(Uint8Array.from(parameters).buffer, PREFIX.length)
  return { world: view.getUint32(0), gateway: view.getUint32(4), thing: view.getUint32(8) }
}
