// A set of whole numbers as sorted intervals that do not touch.

/** From `first` up to `end`, which is not in it. */
export type Interval = readonly [first: number, end: number]
export type Intervals = readonly Interval[]

export function unionOf(...sets: Intervals[]): Intervals {
  const union: Array<[number, number]> = []
  for (const [first, end] of sets.flat().sort((a, b) => a[0] - b[0])) {
    const last = union.at(-1)
    if (last && first <= last[1]) last[1] = Math.max(last[1], end)
    else union.push([first, end])
  }
  return union
}

export function includes(intervals: Intervals, value: number): boolean {
  let [low, high] = [0, intervals.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (intervals[middle][1] <= value) low = middle + 1
    else high = middle
  }
  return low < intervals.length && intervals[low][0] <= value
}

export function sizeOf(intervals: Intervals): number {
  return intervals.reduce((sum, [first, end]) => sum + end - first, 0)
}

/** Cuts at powers of two, so that a change to one piece leaves the others as they were. */
export function piecesOf(intervals: Intervals, maxIntervals: number, low = 0, span = 2 ** 32): Intervals[] {
  if (intervals.length <= maxIntervals) return intervals.length > 0 ? [intervals] : []
  const middle = low + span / 2
  const [lower, upper] = [intervals.filter(([first]) => first < middle), intervals.filter(([first]) => first >= middle)]
  return [...piecesOf(lower, maxIntervals, low, span / 2), ...piecesOf(upper, maxIntervals, middle, span / 2)]
}
