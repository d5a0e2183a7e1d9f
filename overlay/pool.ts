/** An object that can take over another's values, while keeping its own nested objects. */
export interface Reusable<T> {
  become(fresh: T): void
}

/**
 * An object pool, for locality: the objects are allocated with their overlay and so lie beside it in memory. Allocated
 * on demand, one peer's objects would be scattered among those of every other peer in a simulation, at a TLB miss each.
 */
export class Pool<T extends Reusable<T>> {
  /** The spare ones first. */
  private readonly own: T[]
  private spares: number

  constructor(count: number, blank: () => T) {
    this.own = Array.from({ length: count }, blank)
    this.spares = count
  }

  /** A spare object with the values of `fresh`, or else `fresh` itself. `isFree` tests that a spare is unused. */
  acquire(fresh: T, isFree?: (spare: T) => boolean): T {
    for (let index = this.spares - 1; index >= 0; index--) {
      const spare = this.own[index]
      if (isFree?.(spare) === false) continue
      this.swap(index, --this.spares)
      spare.become(fresh)
      return spare
    }
    return fresh
  }

  release(entry: T): void {
    const index = this.own.indexOf(entry, this.spares)
    if (index >= 0) this.swap(index, this.spares++)
  }

  private swap(a: number, b: number): void {
    const entry = this.own[a]
    this.own[a] = this.own[b]
    this.own[b] = entry
  }
}
