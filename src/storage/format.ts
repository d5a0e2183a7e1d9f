// The two JSON records of a store, the same in a folder and in a browser. Keys stand apart and are written only once.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base64pad } from 'multiformats/bases/base64'
import { z } from 'zod'
import { MAX_ADDRESS_BYTES, MAX_ADDRESSES } from '../../overlay/index.js'
import { decodeDefinition, MAX_DEFINITION_BYTES } from '../identity/definition.js'
import { VorldError } from '../api/errors.js'
import { KEY_BYTES } from '../identity/keys.js'
import { MAX_SETTINGS_BYTES } from '../rendezvous/messages.js'
import type { Kept, Secrets } from './store.js'

const SECRETS_FORMAT = 1
/** Format 1 lacks `roster`, `network`, `site` and `pageCertificate`. */
const KEPT_FORMAT = 2
export const MAX_KEPT_CONTACTS = 16

const bytes = (min: number, max: number): z.ZodCodec<z.ZodString, z.ZodCustom<Uint8Array, Uint8Array>> =>
  z.codec(
    z
      .string()
      .min(2 * min)
      .max(2 * max)
      .regex(/^[0-9a-f]*$/),
    z.custom<Uint8Array>(),
    {
      decode: hex => hexToBytes(hex),
      encode: value => bytesToHex(value)
    }
  )
const key = bytes(KEY_BYTES, KEY_BYTES)
/** There may be thousands, and a browser has little room. */
const statement = z.codec(z.base64(), z.custom<Uint8Array>(), {
  decode: text => base64pad.baseDecode(text),
  encode: value => base64pad.baseEncode(value)
})
const port = z.int().min(1).max(65_535)
const contact = z.object({ key, addresses: z.array(bytes(0, MAX_ADDRESS_BYTES)).max(MAX_ADDRESSES) })

const envelope = z.object({
  format: z.int().min(1),
  checksum: z.optional(z.unknown()),
  data: z.optional(z.unknown())
})
const secretsSchema = z.object({ person: key, peer: key })
const keptSchema = z.object({
  world: z.optional(bytes(1, MAX_DEFINITION_BYTES)),
  secret: z.optional(key),
  roster: z.optional(z.array(statement)),
  network: z.optional(bytes(1, MAX_SETTINGS_BYTES)),
  site: z.optional(z.string()),
  isExposed: z.optional(z.boolean()),
  keep: z.optional(z.boolean()),
  quota: z.optional(z.int()),
  contacts: z.array(contact).max(MAX_KEPT_CONTACTS),
  ports: z.optional(z.object({ tcp: port, web: port, udp: port })),
  certificate: z.optional(z.object({ privateKey: z.string(), pem: z.string(), certhash: z.string() })),
  pageCertificate: z.optional(z.object({ privateKey: z.string(), pem: z.string() }))
})

/** Any 32 bytes are a key, so without this a flipped bit would silently make its owner someone else. */
const checksumOf = (data: unknown): string => bytesToHex(sha256(utf8ToBytes(JSON.stringify(data)))).slice(0, 16)

function withChecksum(format: number, data: unknown): string {
  return `${JSON.stringify({ format, checksum: checksumOf(data), data }, null, 2)}\n`
}

function checked<T>(text: string, source: string, latest: number, read: (data: unknown) => T): T {
  try {
    const { format, checksum, data } = envelope.parse(JSON.parse(text))
    if (format > latest) {
      throw new VorldError('version', `A newer version of Vorld wrote ${source}; upgrade to open it.`)
    }
    if (checksum !== checksumOf(data)) throw new Error('wrong checksum')
    return read(data)
  } catch (cause) {
    if (cause instanceof VorldError) throw cause
    throw new VorldError('data-damaged', `The data in ${source} is damaged; restore it or start afresh.`, { cause })
  }
}

export function encodeSecrets(secrets: Secrets): string {
  return withChecksum(SECRETS_FORMAT, z.encode(secretsSchema, secrets))
}

/** `source` names the file or the store, for messages. */
export function decodeSecrets(text: string, source: string): Secrets {
  return checked(text, source, SECRETS_FORMAT, data => secretsSchema.parse(data))
}

export function encodeKept(kept: Kept): string {
  const contacts = kept.contacts.map(({ key, addresses }) => ({ key, addresses: [...addresses] }))
  return withChecksum(KEPT_FORMAT, z.encode(keptSchema, { ...kept, world: kept.world?.bytes, contacts }))
}

export function decodeKept(text: string, source: string): Kept {
  return checked(text, source, KEPT_FORMAT, data => {
    const kept = keptSchema.parse(data)
    return { ...kept, world: kept.world && decodeDefinition(kept.world) }
  })
}
