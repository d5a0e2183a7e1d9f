import type { Random } from '../kernel/random.js'

const MAX_OFFSET_MS = 86_400_000

/** One peer's idea of the time. */
export class Clock {
  constructor(
    private readonly offsetMs: number,
    private readonly rate: number
  ) {}

  read(trueMs: number): number {
    return (this.offsetMs + trueMs * this.rate) | 0
  }

  /** The first true millisecond at which this clock shows `localMs` or later. */
  reaches(localMs: number): number {
    const trueMs = Math.ceil((localMs - this.offsetMs) / this.rate)
    return Math.floor(this.offsetMs + trueMs * this.rate) < localMs ? trueMs + 1 : trueMs
  }
}

const TRUE_CLOCK = new Clock(0, 1)

export function drawClock(skew: number, random: Random): Clock {
  const [offset, rate] = [random(), random()]
  return skew === 0 ? TRUE_CLOCK : new Clock(Math.floor(offset * MAX_OFFSET_MS), 1 + skew * (2 * rate - 1))
}
