// This peer's peer record and others', signed for one world only.
import { randomBytes } from '@noble/hashes/utils.js'
import { createPeerRecord, decodePeerRecord, type PeerRecord, type Contact } from '../../../overlay/index.js'
import { isSigned, type Person } from '../../identity/keys.js'

type Appearance = Pick<PeerRecord, 'name' | 'outfit'>
type Fields = Contact & Appearance & Pick<PeerRecord, 'slot'>

export class PeerRecords {
  own: PeerRecord
  private readonly nonce = new DataView(randomBytes(4).buffer).getUint32(0)

  constructor(
    private readonly world: Uint8Array,
    private readonly person: Person,
    first: Fields
  ) {
    this.own = this.issue(first, 0)
  }

  /** Replaces `own` with its next revision. */
  revise(changes?: Partial<Appearance & Pick<Contact, 'addresses'>>): PeerRecord {
    return (this.own = this.issue({ ...this.own, ...changes }, this.own.revision + 1))
  }

  readonly read = (bytes: Uint8Array): PeerRecord | undefined =>
    decodePeerRecord(bytes, (key, body, signature) => isSigned(key, signature, 'card', this.world, body))

  private issue({ key, addresses, slot, name, outfit }: Fields, revision: number): PeerRecord {
    const { world, person, nonce } = this
    const fields = { key, addresses, person: person.key, slot, nonce, revision, name, outfit }
    return createPeerRecord(fields, body => person.sign('card', world, body))
  }
}
