// Exact statistics of a list.
export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length
}

export function meanAndMost(values: readonly number[]): { mean: number; most: number } {
  return { mean: mean(values), most: values.reduce((most, value) => Math.max(most, value), 0) }
}

/** NaN for an empty list. */
export function quantile(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.floor(share * values.length)] ?? NaN
}
