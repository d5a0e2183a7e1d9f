// The dialable peers that this one met last: the way back in after a restart, and what a browser's invite names.
import { bytesToHex } from '@noble/hashes/utils.js'
import type { Contact, Neighbourhood } from '../../overlay/index.js'
import { MAX_KEPT_CONTACTS } from '../store/format.js'
import type { Store } from '../store/store.js'
import { ignore } from '../timeout.js'
import { Recent } from './recent.js'

/** In a crowd the list changes every second, and each write waits for the disk. */
const SAVE_EVERY_MS = 5000

export interface Acquaintances {
  /** The most recently linked first. */
  list(): Contact[]
  meet(neighbourhood: Neighbourhood): void
  /** Writes the list if its members changed. A failure costs only the short cut, so it is not reported. */
  save(now: number): void
}

export function createAcquaintances(store: Store, initial: readonly Contact[]): Acquaintances {
  const contacts = new Recent<string, Contact>(MAX_KEPT_CONTACTS)
  const add = ({ key, addresses }: Contact): unknown => contacts.set(bytesToHex(key), { key, addresses })
  const list = (): Contact[] => [...contacts.values()].reverse()
  const summary = (): string =>
    list()
      .map(({ key, addresses }) => [key, ...addresses].join())
      .sort()
      .join()
  let saved = ''
  let savedAt = -Infinity
  initial.toReversed().forEach(add)
  return {
    list,
    meet({ peers }) {
      for (const { card, link } of peers) if (card?.addresses.length && link !== undefined) add(card)
    },
    save(now) {
      if (now < savedAt + SAVE_EVERY_MS || summary() === saved) return
      ;[saved, savedAt] = [summary(), now]
      store.keep({ contacts: list() }).catch(ignore)
    }
  }
}
