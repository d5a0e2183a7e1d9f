// Finds a roster's records by tag or stub. A `Map` would take five times the memory.
import { stubOf, type Known } from './known.js'

const FIRST_CHAINS = 64

export class RecordIndex {
  private chains = new Array<Known | undefined>(FIRST_CHAINS).fill(undefined)

  /** The first of a chain that holds every record with this stub, and some others. */
  chainOf(stub: number): Known | undefined {
    return this.chains[this.placeOf(stub)]
  }

  byTag(tag: number): Known | undefined {
    let known = this.chainOf(stubOf(tag))
    while (known && known.tag !== tag) known = known.nextInChain
    return known
  }

  /** Only if just one record has it. */
  byStub(stub: number): Known | undefined {
    let found: Known | undefined
    for (let known = this.chainOf(stub); known; known = known.nextInChain) {
      if (known.stub !== stub) continue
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
    let before = this.chainOf(known.stub)
    while (before && before.nextInChain !== known) before = before.nextInChain
    if (before) before.nextInChain = known.nextInChain
    else this.chains[this.placeOf(known.stub)] = known.nextInChain
    known.nextInChain = undefined
  }

  private link(known: Known): void {
    known.nextInChain = this.chainOf(known.stub)
    this.chains[this.placeOf(known.stub)] = known
  }

  private placeOf(stub: number): number {
    return stub & (this.chains.length - 1)
  }
}
