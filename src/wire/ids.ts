// An object's id is a hash, so that nobody else can define an object under it.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js'
import { base32 } from 'multiformats/bases/base32'
import type { Reader, Writer } from '../../overlay/index.js'

export const ID_BYTES = 12
/** 32 bytes in base 32, whose last digit holds one bit. */
export const PERSON = '[a-z2-7]{51}[aq]'
const HEX_CODES = utf8ToBytes('0123456789abcdef')
/** Text that is made in one piece is quicker to look up than one that was joined. */
const digits = Array.from({ length: 2 * ID_BYTES }, () => 0)

export function idFrom(...parts: Uint8Array[]): string {
  const hash = sha256.create()
  for (const part of parts) hash.update(part)
  return bytesToHex(hash.digest().subarray(0, ID_BYTES))
}

/** It cannot collide with a peer's definition, whose first byte is its format and never an `s`. */
export function sceneObjectId(name: string): string {
  return idFrom(utf8ToBytes(`scene ${name}`))
}

export function isId(text: string): boolean {
  return /^[0-9a-f]{24}$/.test(text)
}

export function readId(reader: Reader): string {
  for (let i = 0; i < 2 * ID_BYTES; i += 2) {
    const byte = reader.u8()
    digits[i] = HEX_CODES[byte >> 4]
    digits[i + 1] = HEX_CODES[byte & 15]
  }
  return String.fromCharCode(...digits)
}

export function writeId(writer: Writer, id: string): void {
  for (let i = 0; i < 2 * ID_BYTES; i += 2) writer.u8((digitAt(id, i) << 4) | digitAt(id, i + 1))
}

function digitAt(hex: string, index: number): number {
  const code = hex.charCodeAt(index)
  return (code & 15) + 9 * (code >> 6)
}

/** The first 32 bits. */
export function hashOfId(id: string): number {
  return Number.parseInt(id.slice(0, 8), 16) | 0
}

/** The overlay's zone for the inside of a container; never 0, which is the open world. */
export function zoneOf(id: string): number {
  return hashOfId(id) || 1
}

export function personOf(key: Uint8Array): string {
  return base32.baseEncode(key)
}

export function keyOfPerson(person: string): Uint8Array {
  return base32.baseDecode(person)
}
