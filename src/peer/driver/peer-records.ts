// This peer's peer record and others', signed for one world only.
import { randomBytes } from '@noble/hashes/utils.js'
import { createPeerRecord, decodePeerRecord, type PeerRecord, type Contact } from '../../../overlay/index.js'
import { isSigned, type Person } from '../../identity/keys.js'

type Appearance = Pick<PeerRecord, 'name' | 'outfit'>

export interface PeerRecords {
  readonly own: PeerRecord
  /** Replaces `own` with its next revision. */
  revise(changes?: Partial<Appearance>): void
  read: (bytes: Uint8Array) => PeerRecord | undefined
}

export function createPeerRecords(
  world: Uint8Array,
  person: Person,
  seat: number,
  contact: Contact,
  first: Appearance
): PeerRecords {
  const nonce = new DataView(randomBytes(4).buffer).getUint32(0)
  const issue = ({ name, outfit }: Appearance, revision: number): PeerRecord =>
    createPeerRecord({ ...contact, person: person.key, slot: seat, nonce, revision, name, outfit }, body =>
      person.sign('card', world, body)
    )
  let own = issue(first, 0)
  return {
    get own() {
      return own
    },
    revise(changes) {
      own = issue({ ...own, ...changes }, own.revision + 1)
    },
    read: bytes => decodePeerRecord(bytes, (key, body, signature) => isSigned(key, signature, 'card', world, body))
  }
}
