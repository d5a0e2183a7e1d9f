import { Bucket, type Rate } from './bucket.js'

/** One bucket for each of the senders that were charged last. */
export class KeyedBuckets<Key> {
  /** The latest last. */
  private readonly buckets = new Map<Key, Bucket>()

  constructor(
    private readonly rate: Rate,
    private readonly maxKeys = 4096
  ) {}

  take(now: number, key: Key, amount = 1): boolean {
    const bucket = this.buckets.get(key) ?? new Bucket(this.rate)
    this.buckets.delete(key)
    this.buckets.set(key, bucket)
    if (this.buckets.size > this.maxKeys) this.buckets.delete(this.buckets.keys().next().value!)
    return bucket.take(now, amount)
  }

  sweep(now: number): void {
    for (const [key, bucket] of this.buckets) if (bucket.left(now) === this.rate.burst) this.buckets.delete(key)
  }
}
