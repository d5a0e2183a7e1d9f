// An invite: a world's id, any secret and a few contacts, under a checksum, in letters and digits that survive being pasted.
import { sha256 } from '@noble/hashes/sha2.js'
import { base58btc } from 'multiformats/bases/base58'
import {
  equalBytes,
  MAX_ADDRESS_BYTES,
  MAX_ADDRESSES,
  Malformed,
  Reader,
  Writer,
  type Contact
} from '../../../overlay/index.js'
import type { Vector3 } from '../../api/types.js'
import { VorldError } from '../../api/errors.js'
import { KEY_BYTES } from '../../identity/keys.js'
import { readPlace, writePlace } from '../../net/entry/place.js'
import { SECRET_BYTES, WORLD_ID_BYTES } from '../../identity/definition.js'

const FORMAT = 1
const CHECKSUM_BYTES = 4
const MAX_INVITE_CONTACTS = 3
/** Three contacts with the most and longest addresses fit. */
const MAX_BYTES = 4200
/** Decoding base 58 takes quadratic time. */
const MAX_CHARACTERS = 6000

export interface Invite {
  /** The world's id, as bytes. */
  world: Uint8Array
  /** What admits to a private world. */
  secret?: Uint8Array
  contacts: readonly Contact[]
  /** Where the giver stood, if it is not among the contacts and so cannot be asked. */
  near?: Vector3
}

const checksum = (bytes: Uint8Array): Uint8Array => sha256(bytes).subarray(0, CHECKSUM_BYTES)

export function encodeInvite({ world, secret, contacts, near }: Invite): string {
  const writer = new Writer(MAX_BYTES)
  const listed = contacts.slice(0, MAX_INVITE_CONTACTS)
  writer.raw(world)
  writer.sized(secret ?? new Uint8Array(0))
  writer.u8(listed.length)
  for (const { key, addresses } of listed) {
    writer.raw(key)
    writer.u8(addresses.length)
    for (const address of addresses) writer.sized(address)
  }
  if (near) writePlace(writer, near)
  writer.raw(checksum(writer.view()))
  return `vorld${FORMAT}-${base58btc.baseEncode(writer.view())}`
}

/** Takes an invite, or a link that ends in one. White space is ignored anywhere, since mail wraps long lines. */
export function decodeInvite(text: string): Invite {
  const compact = text.replace(/\s+/g, '')
  const match = /^vorld(\d{1,3})-(.*)$/.exec(compact.slice(compact.lastIndexOf('#') + 1))
  if (!match) {
    const cause = /^https?:/.test(compact) ? 'The link has no invite after a "#"' : 'This is not an invite'
    throw new VorldError('bad-invite', `${cause}: an invite begins with "vorld${FORMAT}-".`)
  }
  if (Number(match[1]) > FORMAT) {
    throw new VorldError('version', 'A newer version of Vorld made this invite; upgrade to use it.')
  }
  try {
    if (match[1] !== String(FORMAT) || match[2].length > MAX_CHARACTERS) throw new Malformed('no such invite')
    return parse(base58btc.baseDecode(match[2]))
  } catch (cause) {
    throw new VorldError('bad-invite', 'The invite was cut short or altered; copy it again, whole.', { cause })
  }
}

function parse(bytes: Uint8Array): Invite {
  const body = bytes.subarray(0, -CHECKSUM_BYTES)
  if (!equalBytes(checksum(body), bytes.subarray(-CHECKSUM_BYTES))) throw new Malformed('wrong checksum')
  const reader = new Reader(body)
  const world = reader.raw(WORLD_ID_BYTES)
  const secret = reader.varint(SECRET_BYTES) > 0 ? reader.raw(SECRET_BYTES) : undefined
  const contacts = Array.from({ length: reader.varint(MAX_INVITE_CONTACTS) }, () => ({
    key: reader.raw(KEY_BYTES),
    addresses: Array.from({ length: reader.varint(MAX_ADDRESSES) }, () => reader.sized(MAX_ADDRESS_BYTES))
  }))
  const near = reader.isDone ? undefined : readPlace(reader)
  if (!reader.isDone) throw new Malformed('bytes after the place')
  return { world, secret, contacts, near }
}
