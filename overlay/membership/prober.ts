// Probes: dials to peers that are not known to be alive. After a mass crash most are dead and each dial waits out its
// timeout, so those tried least recently go first.
import { BoundedMap } from '../bounded-map.js'
import { listens } from '../peer-record.js'
import type { Core } from '../core.js'
import { NEVER } from '../tuning.js'
import type { Contact } from '../types.js'
import { equalBytes, Reader } from '../wire/bytes.js'
import { ESSENTIAL } from '../wire/codes.js'

/** Dials under way, of any kind, at which no probe is added. A DHT answer is fresher than memory, and gets more room. */
const ROOM_FOR_REMEMBERED = 12
export const ROOM_FOR_LISTED = 20
const MAX_TRIED = 256

const nameOf = ({ key }: Contact): number => new Reader(key).u24()

export class Prober {
  /** When each was last tried, oldest first. */
  private triedAt: Map<number, number> | undefined

  constructor(private readonly core: Core) {}

  /** Dials up to `count` of the contacts that are not current, and returns how many. Ties are broken at random. */
  probe(contacts: readonly Contact[], count: number, room = ROOM_FOR_REMEMBERED): number {
    const { links, random, now } = this.core
    if (contacts.length === 0) return 0
    const triedAt = (this.triedAt ??= new BoundedMap<number, number>(MAX_TRIED))
    const queue = contacts
      .filter(listens)
      .map(contact => ({ contact, turn: (triedAt.get(nameOf(contact)) ?? NEVER) + random() }))
      .sort((a, b) => a.turn - b.turn)
    let probed = 0
    for (const { contact } of queue) {
      if (probed === count || links.all.length - links.active.length >= room) break
      if (!this.isStranger(contact) || !this.dial(contact)) continue
      probed++
      triedAt.set(nameOf(contact), now)
    }
    return probed
  }

  /** False if it is linked already, or may not be dialled. */
  dial(contact: Contact): boolean {
    const link = this.core.links.dial(contact)
    if (link) link.need = ESSENTIAL
    return link !== undefined
  }

  private isStranger({ key }: Contact): boolean {
    return !this.core.peerTable.all.some(
      known => known.isCurrent && known.peerRecord && equalBytes(known.peerRecord.key, key)
    )
  }
}
