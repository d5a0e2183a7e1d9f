// A person's key as one line of text, the same in Node and in a browser. Whoever reads it can act as that person.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, concatBytes, randomBytes } from '@noble/hashes/utils.js'
import { base58btc } from 'multiformats/bases/base58'
import { equalBytes } from '../../overlay/index.js'
import type { IdentityOptions } from '../api/types.js'
import { checkKeys, checkText, refuse } from '../api/checks.js'
import { VorldError } from '../api/errors.js'
import { KEY_BYTES, personFrom, personOf } from '../identity/keys.js'

const FORMAT = 1
const PREFIX = 'vorld-identity'
const CHECKSUM_BYTES = 4

const checksum = (seed: Uint8Array): Uint8Array => sha256(seed).subarray(0, CHECKSUM_BYTES)
const idOf = (seed: Uint8Array): string => personOf(personFrom(seed).key)

export function encodeIdentity(seed: Uint8Array): string {
  return `${PREFIX}${FORMAT}-${base58btc.baseEncode(concatBytes(seed, checksum(seed)))}`
}

/** White space is ignored anywhere. No message shows the text, since it is a secret. */
export function decodeIdentity(text: string): Uint8Array {
  const match = new RegExp(`^${PREFIX}(\\d{1,3})-(.*)$`).exec(text.replace(/\s+/g, ''))
  if (!match) throw new VorldError('bad-identity', `This is not an identity: one begins with "${PREFIX}${FORMAT}-".`)
  if (Number(match[1]) > FORMAT) {
    throw new VorldError('version', 'A newer version of Vorld exported this identity; upgrade to import it.')
  }
  const isReadable = match[1] === String(FORMAT) && /^[1-9A-HJ-NP-Za-km-z]{1,64}$/.test(match[2])
  const bytes = isReadable ? base58btc.baseDecode(match[2]) : new Uint8Array(0)
  const seed = bytes.slice(0, KEY_BYTES)
  if (equalBytes(checksum(seed), bytes.subarray(KEY_BYTES))) return seed
  throw new VorldError('bad-identity', 'The identity was cut short or altered; copy it again, whole.')
}

/**
 * Decides what an import does to a store that has keys, whose person `read` gives. It returns the name to set them
 * aside under, or undefined to leave them.
 */
export type Replacement = (read: () => Uint8Array) => string | undefined

export interface Identities {
  /** The seed of the person whose keys a store holds, if any. */
  readPerson(data: string): Promise<Uint8Array | undefined>
  writePerson(data: string, seed: Uint8Array, decide: Replacement): Promise<void>
}

export async function exportFrom(identities: Identities, data: string): Promise<string> {
  checkText('The data option', data)
  const seed = await identities.readPerson(data)
  if (seed) return encodeIdentity(seed)
  throw new VorldError('bad-option', `${JSON.stringify(data)} holds no identity; entering a world makes one.`)
}

export async function importInto(
  identities: Identities,
  data: string,
  text: string,
  options: IdentityOptions
): Promise<string> {
  checkText('The data option', data)
  if (typeof text !== 'string') refuse('The identity', 'text', typeof text)
  checkKeys('The options object', options, ['replace'])
  const { replace = false } = options
  if (typeof replace !== 'boolean') refuse('replace', 'true or false', replace)
  const seed = decodeIdentity(text)
  await identities.writePerson(data, seed, read => {
    let present: Uint8Array
    try {
      present = read()
    } catch (cause) {
      if (!(cause instanceof VorldError && cause.code === 'data-damaged')) throw cause
      if (replace) return `damaged-${bytesToHex(randomBytes(4))}`
      const message = `The keys in ${JSON.stringify(data)} are damaged; ask to replace them, which sets them aside.`
      throw new VorldError('data-damaged', message, { cause })
    }
    if (equalBytes(present, seed)) return undefined
    if (replace) return idOf(present)
    const holding = `${JSON.stringify(data)} holds another person (${idOf(present)})`
    const effect = 'which sets their keys aside and starts from an empty database'
    throw new VorldError('taken', `${holding}; import into a new place, or ask to replace that person, ${effect}.`)
  })
  return idOf(seed)
}
