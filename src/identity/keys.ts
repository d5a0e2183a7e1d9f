// Ed25519 signatures, each under a purpose, so that what was signed as one thing never passes for another.
import { ed25519, x25519 } from '@noble/curves/ed25519.js'
import { concatBytes, hexToBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base64url } from 'multiformats/bases/base64'
import { BoundedMap } from '../model/bounded-map.js'

export { personOf } from '../wire/ids.js'

export const KEY_BYTES = 32
export const SIGNATURE_BYTES = 64

/** These words are signed, so they never change. `card` is a peer record, and `seat` a claim to a slot. */
type Purpose =
  | 'world'
  | 'card'
  | 'message'
  | 'objects'
  | 'seat'
  | 'network'
  | 'signal'
  | 'grant'
  | 'ticket'
  | 'member'
  | 'admission'
  | 'props'
  | 'site'
  | 'revision'

export interface Person {
  readonly key: Uint8Array
  sign(purpose: Purpose, ...parts: Uint8Array[]): Uint8Array
  /** The X25519 secret that this person shares with the holder of that key. */
  agree(key: Uint8Array): Uint8Array
}

/** Node signs and checks ten times faster than JavaScript does; a browser's own functions are asynchronous. */
const native = globalThis.process?.getBuiltinModule?.('node:crypto')

/** What stands before a seed in PKCS #8 (RFC 8410). Node then derives the public key, which takes JavaScript 40 ms at first. */
const PKCS8_HEAD = hexToBytes('302e020100300506032b657004220420')

const publicKeys = new BoundedMap<string, import('node:crypto').KeyObject>(1024)

function signedBytes(purpose: Purpose, parts: Uint8Array[]): Uint8Array {
  return concatBytes(utf8ToBytes(`vorld ${purpose}\n`), ...parts)
}

function sharedSecret(seed: Uint8Array, key: Uint8Array): Uint8Array {
  try {
    return x25519.getSharedSecret(ed25519.utils.toMontgomerySecret(seed), ed25519.utils.toMontgomery(key))
  } catch {
    // Anyone can sign under a key of small order, so nobody is to read what is sent to it.
    return randomBytes(KEY_BYTES)
  }
}

export function personFrom(seed: Uint8Array): Person {
  const agree: Person['agree'] = other => sharedSecret(seed, other)
  if (!native) {
    const sign: Person['sign'] = (purpose, ...parts) => ed25519.sign(signedBytes(purpose, parts), seed)
    return { key: ed25519.getPublicKey(seed), agree, sign }
  }
  const secret = native.createPrivateKey({ format: 'der', type: 'pkcs8', key: concatBytes(PKCS8_HEAD, seed) as Buffer })
  return {
    key: base64url.baseDecode(secret.export({ format: 'jwk' }).x!),
    agree,
    sign: (purpose, ...parts) => new Uint8Array(native.sign(null, signedBytes(purpose, parts), secret))
  }
}

export function isSigned(key: Uint8Array, signature: Uint8Array, purpose: Purpose, ...parts: Uint8Array[]): boolean {
  const bytes = signedBytes(purpose, parts)
  try {
    if (!native) return ed25519.verify(signature, bytes, key, { zip215: false })
    const x = base64url.baseEncode(key)
    const imported = publicKeys.ensure(x, () =>
      native.createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } })
    )
    return native.verify(null, bytes, imported, signature)
  } catch {
    // A key that is no point on the curve.
    return false
  }
}
