// Finds where a trace begins whose clock times have no date. Rows may stand in any order, so this takes evidence.

export const DAY_SECONDS = 86_400
const HOUR_SECONDS = 3600

/**
 * `values` has four for each row: its time of day, its agent, and two others. Returns the time of day at which the trace
 * begins: earlier times are of the next day. NaN if it passes midnight but has no clear beginning.
 */
export function startTimeOf(values: Float64Array): number {
  const times = Float64Array.from({ length: values.length / 4 }, (_, row) => values[4 * row]).sort()
  const touchesMidnight = times[0] + DAY_SECONDS - times.at(-1)! <= HOUR_SECONDS
  const crossing = crossingOf(values)
  if (crossing && crossing.ends < crossing.begins) {
    const pause = longestPause(times.filter(time => time >= crossing.ends && time <= crossing.begins))
    return pause.seconds >= HOUR_SECONDS ? pause.until : NaN
  }
  const pause = longestPause(times)
  if (touchesMidnight && pause.seconds > DAY_SECONDS / 2) return pause.until
  return touchesMidnight && crossing ? NaN : 0
}

/**
 * An agent whose time falls back by over half a day has passed midnight, if all agents' rows are otherwise in order.
 * Returns the earliest first time and the latest last time of such agents.
 */
function crossingOf(values: Float64Array): { begins: number; ends: number } | undefined {
  const agents: Array<{ first: number; last: number; hasCrossed: boolean }> = []
  for (let at = 0; at < values.length; at += 4) {
    const time = values[at]
    const agent = (agents[values[at + 1]] ??= { first: time, last: time, hasCrossed: false })
    if (agent.last - time > DAY_SECONDS / 2) agent.hasCrossed = true
    else if (time < agent.last) return undefined
    agent.last = time
  }
  const crossed = agents.filter(({ hasCrossed }) => hasCrossed)
  if (crossed.length === 0) return undefined
  return {
    begins: crossed.reduce((least, { first }) => Math.min(least, first), Infinity),
    ends: crossed.reduce((most, { last }) => Math.max(most, last), 0)
  }
}

function longestPause(sorted: Float64Array): { seconds: number; until: number } {
  let longest = { seconds: 0, until: 0 }
  for (let at = 1; at < sorted.length; at++)
    if (sorted[at] - sorted[at - 1] > longest.seconds)
      longest = { seconds: sorted[at] - sorted[at - 1], until: sorted[at] }
  return longest
}
