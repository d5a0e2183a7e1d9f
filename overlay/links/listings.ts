// Whom each link says that it is linked to. A link holds their stubs; here stands the same the other way round, as one
// bit for each record and link, so that no question about it has to visit either.
import type { Core } from '../core.js'
import { reaching } from '../lists.js'
import { NO_STUB, type Known } from '../peers/known.js'
import type { Link } from './link.js'

/** A set of slots takes two words, each of which stays a small integer. */
const WORD_BITS = 24

export const wordOf = (slot: number): number => (slot < WORD_BITS ? 0 : 1)
export const bitOf = (slot: number): number => 1 << (slot < WORD_BITS ? slot : slot - WORD_BITS)

export class Listings {
  /** For each record of the roster, in its order, the slots of the links that list it. */
  readonly words: number[]

  constructor(
    private readonly core: Core,
    records: number
  ) {
    this.words = new Array<number>(2 * records).fill(0)
  }

  has({ slot, state }: Link, { index }: Known): boolean {
    return index >= 0 && state === 'active' && (this.words[2 * index + wordOf(slot)] & bitOf(slot)) !== 0
  }

  /** What `link` now has in one of its own slots. Returns that peer's record, if there is one. */
  set(link: Link, theirSlot: number, stub: number): Known | undefined {
    const stubs = (link.neighbourStubs = reaching(link.neighbourStubs, theirSlot, NO_STUB))
    // A stub stands in one slot only, so that emptying a slot can clear its bit.
    const earlier = stub === NO_STUB ? -1 : stubs.indexOf(stub)
    if (earlier >= 0) stubs[earlier] = NO_STUB
    this.mark(link, stubs[theirSlot], false)
    stubs[theirSlot] = stub
    return this.mark(link, stub, true)
  }

  /** For a record that is new, or that has gained or lost a namesake. */
  resolve(known: Known): void {
    const { links, roster } = this.core
    const isNamed = roster.byStub(known.stub) === known
    if (known.isCurrent) this.outdateCells(known)
    this.words[2 * known.index] = this.words[2 * known.index + 1] = 0
    for (const { slot, neighbourStubs } of isNamed ? links.active : []) {
      if (neighbourStubs.includes(known.stub)) this.words[2 * known.index + wordOf(slot)] |= bitOf(slot)
    }
    if (known.isCurrent) this.outdateCells(known)
  }

  /** Of the links that list it. */
  outdateCells({ index }: Known): void {
    const { bySlot } = this.core.links
    for (let word = 0; word < 2 && index >= 0; word++) {
      for (let bits = this.words[2 * index + word]; bits !== 0; bits &= bits - 1) {
        bySlot[WORD_BITS * word + 31 - Math.clz32(bits & -bits)]!.isCellStale = true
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

  private mark({ slot }: Link, stub: number, isListed: boolean): Known | undefined {
    const known = stub === NO_STUB ? undefined : this.core.roster.byStub(stub)
    if (!known) return undefined
    const at = 2 * known.index + wordOf(slot)
    this.words[at] = isListed ? this.words[at] | bitOf(slot) : this.words[at] & ~bitOf(slot)
    return known
  }
}
