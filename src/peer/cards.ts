// This peer's card and others', signed for one world only.
import { randomBytes } from '@noble/hashes/utils.js'
import { createCard, decodeCard, type Card, type Contact } from '../../overlay/index.js'
import { isSigned, type Person } from '../api/keys.js'

type Appearance = Pick<Card, 'name' | 'outfit'>

export interface Cards {
  readonly own: Card
  /** Replaces `own` with its next revision. */
  revise(changes?: Partial<Appearance>): void
  read: (bytes: Uint8Array) => Card | undefined
}

export function createCards(
  world: Uint8Array,
  person: Person,
  seat: number,
  contact: Contact,
  first: Appearance
): Cards {
  const incarnation = new DataView(randomBytes(4).buffer).getUint32(0)
  const issue = ({ name, outfit }: Appearance, revision: number): Card =>
    createCard({ ...contact, person: person.key, seat, incarnation, revision, name, outfit }, body =>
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
    read: bytes => decodeCard(bytes, (key, body, signature) => isSigned(key, signature, 'card', world, body))
  }
}
