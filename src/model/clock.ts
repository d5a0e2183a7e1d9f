/** Periodic work may be this late, to share a wake-up: waking a process costs more than most of that work. */
export const SLACK_MS = 100

/** When periodic work is next due. Lateness within the slack does not lengthen its period. */
export function nextTurn(dueAt: number, now: number, periodMs: number): number {
  return (now - dueAt <= SLACK_MS ? dueAt : now) + periodMs
}

/** The time that the driver last gave, and the calls that wait for a later one. */
export class Clock {
  now = 0
  private alarms: Array<{ at: number; call: () => void }> = []
  private soonest = Infinity

  get deadline(): number {
    return this.soonest
  }

  later(delayMs: number, call: () => void): void {
    const at = this.now + Math.floor(delayMs)
    this.alarms.push({ at, call })
    this.soonest = Math.min(this.soonest, at)
  }

  /** Alarms that these calls set wait for the next turn. */
  ring(): void {
    if (this.deadline > this.now) return
    const due = this.alarms.filter(({ at }) => at <= this.now)
    this.alarms = this.alarms.filter(({ at }) => at > this.now)
    this.soonest = this.alarms.reduce((soonest, { at }) => Math.min(soonest, at), Infinity)
    for (const { call } of due) call()
  }
}
