import { BoundedMap } from '../bounded-map.js'

export interface Rate {
  readonly perSecond: number
  readonly burst: number
}

/** A token bucket that starts full. */
export class Bucket {
  private spent = 0
  private spentAt = 0

  constructor(private readonly rate: Rate) {}

  left(now: number): number {
    this.spent = Math.max(0, this.spent - (this.rate.perSecond * (now - this.spentAt)) / 1000)
    this.spentAt = now
    return this.rate.burst - this.spent
  }

  /** Takes nothing, and says so, unless it can take all. */
  take(now: number, amount = 1): boolean {
    if (this.left(now) < amount) return false
    this.spent += amount
    return true
  }

  /** Takes tokens for what has already happened, and may run into debt. */
  charge(now: number, amount: number): void {
    this.left(now)
    this.spent += amount
  }
}

/** One bucket for each of the senders that were charged last. */
export class KeyedBuckets<Key> {
  private readonly buckets: BoundedMap<Key, Bucket>

  constructor(
    private readonly rate: Rate,
    maxKeys = 4096
  ) {
    this.buckets = new BoundedMap(maxKeys)
  }

  take(now: number, key: Key, amount = 1): boolean {
    const bucket = this.buckets.get(key) ?? new Bucket(this.rate)
    this.buckets.set(key, bucket)
    return bucket.take(now, amount)
  }

  sweep(now: number): void {
    for (const [key, bucket] of this.buckets) if (bucket.left(now) === this.rate.burst) this.buckets.delete(key)
  }
}
