// Which running state follows which. Anyone may sign one, so the counters wrap round, and any can be beaten.
import type { State } from '../wire/records.js'

const HALF_WAY = -(2 ** 31)

export function nextCount(count = 0, step = 1): number {
  return (count + step) >>> 0
}

export function supersedes(state: State, rival: State): boolean {
  const order = lead(state.epoch, rival.epoch) || lead(state.sequence, rival.sequence)
  return (order || rival.incarnation - state.incarnation) > 0
}

/** By the shorter way round. Of two that are opposite, one must still win. */
function lead(count: number, rival: number): number {
  const steps = (count - rival) | 0
  return steps === HALF_WAY ? count - rival : steps
}
