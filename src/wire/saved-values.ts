// A saved value is one person's alone: they sign it, and of two for one key the later stands. So it needs no quorum.
import { Malformed } from '../../overlay/index.js'
import { checkedJson } from '../model/json.js'
import { MAX_SAVED_BYTES } from '../model/limits.js'
import type { Verifier } from './configurations.js'
import { WORD } from './ledger-values.js'
import type { Content, SavedValue } from './records.js'
import * as s from './schema.js'
import { decodeSigned, encodeSigned, SAVED, type Signing } from './signed.js'

export const SAVED_NAME = new RegExp(`^${WORD}$`, 'u')
export const MAX_STAMP = 2 ** 47

const body = s.struct({ by: s.person, name: s.text(256, SAVED_NAME), stamp: s.u48, json: s.text(MAX_SAVED_BYTES) })

export function savedKey(person: string, name: string): string {
  return `saved/${person}/${name}`
}

export function signSaved(terms: s.Of<typeof body>, host: Signing): Uint8Array {
  return encodeSigned(SAVED, body, terms, host)
}

/** Throws `Malformed`. */
export function readSaved(bytes: Uint8Array, verify: Verifier): Content<SavedValue> {
  const { by, name, stamp, json } = decodeSigned(SAVED, body, bytes, verify)
  if (stamp > MAX_STAMP) throw new Malformed('a saved value from too far in the future')
  try {
    return { kind: 'saved', by, key: savedKey(by, name), stamp, value: checkedJson('The value', JSON.parse(json)) }
  } catch {
    throw new Malformed('a saved value that is not JSON')
  }
}

export function isLater(a: SavedValue, b: SavedValue | undefined): boolean {
  return !b || (a.stamp - b.stamp || a.fingerprint - b.fingerprint) > 0
}
