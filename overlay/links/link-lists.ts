// The two-hop neighbourhood: whom each link says that it is linked to. `Link.neighbourShortIds` holds each list, and
// this is its inverted index, with one bit for each known peer and link, so that a query touches neither object.
import type { Core } from '../core.js'
import { reaching } from '../lists.js'
import { NO_SHORT_ID, type KnownPeer } from '../peers/known.js'
import type { Link } from './link.js'

/** A set of slots takes two words, each of which stays a small integer. */
const WORD_BITS = 24

export const wordOf = (slot: number): number => (slot < WORD_BITS ? 0 : 1)
export const bitOf = (slot: number): number => 1 << (slot < WORD_BITS ? slot : slot - WORD_BITS)
const firstSlot = (word: number, bits: number): number => WORD_BITS * word + 31 - Math.clz32(bits & -bits)

export class LinkLists {
  /** For each entry of the peer table, in its order, the slots of the links that list it. */
  readonly words: number[]

  constructor(
    private readonly core: Core,
    peers: number
  ) {
    this.words = new Array<number>(2 * peers).fill(0)
  }

  has({ slot, state }: Link, { index }: KnownPeer): boolean {
    return index >= 0 && state === 'active' && (this.words[2 * index + wordOf(slot)] & bitOf(slot)) !== 0
  }

  /** Of the links that list an entry of the peer table, the slot with the least cost; -1 if none does. */
  leastSlot(index: number, costs: Float64Array): number {
    let least = -1
    for (let word = 0; word < 2; word++) {
      for (let bits = this.words[2 * index + word]; bits !== 0; bits &= bits - 1) {
        const slot = firstSlot(word, bits)
        if (least < 0 || costs[slot] < costs[least]) least = slot
      }
    }
    return least
  }

  /** Sets one slot of a link's list. Returns the peer that it names, if that is known. */
  set(link: Link, theirSlot: number, shortId: number): KnownPeer | undefined {
    const shortIds = (link.neighbourShortIds = reaching(link.neighbourShortIds, theirSlot, NO_SHORT_ID))
    // A short id stands in one slot only, so that emptying a slot can clear its bit.
    const earlier = shortId === NO_SHORT_ID ? -1 : shortIds.indexOf(shortId)
    if (earlier >= 0) shortIds[earlier] = NO_SHORT_ID
    this.setBit(link, shortIds[theirSlot], false)
    shortIds[theirSlot] = shortId
    return this.setBit(link, shortId, true)
  }

  /** Recomputes the bits of a peer that is new, or whose short id has begun or ceased to be ambiguous. */
  resolve(known: KnownPeer): void {
    const { links, peerTable } = this.core
    const isNamed = peerTable.byShortId(known.shortId) === known
    if (known.isCurrent) this.outdateCells(known)
    this.words[2 * known.index] = this.words[2 * known.index + 1] = 0
    for (const { slot, neighbourShortIds } of isNamed ? links.active : []) {
      if (neighbourShortIds.includes(known.shortId)) this.words[2 * known.index + wordOf(slot)] |= bitOf(slot)
    }
    if (known.isCurrent) this.outdateCells(known)
  }

  /** Marks the cells of the links that list this peer as stale. */
  outdateCells({ index }: KnownPeer): void {
    const { bySlot } = this.core.links
    for (let word = 0; word < 2 && index >= 0; word++) {
      for (let bits = this.words[2 * index + word]; bits !== 0; bits &= bits - 1) {
        bySlot[firstSlot(word, bits)]!.isCellStale = true
      }
    }
  }

  moved(from: number, to: number): void {
    this.words[2 * to] = this.words[2 * from]
    this.words[2 * to + 1] = this.words[2 * from + 1]
  }

  linkClosed({ slot }: Link): void {
    const { words } = this
    for (let at = wordOf(slot); at < words.length; at += 2) words[at] &= ~bitOf(slot)
  }

  private setBit({ slot }: Link, shortId: number, isListed: boolean): KnownPeer | undefined {
    const known = shortId === NO_SHORT_ID ? undefined : this.core.peerTable.byShortId(shortId)
    if (!known) return undefined
    const at = 2 * known.index + wordOf(slot)
    this.words[at] = isListed ? this.words[at] | bitOf(slot) : this.words[at] & ~bitOf(slot)
    return known
  }
}
