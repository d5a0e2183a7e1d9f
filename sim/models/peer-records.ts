// Peer records of a real peer's size. Their signatures are digests, so that any thread can check them.
import {
  createPeerRecord,
  decodePeerRecord,
  equalBytes,
  mix,
  type PeerRecord,
  type PeerRecordFields
} from '../../overlay/index.js'
import type { Random } from '../kernel/random.js'
import { sign, verify } from './digest.js'

/** The binary multiaddrs of a Node peer on IPv4: TCP, WebSocket, and WebRTC-direct with its certificate hash. */
const ADDRESS_BYTES = [8, 10, 48]

export class PeerRecords {
  /** By the last bytes of the signature; collisions are resolved by linear probing. */
  private readonly issued = new Map<number, PeerRecord>()

  constructor(private readonly random: Random) {}

  /** The key ends in the scrambled `index`, so that finding the peer behind a key needs no table. */
  first(index: number, name: string, isBrowser = false, hasAvatar = true, random = this.random): PeerRecord {
    const key = bytesFrom(random, 32)
    new DataView(key.buffer).setInt32(28, index ^ mix(word(key, 0)), true)
    const addresses = isBrowser ? [] : ADDRESS_BYTES.map(length => bytesFrom(random, length))
    return this.issue({ key, addresses, person: bytesFrom(random, 32), slot: 0, name, hasAvatar, ...startFrom(random) })
  }

  restarted(peerRecord: PeerRecord, random = this.random): PeerRecord {
    return this.issue({ ...peerRecord, ...startFrom(random) })
  }

  renamed(peerRecord: PeerRecord, name: string): PeerRecord {
    return this.issue({ ...peerRecord, name, revision: peerRecord.revision + 1 })
  }

  /** Equal bytes give the same object, so a record costs its memory once however many peers hold it. */
  read(bytes: Uint8Array): PeerRecord | undefined {
    const slot = this.slotFor(bytes)
    if (this.issued.has(slot)) return this.issued.get(slot)
    const peerRecord = decodePeerRecord(bytes, verify)
    if (peerRecord) this.issued.set(slot, peerRecord)
    return peerRecord
  }

  private issue(fields: PeerRecordFields): PeerRecord {
    const peerRecord = createPeerRecord(fields, body => sign(fields.person, body))
    const slot = this.slotFor(peerRecord.bytes)
    if (!this.issued.has(slot)) this.issued.set(slot, peerRecord)
    return this.issued.get(slot)!
  }

  /** Where these bytes are, or belong. */
  private slotFor(bytes: Uint8Array): number {
    for (let slot = word(bytes, bytes.length - 4) >>> 3; ; slot++) {
      const peerRecord = this.issued.get(slot)
      if (peerRecord === undefined || equalBytes(peerRecord.bytes, bytes)) return slot
    }
  }
}

/** The index that `PeerRecords.first` hid in a key. */
export function indexOfKey(key: Uint8Array): number {
  return word(key, 28) ^ mix(word(key, 0))
}

function startFrom(random: Random): Pick<PeerRecordFields, 'nonce' | 'revision'> {
  return { nonce: Math.floor(random() * 2 ** 32), revision: 0 }
}

function bytesFrom(random: Random, length: number): Uint8Array {
  const bytes = new Uint8Array(length)
  for (let i = 0; i < length; i++) bytes[i] = random() * 256
  return bytes
}

function word(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
}
