// An object's id is a hash, so that nobody else can define an object under it.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base32 } from 'multiformats/bases/base32'
import type { Reader, Writer } from '../../../overlay/index.js'

export const ID_BYTES = 12
/** 32 bytes in base 32, whose last digit holds one bit. */
export const PERSON = '[a-z2-7]{51}[aq]'

export function idFrom(...parts: Uint8Array[]): string {
  const hash = sha256.create()
  for (const part of parts) hash.update(part)
  return bytesToHex(hash.digest().subarray(0, ID_BYTES))
}

/** What a peer defines begins with its format, which is never this letter. */
export function sceneObjectId(name: string): string {
  return idFrom(utf8ToBytes(`scene ${name}`))
}

export function isId(text: string): boolean {
  return /^[0-9a-f]{24}$/.test(text)
}

export function readId(reader: Reader): string {
  return bytesToHex(reader.raw(ID_BYTES))
}

export function writeId(writer: Writer, id: string): void {
  writer.raw(hexToBytes(id))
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
