// What a relay sees of a world: tags and ciphertext, under keys that come from the world's id and any secret.
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { hkdf } from '@noble/hashes/hkdf.js'
import { hmac } from '@noble/hashes/hmac.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base64pad } from 'multiformats/bases/base64'
import { BoundedMap } from '../../model/bounded-map.js'

const NONCE_BYTES = 24
const TAG_BYTES = 16
const MAX_REMEMBERED = 4096

/** One for each relay, so that none can pass off what was sent through another. */
export class Topic {
  private readonly cipherKey: Uint8Array
  private readonly tagKey: Uint8Array
  private readonly seen = new BoundedMap<string, true>(MAX_REMEMBERED)

  constructor(worldId: string, secret: Uint8Array | undefined, relay: string) {
    const keys = hkdf(sha256, utf8ToBytes(worldId), secret, utf8ToBytes(`vorld rendezvous\n${relay}`), 64)
    ;[this.cipherKey, this.tagKey] = [keys.slice(0, 32), keys.slice(32)]
  }

  /** For the peer with that key, or else for everyone. */
  tag(to: Uint8Array = new Uint8Array(0)): string {
    return bytesToHex(hmac(sha256, this.tagKey, to).subarray(0, TAG_BYTES))
  }

  seal(bytes: Uint8Array): string {
    const nonce = randomBytes(NONCE_BYTES)
    this.seen.set(bytesToHex(nonce), true)
    return base64pad.baseEncode(concatBytes(nonce, xchacha20poly1305(this.cipherKey, nonce).encrypt(bytes)))
  }

  /** Undefined for what was altered, sent by this peer, or opened before. */
  open(content: string): Uint8Array | undefined {
    try {
      const sealed = base64pad.baseDecode(content)
      const nonce = sealed.subarray(0, NONCE_BYTES)
      if (this.seen.has(bytesToHex(nonce))) return undefined
      const bytes = xchacha20poly1305(this.cipherKey, nonce).decrypt(sealed.subarray(NONCE_BYTES))
      this.seen.set(bytesToHex(nonce), true)
      return bytes
    } catch {
      return undefined
    }
  }
}
