// The files that make a folder on a static host a world. The founder signs `world.json`, which names the models' files by
// their hashes. A private world's are all encrypted under its secret.
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { hkdf } from '@noble/hashes/hkdf.js'
import { hmac } from '@noble/hashes/hmac.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base64 } from 'multiformats/bases/base64'
import { z } from 'zod'
import { equalBytes } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import { decodeDefinition, type Definition } from '../../identity/definition.js'
import { isSigned, type Person } from '../../identity/keys.js'
import { jsonBytes, parseJson } from '../../model/json.js'
import type { Rulings } from '../../model/keeping.js'

const FORMAT = 1
const NONCE_BYTES = 24
export const WORLD_FILE = 'world.json'
export const MODEL_FILE = /^models\/[0-9a-f]{64}\.bin$/

export interface Site {
  definition: Definition
  /** The network settings, as signed. */
  network?: Uint8Array
  rulings: Rulings
  /** Of a private world's invites, as signed. */
  revocations?: Uint8Array[]
  /** By asset, the file of each level of detail. */
  models: Record<string, string[]>
}

const bytes = z.codec(z.string(), z.custom<Uint8Array>(), {
  decode: text => base64.baseDecode(text),
  encode: value => base64.baseEncode(value)
})
const head = z.object({ format: z.int(), world: z.string(), sealed: z.optional(z.string()) })
const signed = z.object({ data: z.unknown(), founder: bytes, signature: bytes })
const content = z.object({
  definition: bytes,
  network: z.optional(bytes),
  rulings: z.object({ epoch: z.optional(bytes), decrees: z.array(bytes) }),
  revocations: z.optional(z.array(bytes)),
  models: z.record(z.string(), z.array(z.string().regex(MODEL_FILE)))
})

const keyOf = (secret: Uint8Array, purpose: string): Uint8Array =>
  hkdf(sha256, secret, undefined, utf8ToBytes(`vorld site ${purpose}`), 32)

/** The nonce comes from the content, so a file that has not changed stays the same, and stays in caches. */
function seal(plain: Uint8Array, secret: Uint8Array): Uint8Array {
  const nonce = hmac(sha256, keyOf(secret, 'nonce'), plain).subarray(0, NONCE_BYTES)
  return concatBytes(nonce, xchacha20poly1305(keyOf(secret, 'key'), nonce).encrypt(plain))
}

function unseal(sealed: Uint8Array, secret: Uint8Array): Uint8Array {
  return xchacha20poly1305(keyOf(secret, 'key'), sealed.subarray(0, NONCE_BYTES)).decrypt(sealed.subarray(NONCE_BYTES))
}

const pathOf = (file: Uint8Array): string => `models/${bytesToHex(sha256(file))}.bin`

export function encodeModel(level: Uint8Array, secret?: Uint8Array): { path: string; file: Uint8Array } {
  const file = secret ? seal(level, secret) : level
  return { path: pathOf(file), file }
}

/** Undefined unless it is the file that the path names. */
export function decodeModel(path: string, file: Uint8Array, secret?: Uint8Array): Uint8Array | undefined {
  if (pathOf(file) !== path) return undefined
  return secret ? unseal(file, secret) : file
}

export function encodeSite({ definition, ...rest }: Site, founder: Person, secret?: Uint8Array): string {
  const data = z.encode(content, { ...rest, definition: definition.bytes })
  const body = z.encode(signed, { data, founder: founder.key, signature: founder.sign('site', jsonBytes(data)) })
  const hidden = secret && { sealed: base64.baseEncode(seal(jsonBytes(body), secret)) }
  return `${JSON.stringify({ format: FORMAT, world: definition.world.id, ...(hidden ?? body) }, null, 2)}\n`
}

/** The id of the world that a file claims to hold. Undefined if it is no `world.json`. */
export function worldIn(file: Uint8Array): string | undefined {
  try {
    return head.parse(parseJson(file)).world
  } catch {
    return undefined
  }
}

/** `source` names the file, for messages. */
export function decodeSite(file: Uint8Array, source: string, secret?: Uint8Array): Site {
  try {
    const json = parseJson(file)
    const { format, world, sealed } = head.parse(json)
    if (format > FORMAT)
      throw new VorldError('version', `A newer version of Vorld wrote ${source}; upgrade to read it.`)
    if (sealed !== undefined && !secret)
      throw new VorldError('bad-invite', 'This world is private, so its link needs an invite after a "#".')
    const { data, founder, signature } = signed.parse(
      sealed ? parseJson(unseal(base64.baseDecode(sealed), secret!)) : json
    )
    if (!isSigned(founder, signature, 'site', jsonBytes(data))) throw new Error('a wrong signature')
    const site = content.parse(data)
    const definition = decodeDefinition(site.definition)
    if (definition.world.id !== world || !equalBytes(definition.founder, founder))
      throw new Error('not signed by its founder')
    return { ...site, definition }
  } catch (cause) {
    if (cause instanceof VorldError) throw cause
    throw new VorldError('bad-site', `${source} was cut short or altered; its founder must publish it again.`, {
      cause
    })
  }
}
