// A message to one peer passes through others, so its body is encrypted under a key that only the two persons can derive.
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { Writer, type PeerRecord } from '../../../overlay/index.js'
import type { Person } from '../../identity/keys.js'
import { BoundedMap } from '../../model/bounded-map.js'

export const TAG_BYTES = 16
const NONCE_BYTES = 24
/** Agreeing on a key takes milliseconds. */
const MAX_KEYS = 2048

type End = Pick<PeerRecord, 'id' | 'person' | 'incarnation'>

/** An incarnation never repeats a sequence number, so no nonce comes twice. */
function nonceOf(from: number, to: number, sequence: number): Uint8Array {
  const writer = new Writer(NONCE_BYTES)
  for (const part of [from, to, sequence, 0]) writer.u48(part)
  return writer.view()
}

export class MessageCipher {
  private readonly keys = new BoundedMap<string, Uint8Array>(MAX_KEYS)

  constructor(
    private readonly world: Uint8Array,
    private readonly person: Pick<Person, 'agree'>,
    private readonly incarnation: number
  ) {}

  encrypt(to: End, sequence: number, body: Uint8Array): Uint8Array {
    return xchacha20poly1305(this.keyWith(to), nonceOf(this.incarnation, to.incarnation, sequence)).encrypt(body)
  }

  /** Undefined unless it was encrypted for this peer. */
  decrypt(from: End, sequence: number, body: Uint8Array): Uint8Array | undefined {
    try {
      return xchacha20poly1305(this.keyWith(from), nonceOf(from.incarnation, this.incarnation, sequence)).decrypt(body)
    } catch {
      return undefined
    }
  }

  private keyWith({ id, person }: End): Uint8Array {
    const key =
      this.keys.get(id) ?? hkdf(sha256, this.person.agree(person), this.world, utf8ToBytes('vorld message'), 32)
    this.keys.set(id, key)
    return key
  }
}
