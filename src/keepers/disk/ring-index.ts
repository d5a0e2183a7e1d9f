// Things by their position on the ring. Finding those of a range does not take longer as their region fills.
import { ensure } from '../../model/lists.js'
import { covers, type Range } from '../../wire/ring.js'

/** A region has 256 slices. */
const SLICE_SPAN = 256

const sliceOf = (position: number): number => Math.floor(position / SLICE_SPAN)

export class RingIndex<Thing extends { readonly position: number }> {
  private readonly bySlice = new Map<number, Set<Thing>>()

  add(thing: Thing): void {
    ensure(this.bySlice, sliceOf(thing.position), () => new Set()).add(thing)
  }

  delete(thing: Thing): void {
    const things = this.bySlice.get(sliceOf(thing.position))
    if (things?.delete(thing) && things.size === 0) this.bySlice.delete(sliceOf(thing.position))
  }

  /** Those in the range, a few at a time. The slices ascend, but each has its things in the order in which they came. */
  *slices(range: Range): Generator<Thing[]> {
    const [first, last] = [sliceOf(range.low), sliceOf(range.high - 1)]
    const slices =
      last - first < this.bySlice.size
        ? Array.from({ length: last - first + 1 }, (_, step) => first + step)
        : [...this.bySlice.keys()].filter(slice => slice >= first && slice <= last).sort((a, b) => a - b)
    for (const slice of slices) {
      const things = this.bySlice.get(slice)
      if (things) yield [...things].filter(({ position }) => covers(range, position))
    }
  }
}
