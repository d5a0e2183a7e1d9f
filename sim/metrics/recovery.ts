const TARGET_RECALL = 0.999
/** One good sample may be luck. */
const SAMPLES_IN_A_ROW = 3

/** Times how long recall takes to come back after a partition has healed. */
export class Recovery {
  private goodSinceMs: number | undefined
  private goodSamples = 0

  constructor(private readonly healedAtMs: number) {}

  wantsSample(nowMs: number): boolean {
    return nowMs >= this.healedAtMs && this.goodSamples < SAMPLES_IN_A_ROW
  }

  add(nowMs: number, recall: number): void {
    const isGood = recall >= TARGET_RECALL
    this.goodSamples = isGood ? this.goodSamples + 1 : 0
    this.goodSinceMs = isGood ? (this.goodSinceMs ?? nowMs) : undefined
  }

  /** Null if recall was not back when the run ended. */
  get seconds(): number | null {
    return this.goodSinceMs === undefined ? null : (this.goodSinceMs - this.healedAtMs) / 1000
  }
}
