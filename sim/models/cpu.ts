// One peer's processor, as a single queue of modelled work. What the peer sends waits for the work ahead of it.
import type { CpuCosts } from '../kernel/settings.js'
import type { Wheel } from '../kernel/wheel.js'

export class Cpu {
  /** The world's running total of signature checks, which the shared cache hides from `verify`. */
  checks: () => number = () => 0
  private charged = 0
  private totalMs = 0
  private freeAtMs = 0

  constructor(
    private readonly costs: CpuCosts,
    private readonly wheel: Wheel
  ) {}

  /** All the modelled work since the peer's start. */
  get busyMs(): number {
    this.catchUp()
    return this.totalMs
  }

  /** The work that is still queued. */
  get backlogMs(): number {
    this.catchUp()
    return Math.max(0, this.freeAtMs - this.wheel.now)
  }

  spend(work: keyof CpuCosts, times = 1): void {
    const costMs = times * this.costs[work]
    this.totalMs += costMs
    this.freeAtMs = Math.max(this.freeAtMs, this.wheel.now) + costMs
  }

  /** Call after the world has run, so that its checks are charged when they were made. */
  catchUp(): void {
    const checks = this.checks()
    if (checks > this.charged) this.spend('verifyMs', checks - this.charged)
    this.charged = checks
  }
}
