// A distribution in constant memory. The mean and the maximum are exact; a quantile is within 1%.

const SMALLEST = 1e-4
const GROWTH = Math.log(1.01)
/** Reaches past 1e8, beyond any distance in a world. */
const BINS = 2800

/** Each hundredth, and in the tail each thousandth. */
export const QUANTILES = Array.from({ length: 110 }, (_, step) => (step < 100 ? step / 100 : (891 + step) / 1000))

export interface Spread {
  mean: number | null
  p99: number | null
  max: number | null
}

export class Histogram {
  count = 0
  sum = 0
  private readonly counts = new Float64Array(BINS)
  /** Quantiles answer with a value that occurred, so whole numbers stay whole. */
  private readonly largest = new Float64Array(BINS)

  /** In rising order, so that the sum does not depend on the order given. */
  static of(values: readonly number[]): Histogram {
    const histogram = new Histogram()
    for (const value of Float64Array.from(values).sort()) histogram.add(value)
    return histogram
  }

  add(value: number): void {
    const bin = value <= SMALLEST ? 0 : Math.min(BINS - 1, Math.ceil(Math.log(value / SMALLEST) / GROWTH))
    this.count++
    this.sum += value
    this.counts[bin]++
    if (value > this.largest[bin]) this.largest[bin] = value
  }

  get mean(): number | null {
    return ratio(this.sum, this.count)
  }

  quantile(share: number): number | null {
    if (this.count === 0) return null
    let [bin, seen] = [0, this.counts[0]]
    while (seen < Math.max(1, share * this.count)) seen += this.counts[++bin]
    return rounded(this.largest[bin])
  }

  /** At `QUANTILES`; empty if there are no values. */
  get quantiles(): number[] {
    return this.count === 0 ? [] : QUANTILES.map(share => this.quantile(share)!)
  }

  get spread(): Spread {
    return { mean: this.mean, p99: this.quantile(0.99), max: this.quantile(1) }
  }
}

export function rounded(value: number): number {
  return Number(value.toPrecision(6))
}

/** Null when there was nothing to measure. */
export function ratio(part: number, whole: number): number | null {
  return whole > 0 ? rounded(part / whole) : null
}
