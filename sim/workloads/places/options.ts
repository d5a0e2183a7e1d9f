// What a user can say about a file of latencies that the file does not.
export const MS_IN = { us: 1e-3, ms: 1, s: 1e3 }
export type LatencyUnit = keyof typeof MS_IN

export const MAX_PLACES = 5000

export interface Notes {
  path: string
  unit: LatencyUnit | undefined
  /** For what had to be guessed or made up. */
  warn: (text: string) => void
}
