/** The time that the driver last gave, and the calls that wait for a later one. */
export class Clock {
  now = 0
  private alarms: Array<{ at: number; call: () => void }> = []

  get deadline(): number {
    return this.alarms.reduce((soonest, { at }) => Math.min(soonest, at), Infinity)
  }

  later(delayMs: number, call: () => void): void {
    this.alarms.push({ at: this.now + Math.floor(delayMs), call })
  }

  /** Alarms that these calls set wait for the next turn. */
  ring(): void {
    if (this.deadline > this.now) return
    const due = this.alarms.filter(({ at }) => at <= this.now)
    this.alarms = this.alarms.filter(({ at }) => at > this.now)
    for (const { call } of due) call()
  }
}
