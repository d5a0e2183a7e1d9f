// An offer is its maker's signed consent to one trade, so the maker need not be there when it is accepted.
import { base64url } from 'multiformats/bases/base64'
import { Malformed } from '../../overlay/index.js'
import { MAX_OFFERS } from '../model/limits.js'
import { Refusal } from '../model/refusal.js'
import type { Verifier } from './configurations.js'
import { COUNTER } from './ledger-values.js'
import * as s from './schema.js'
import { decodeSigned, encodeSigned, type Signing } from './signed.js'

const OFFER = 4
const PREFIX = 'vorld-offer1-'
export const MAX_OFFER_BYTES = 8000
/** Objects, and counters, on each side. */
export const MAX_GOODS = 8
export const MAX_AMOUNT = 2 ** 48 - 1

const goods = s.struct({
  /** `region` is where the object is archived; empty if its maker does not know. */
  objects: s.list(s.struct({ id: s.id, region: s.text(24, /^(-?\d+,-?\d+)?$/) }), MAX_GOODS),
  counters: s.list(s.struct({ counter: s.text(320, COUNTER), amount: s.u48 }), MAX_GOODS)
})
const body = s.struct({
  from: s.person,
  to: s.optional(s.person),
  give: goods,
  want: goods,
  /** It stands for as long as this record of its maker's has this version. */
  slot: s.count,
  version: s.count,
  /** The maker's shard, which a taker must not be able to choose. */
  anchor: s.id,
  era: s.u48,
  number: s.count
})

export type Wares = s.Of<typeof goods>
export type Offer = s.Of<typeof body> & { readonly key: string; readonly bytes: Uint8Array }

export function offerKey(person: string, slot: number): string {
  return `offer/${person}/${slot}`
}

export function signOffer(terms: s.Of<typeof body>, host: Signing): string {
  return PREFIX + base64url.baseEncode(encodeSigned(OFFER, body, terms, host))
}

/** Throws `Malformed`. */
export function readOffer(bytes: Uint8Array, verify: Verifier): Offer {
  const terms = decodeSigned(OFFER, body, bytes, verify)
  if (terms.slot >= MAX_OFFERS) throw new Malformed('an offer in no slot')
  return { ...terms, key: offerKey(terms.from, terms.slot), bytes }
}

/** Throws a `Refusal`. White space is ignored, since chat and mail wrap long lines. */
export function offerFrom(text: unknown, verify: Verifier): Offer {
  const compact = typeof text === 'string' && text.length < 4 * MAX_OFFER_BYTES ? text.replace(/\s+/g, '') : ''
  if (!compact.startsWith(PREFIX))
    throw new Refusal('bad-option', `This is not an offer: an offer begins with "${PREFIX}".`)
  try {
    return readOffer(base64url.baseDecode(compact.slice(PREFIX.length)), verify)
  } catch (cause) {
    throw new Refusal('bad-option', 'The offer was cut short or altered, or is of another world.', [], { cause })
  }
}
