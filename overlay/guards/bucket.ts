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

  /** For what has already happened: it may run into debt. */
  charge(now: number, amount: number): void {
    this.left(now)
    this.spent += amount
  }
}
