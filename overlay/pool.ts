/** A record that can take over another's values, and keep its own parts to hold them. */
export interface Reusable<T> {
  become(fresh: T): void
}

/**
 * Records that are made together with their overlay, and so lie beside it in memory, and are used again and again. Made
 * as needed, one peer's records would be strewn among those of all the others in a process, at a page walk for each visit.
 */
export class Pool<T extends Reusable<T>> {
  /** The spare ones first. */
  private readonly own: T[]
  private spares: number

  constructor(count: number, blank: () => T) {
    this.own = Array.from({ length: count }, blank)
    this.spares = count
  }

  /** A spare record that has become `fresh`, or else `fresh` itself. `isFree` says that nothing refers to one any more. */
  house(fresh: T, isFree?: (spare: T) => boolean): T {
    for (let index = this.spares - 1; index >= 0; index--) {
      const spare = this.own[index]
      if (isFree?.(spare) === false) continue
      this.swap(index, --this.spares)
      spare.become(fresh)
      return spare
    }
    return fresh
  }

  release(record: T): void {
    const index = this.own.indexOf(record, this.spares)
    if (index >= 0) this.swap(index, this.spares++)
  }

  private swap(a: number, b: number): void {
    const record = this.own[a]
    this.own[a] = this.own[b]
    this.own[b] = record
  }
}
