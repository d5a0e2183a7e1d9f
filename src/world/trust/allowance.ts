// A token bucket for each of many senders, in bounded memory.

export interface Rate {
  readonly burst: number
  readonly perSecond: number
}

const MAX_SENDERS = 4096

export class Allowance<Key> {
  private readonly buckets = new Map<Key, { tokens: number; at: number }>()

  constructor(private readonly rate: Rate) {}

  /** False, and nothing is taken, if the sender has too little left. */
  take(now: number, sender: Key, amount = 1): boolean {
    const { burst, perSecond } = this.rate
    let bucket = this.buckets.get(sender)
    if (!bucket) {
      if (this.buckets.size >= MAX_SENDERS) this.buckets.delete(this.buckets.keys().next().value!)
      this.buckets.set(sender, (bucket = { tokens: burst, at: now }))
    }
    bucket.tokens = Math.min(burst, bucket.tokens + (perSecond * (now - bucket.at)) / 1000)
    bucket.at = now
    if (bucket.tokens < amount) return false
    bucket.tokens -= amount
    return true
  }
}
