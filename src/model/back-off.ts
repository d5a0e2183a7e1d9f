export interface BackOff {
  readonly firstMs: number
  readonly maxMs: number
  /** Default 2. */
  readonly factor?: number
}

/** Exponential back-off. The first wait follows 0 failures. */
export function backOffMs({ firstMs, maxMs, factor = 2 }: BackOff, failures: number): number {
  return Math.min(maxMs, firstMs * factor ** failures)
}
