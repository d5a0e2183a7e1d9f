// Finds a roster's records by incarnation id or short id. A `Map` would take five times the memory.
import { shortIdOf, type Known } from './known.js'

const FIRST_CHAINS = 64

export class RecordIndex {
  private chains = new Array<Known | undefined>(FIRST_CHAINS).fill(undefined)

  /** The first of a chain that holds every record with this short id, and some others. */
  chainOf(shortId: number): Known | undefined {
    return this.chains[this.placeOf(shortId)]
  }

  byIncarnation(incarnation: number): Known | undefined {
    let known = this.chainOf(shortIdOf(incarnation))
    while (known && known.incarnation !== incarnation) known = known.nextInChain
    return known
  }

  /** Only if just one record has it. */
  byShortId(shortId: number): Known | undefined {
    let found: Known | undefined
    for (let known = this.chainOf(shortId); known; known = known.nextInChain) {
      if (known.shortId !== shortId) continue
      if (found) return undefined
      found = known
    }
    return found
  }

  /** `all` has the new record too. */
  add(known: Known, all: readonly Known[]): void {
    if (all.length <= this.chains.length) return this.link(known)
    this.chains = new Array<Known | undefined>(2 * this.chains.length).fill(undefined)
    for (const record of all) this.link(record)
  }

  remove(known: Known): void {
    let before = this.chainOf(known.shortId)
    while (before && before.nextInChain !== known) before = before.nextInChain
    if (before) before.nextInChain = known.nextInChain
    else this.chains[this.placeOf(known.shortId)] = known.nextInChain
    known.nextInChain = undefined
  }

  private link(known: Known): void {
    known.nextInChain = this.chainOf(known.shortId)
    this.chains[this.placeOf(known.shortId)] = known
  }

  private placeOf(shortId: number): number {
    return shortId & (this.chains.length - 1)
  }
}
