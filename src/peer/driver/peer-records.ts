// This peer's peer record and others', signed for one world only.
import {
  createPeerRecord,
  decodePeerRecord,
  type PeerRecord,
  type PeerRecordFields,
  type Contact
} from '../../../overlay/index.js'
import { isSigned, type Person } from '../../identity/keys.js'

type Appearance = Pick<PeerRecord, 'name' | 'outfit'>
type Fields = Contact & Appearance & Pick<PeerRecordFields, 'slot' | 'hasAvatar'>

export class PeerRecords {
  own: PeerRecord
  private readonly nonce: number

  constructor(
    private readonly world: Uint8Array,
    private readonly person: Person,
    first: Fields,
    private readonly verify = isSigned,
    random = Math.random
  ) {
    this.nonce = Math.floor(random() * 2 ** 32)
    this.own = this.issue(first, 0)
  }

  /** Replaces `own` with its next revision. */
  revise(changes?: Partial<Appearance & Pick<Contact, 'addresses'>>): PeerRecord {
    return (this.own = this.issue({ ...this.own, ...changes }, this.own.revision + 1))
  }

  readonly read = (bytes: Uint8Array): PeerRecord | undefined =>
    decodePeerRecord(bytes, (key, body, signature) => this.verify(key, signature, 'card', this.world, body))

  private issue({ key, addresses, slot, name, outfit, hasAvatar }: Fields, revision: number): PeerRecord {
    const { world, person, nonce } = this
    const fields = { key, addresses, person: person.key, slot, nonce, revision, name, outfit, hasAvatar }
    return createPeerRecord(fields, body => person.sign('card', world, body))
  }
}
