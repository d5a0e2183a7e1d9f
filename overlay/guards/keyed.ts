import { Reader } from '../wire/bytes.js'
import { Bucket, type Rate } from './bucket.js'

const MAX_KEYS = 64

/** One bucket for each of the keys that were charged last. */
export class KeyedBuckets {
  /** By the first bytes of the key; the latest last. */
  private readonly buckets = new Map<number, Bucket>()

  constructor(private readonly rate: Rate) {}

  take(now: number, key: Uint8Array): boolean {
    const name = new Reader(key).u48()
    const bucket = this.buckets.get(name) ?? new Bucket(this.rate)
    this.buckets.delete(name)
    this.buckets.set(name, bucket)
    if (this.buckets.size > MAX_KEYS) this.buckets.delete(this.buckets.keys().next().value ?? 0)
    return bucket.take(now)
  }

  sweep(now: number): void {
    for (const [name, bucket] of this.buckets) if (bucket.left(now) === this.rate.burst) this.buckets.delete(name)
  }
}
