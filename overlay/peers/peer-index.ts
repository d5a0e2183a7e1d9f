// A chained hash table of known peers, by incarnation id or short id. A `Map` would take five times the memory.
import { shortIdOf, type KnownPeer } from './known.js'

const FIRST_CHAINS = 64

export class PeerIndex {
  private chains = new Array<KnownPeer | undefined>(FIRST_CHAINS).fill(undefined)

  /** The head of a chain that holds every entry with this short id, and some others. */
  chainOf(shortId: number): KnownPeer | undefined {
    return this.chains[this.placeOf(shortId)]
  }

  byIncarnation(incarnation: number): KnownPeer | undefined {
    let known = this.chainOf(shortIdOf(incarnation))
    while (known && known.incarnation !== incarnation) known = known.nextInChain
    return known
  }

  /** Undefined if the short id is ambiguous. */
  byShortId(shortId: number): KnownPeer | undefined {
    let found: KnownPeer | undefined
    for (let known = this.chainOf(shortId); known; known = known.nextInChain) {
      if (known.shortId !== shortId) continue
      if (found) return undefined
      found = known
    }
    return found
  }

  /** `all` already holds the new entry. */
  add(known: KnownPeer, all: readonly KnownPeer[]): void {
    if (all.length <= this.chains.length) return this.link(known)
    this.chains = new Array<KnownPeer | undefined>(2 * this.chains.length).fill(undefined)
    for (const entry of all) this.link(entry)
  }

  remove(known: KnownPeer): void {
    let before = this.chainOf(known.shortId)
    while (before && before.nextInChain !== known) before = before.nextInChain
    if (before) before.nextInChain = known.nextInChain
    else this.chains[this.placeOf(known.shortId)] = known.nextInChain
    known.nextInChain = undefined
  }

  private link(known: KnownPeer): void {
    known.nextInChain = this.chainOf(known.shortId)
    this.chains[this.placeOf(known.shortId)] = known
  }

  private placeOf(shortId: number): number {
    return shortId & (this.chains.length - 1)
  }
}
