// Peer records of a real peer's size. A signature is 64 random bytes, and a record is valid if it was issued here.
import { createPeerRecord, equalBytes, mix, type PeerRecord, type PeerRecordFields } from '../../overlay/index.js'
import type { Random } from '../kernel/random.js'

/** The binary multiaddrs of a Node peer on IPv4: TCP, WebSocket, and WebRTC-direct with its certificate hash. */
const ADDRESS_BYTES = [8, 10, 48]

export class PeerRecords {
  /** By the last bytes of the signature; collisions are resolved by linear probing. */
  private readonly issued = new Map<number, PeerRecord>()

  constructor(private readonly random: Random) {}

  /** The key ends in the scrambled `index`, so that finding the peer behind a key needs no table. */
  first(index: number, name: string, isBrowser = false, hasAvatar = true): PeerRecord {
    const key = this.bytes(32)
    new DataView(key.buffer).setInt32(28, index ^ mix(word(key, 0)), true)
    const addresses = isBrowser ? [] : ADDRESS_BYTES.map(length => this.bytes(length))
    return this.issue({ key, addresses, person: this.bytes(32), slot: 0, name, hasAvatar, ...this.start() })
  }

  restarted(peerRecord: PeerRecord): PeerRecord {
    return this.issue({ ...peerRecord, ...this.start() })
  }

  renamed(peerRecord: PeerRecord, name: string): PeerRecord {
    return this.issue({ ...peerRecord, name, revision: peerRecord.revision + 1 })
  }

  /** Equal bytes give the same object, so a record costs its memory once however many peers hold it. */
  read(bytes: Uint8Array): PeerRecord | undefined {
    for (let slot = slotOf(bytes); ; slot++) {
      const peerRecord = this.issued.get(slot)
      if (peerRecord === undefined || equalBytes(peerRecord.bytes, bytes)) return peerRecord
    }
  }

  private start(): Pick<PeerRecordFields, 'nonce' | 'revision'> {
    return { nonce: Math.floor(this.random() * 2 ** 32), revision: 0 }
  }

  private issue(fields: PeerRecordFields): PeerRecord {
    const peerRecord = createPeerRecord(fields, () => this.bytes(64))
    let slot = slotOf(peerRecord.bytes)
    while (this.issued.has(slot)) slot++
    this.issued.set(slot, peerRecord)
    return peerRecord
  }

  private bytes(length: number): Uint8Array {
    const bytes = new Uint8Array(length)
    for (let i = 0; i < length; i++) bytes[i] = this.random() * 256
    return bytes
  }
}

/** The index that `PeerRecords.first` hid in a key. */
export function indexOfKey(key: Uint8Array): number {
  return word(key, 28) ^ mix(word(key, 0))
}

function slotOf(bytes: Uint8Array): number {
  return word(bytes, bytes.length - 4) >>> 3
}

function word(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
}
