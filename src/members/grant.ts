// What an invite to a private world holds beside the secret: a key of its own, which the member who gave it has signed.
import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../overlay/index.js'
import { isSigned, KEY_BYTES, personFrom, SIGNATURE_BYTES, type Person } from '../identity/keys.js'
import { idFrom, keyOfPerson, personOf } from '../wire/ids.js'
import * as s from '../wire/schema.js'

export const SEED_BYTES = 16
export const MAX_TICKET_BYTES = SEED_BYTES + 8 + KEY_BYTES + SIGNATURE_BYTES

/** Shorter than `s.person`, which is text. */
export const personKey = s.mapped(s.fixed(KEY_BYTES), personOf, keyOfPerson)
const giving = { giver: personKey, expiresAt: s.wide, signature: s.fixed(SIGNATURE_BYTES) }
const ticketShape = s.struct({ seed: s.fixed(SEED_BYTES), ...giving })

/** The public part. One that nobody has `given` stands for the invites of 0.1, which hold only the secret. */
export const grantShape = s.struct({ key: s.fixed(KEY_BYTES), given: s.optional(s.struct(giving)) })
/** `expiresAt` is in Unix seconds, and 0 for never. */
export type Grant = s.Of<typeof grantShape>

/** A grant with its private key, which signs the certificates of those who come by it. */
export interface Ticket {
  seed: Uint8Array
  grant: Grant
}

export const signerOf = (seed: Uint8Array): Person => personFrom(sha256(seed))
export const idOfGrant = (grant: Grant): string => idFrom(s.encode(grantShape, grant))
export const hasExpired = ({ given }: Grant, now: number): boolean => !!given?.expiresAt && now >= given.expiresAt

export function bareTicket(secret: Uint8Array): Ticket {
  const seed = sha256.create().update(utf8ToBytes('vorld bare invite')).update(secret).digest()
  return { seed, grant: { key: signerOf(seed).key, given: undefined } }
}

export function giveTicket(person: Person, world: Uint8Array, seed: Uint8Array, expiresAt = 0): Ticket {
  const { key } = signerOf(seed)
  const signature = person.sign('grant', world, key, s.encode(s.wide, expiresAt))
  return { seed, grant: { key, given: { giver: personOf(person.key), expiresAt, signature } } }
}

export function isGenuine({ key, given }: Grant, world: Uint8Array): boolean {
  if (!given) return true
  return isSigned(keyOfPerson(given.giver), given.signature, 'grant', world, key, s.encode(s.wide, given.expiresAt))
}

export const encodeTicket = ({ seed, grant }: Ticket): Uint8Array => s.encode(ticketShape, { seed, ...grant.given! })

/** Throws `Malformed`. */
export function decodeTicket(bytes: Uint8Array, world: Uint8Array): Ticket {
  const { seed, ...given } = s.decode(ticketShape, new Uint8Array(bytes))
  const grant = { key: signerOf(seed).key, given }
  if (!isGenuine(grant, world)) throw new Malformed('a wrong signature')
  return { seed, grant }
}
