import { ensure } from './lists.js'

/** When it is full, it forgets the eighth that was set longest ago: finding the oldest key anew for each is slow. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  constructor(
    private readonly capacity: number,
    private readonly evicted?: (value: Value) => void
  ) {
    super()
  }

  override set(key: Key, value: Value): this {
    this.delete(key)
    if (this.size >= this.capacity) this.evictWhile(() => this.size >= this.capacity - (this.capacity >> 3))
    return super.set(key, value)
  }

  ensure(key: Key, make: () => Value): Value {
    return ensure(this, key, make)
  }

  /** Oldest first, up to the first value that fails the test. */
  evictWhile(isDue: (value: Value) => boolean): void {
    for (const [key, value] of this) {
      if (!isDue(value)) return
      this.delete(key)
      this.evicted?.(value)
    }
  }
}
