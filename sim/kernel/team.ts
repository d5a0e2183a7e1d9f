// The threads of one run. Each plays the whole script, and runs the peers whose index leaves its rank as remainder.

/** Plain values from thread to thread, in order for each pair. */
export interface Lane {
  send(to: number, value: unknown): void
  /** Blocks until there is one. */
  receive(from: number): unknown
}

export interface Team {
  readonly rank: number
  readonly size: number
  /** By rank, the lanes' far ends. */
  readonly others: readonly number[]
  /** For what peers send, and for what is measured. */
  readonly mail: Lane
  readonly figures: Lane
}

const NOWHERE: Lane = { send() {}, receive() {} }

export const ALONE: Team = { rank: 0, size: 1, others: [], mail: NOWHERE, figures: NOWHERE }

/** Every thread calls this at the same point. The first `listeners` get all the values, by rank, and the rest none. */
export function share<T>({ rank, size, others, figures }: Team, value: T, listeners = size): T[] {
  for (const other of others) if (other < listeners) figures.send(other, value)
  if (rank >= listeners) return []
  return Array.from({ length: size }, (_, from) => (from === rank ? value : (figures.receive(from) as T)))
}
