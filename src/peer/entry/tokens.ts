// Invites, codes and answers as text: a name and a format, then bytes under a checksum, in letters and digits that
// survive being pasted.
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes } from '@noble/hashes/utils.js'
import { base58btc } from 'multiformats/bases/base58'
import { equalBytes, Malformed } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'

const CHECKSUM_BYTES = 4
/** Decoding base 58 takes quadratic time. */
const MAX_CHARACTERS = 8000
const KINDS = {
  invite: { prefix: 'vorld', latest: 2, called: 'an invite' },
  code: { prefix: 'vorldcode', latest: 1, called: 'a code' },
  answer: { prefix: 'vorldanswer', latest: 1, called: 'an answer to a code' }
}
type Kind = keyof typeof KINDS

const checksum = (bytes: Uint8Array): Uint8Array => sha256(bytes).subarray(0, CHECKSUM_BYTES)

export function encodeToken(kind: Kind, format: number, body: Uint8Array): string {
  return `${KINDS[kind].prefix}${format}-${base58btc.baseEncode(concatBytes(body, checksum(body)))}`
}

/** White space is ignored anywhere, since mail wraps long lines. */
function partsOf(text: string): { kind?: Kind; format: number; letters: string } {
  const compact = text.replace(/\s+/g, '')
  const [, prefix, format, letters] =
    /^(vorld[a-z]*)([1-9]\d{0,2})-(.*)$/.exec(compact.slice(compact.lastIndexOf('#') + 1)) ?? []
  return {
    kind: (Object.keys(KINDS) as Kind[]).find(kind => KINDS[kind].prefix === prefix),
    format: Number(format),
    letters
  }
}

export const kindOfToken = (text: string): Kind | undefined => partsOf(text).kind

/** Takes the token, or a link that ends in it. `parse` throws for bytes that it cannot read. */
export function decodeToken<T>(wanted: Kind, text: string, parse: (body: Uint8Array, format: number) => T): T {
  const { kind, format, letters } = partsOf(text)
  const { prefix, latest, called } = KINDS[wanted]
  if (kind && kind !== wanted) throw new VorldError('bad-invite', `This is ${KINDS[kind].called}, not ${called}.`)
  if (!kind) {
    const cause = /^\s*https?:/.test(text) ? `The link has no ${wanted} after a "#"` : `This is not ${called}`
    throw new VorldError('bad-invite', `${cause}: ${called} begins with "${prefix}", a digit and "-".`)
  }
  if (format > latest) throw new VorldError('version', `A newer version of Vorld made this ${kind}; upgrade to use it.`)
  try {
    if (letters.length > MAX_CHARACTERS) throw new Malformed('too long')
    const bytes = base58btc.baseDecode(letters)
    const body = bytes.subarray(0, -CHECKSUM_BYTES)
    if (!equalBytes(checksum(body), bytes.subarray(-CHECKSUM_BYTES))) throw new Malformed('wrong checksum')
    return parse(body, format)
  } catch (cause) {
    if (cause instanceof VorldError) throw cause
    throw new VorldError('bad-invite', `The ${kind} was cut short or altered; copy it again, whole.`, { cause })
  }
}
