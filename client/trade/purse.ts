// Which of a person's counters the page shows.

const MAX_COUNTERS = 64
/** The trader counts its greetings, and version 0.1 counted a mission's levels. Neither is money. */
const TALLY = /(^|\/)(greetings|mission)$/

/** Anyone can pay anyone in a counter of their own, so the founder's come first. */
export function purseOf(balances: Record<string, number>): Map<string, number> {
  const counts = Object.entries({ coins: 0, ...balances }).filter(([counter]) => !TALLY.test(counter))
  counts.sort(([a], [b]) => Number(a.includes('/')) - Number(b.includes('/')) || a.localeCompare(b))
  return new Map(counts.slice(0, MAX_COUNTERS))
}
