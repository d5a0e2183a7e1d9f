// The dialable peers that this one met last: the way back in after a restart, and what a browser's invite names.
import { bytesToHex } from '@noble/hashes/utils.js'
import { Bucket, type Contact, type Neighbourhood } from '../../overlay/index.js'
import type { Reach } from '../net/node/reach.js'
import { MAX_KEPT_CONTACTS } from '../storage/format.js'
import type { Store } from '../storage/store.js'
import { BoundedMap } from '../model/bounded-map.js'

/** The first meetings are written at once. In a crowd the list changes every second, and each write waits for the disk. */
const SAVE_RATE = { burst: MAX_KEPT_CONTACTS, perSecond: 0.2 }

export class Contacts {
  private readonly contacts = new BoundedMap<string, Contact>(MAX_KEPT_CONTACTS)
  private readonly texts = new WeakMap<Contact, { key: string; whole: string }>()
  private readonly saves = new Bucket(SAVE_RATE)
  private saved = ''

  constructor(
    private readonly store: Pick<Store, 'keep'>,
    private readonly reach: Pick<Reach, 'within'>,
    initial: readonly Contact[]
  ) {
    for (const contact of initial.toReversed()) this.add(contact)
  }

  /** The most recently linked first, with only the addresses that may be dialled. */
  list(): Contact[] {
    const all = Array.from(this.contacts.values(), ({ key, addresses }) => ({ key, addresses })).reverse()
    return all.map(contact => this.reach.within(contact)).filter(({ addresses }) => addresses.length > 0)
  }

  /** Returns how many linked peers have shown their peer records. */
  meet({ peers }: Neighbourhood): number {
    const linked = peers.flatMap(({ peerRecord, link }) => (peerRecord && link !== undefined ? [peerRecord] : []))
    for (const peerRecord of linked) if (peerRecord.addresses.length > 0) this.add(peerRecord)
    return linked.length
  }

  /** Writes the list if its members changed. It is only a cache, so a failure is not reported. */
  save(now: number, isLast: boolean): void {
    const members = Array.from(this.contacts.values(), contact => this.textsOf(contact).whole)
    const latest = members.sort().join()
    if (latest === this.saved || !(isLast || this.saves.take(now))) return
    this.saved = latest
    this.store.keep({ contacts: this.list() }).catch(() => (this.saved = ''))
  }

  private add(contact: Contact): void {
    this.contacts.set(this.textsOf(contact).key, contact)
  }

  /** Remembered, since every neighbour is met again each second. */
  private textsOf(contact: Contact): { key: string; whole: string } {
    let texts = this.texts.get(contact)
    if (!texts)
      this.texts.set(
        contact,
        (texts = { key: bytesToHex(contact.key), whole: [contact.key, ...contact.addresses].join() })
      )
    return texts
  }
}
