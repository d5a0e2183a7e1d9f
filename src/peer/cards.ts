// This peer's card and others', signed for one world only.
import { randomBytes } from '@noble/hashes/utils.js'
import { createCard, decodeCard, type Card, type Contact } from '../../overlay/index.js'
import { isSigned, type Person } from '../keys.js'

export interface Cards {
  readonly own: Card
  /** Replaces `own` with its next revision. */
  rename(name: string): void
  read: (bytes: Uint8Array) => Card | undefined
}

export function createCards(world: Uint8Array, person: Person, seat: number, contact: Contact, name: string): Cards {
  const incarnation = new DataView(randomBytes(4).buffer).getUint32(0)
  const issue = (name: string, revision: number): Card =>
    createCard({ ...contact, person: person.key, seat, incarnation, revision, name }, body =>
      person.sign('card', world, body)
    )
  let own = issue(name, 0)
  return {
    get own() {
      return own
    },
    rename(name) {
      own = issue(name, own.revision + 1)
    },
    read: bytes => decodeCard(bytes, (key, body, signature) => isSigned(key, signature, 'card', world, body))
  }
}
