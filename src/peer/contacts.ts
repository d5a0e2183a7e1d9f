// The dialable peers that this one met last: the way back in after a restart, and what a browser's invite names.
import { bytesToHex } from '@noble/hashes/utils.js'
import { Bucket, type PeerRecord, type Contact, type Neighbourhood } from '../../overlay/index.js'
import type { Reach } from '../net/node/reach.js'
import { MAX_KEPT_CONTACTS } from '../storage/format.js'
import type { Store } from '../storage/store.js'
import { BoundedMap } from '../model/bounded-map.js'

/** The first meetings are written at once. In a crowd the list changes every second, and each write waits for the disk. */
const SAVE_RATE = { burst: MAX_KEPT_CONTACTS, perSecond: 0.2 }

export interface Acquaintances {
  /** The most recently linked first, with only the addresses that may be dialled. */
  list(): Contact[]
  /** Returns how many linked peers have shown their peer records. */
  meet(neighbourhood: Neighbourhood): number
  /** Writes the list if its members changed. A failure costs only the short cut, so it is not reported. */
  save(now: number, isLast?: boolean): void
}

export function createAcquaintances(store: Store, reach: Reach, initial: readonly Contact[]): Acquaintances {
  const contacts = new BoundedMap<string, Contact>(MAX_KEPT_CONTACTS)
  const add = ({ key, addresses }: Contact): unknown => contacts.set(bytesToHex(key), { key, addresses })
  const list = (): Contact[] =>
    [...contacts.values()]
      .reverse()
      .map(contact => reach.within(contact))
      .filter(({ addresses }) => addresses.length > 0)
  const summary = (): string =>
    [...contacts]
      .map(([key, { addresses }]) => [key, ...addresses].join())
      .sort()
      .join()
  const saves = new Bucket(SAVE_RATE)
  let saved = ''
  initial.toReversed().forEach(add)
  return {
    list,
    meet({ peers }) {
      const peerRecords = peers.flatMap(({ peerRecord, link }): PeerRecord[] =>
        peerRecord && link !== undefined ? [peerRecord] : []
      )
      for (const peerRecord of peerRecords) if (peerRecord.addresses.length > 0) add(peerRecord)
      return peerRecords.length
    },
    save(now, isLast = false) {
      const latest = summary()
      if (latest === saved || !(isLast || saves.take(now))) return
      saved = latest
      store.keep({ contacts: list() }).catch(() => (saved = ''))
    }
  }
}
