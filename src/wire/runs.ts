// A set of whole numbers as sorted runs that do not touch.

/** From `first` up to `end`, which is not in it. */
export type Run = readonly [first: number, end: number]
export type Runs = readonly Run[]

export function unionOf(...sets: Runs[]): Runs {
  const union: Array<[number, number]> = []
  for (const [first, end] of sets.flat().sort((a, b) => a[0] - b[0])) {
    const last = union.at(-1)
    if (last && first <= last[1]) last[1] = Math.max(last[1], end)
    else union.push([first, end])
  }
  return union
}

export function includes(runs: Runs, value: number): boolean {
  let [low, high] = [0, runs.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (runs[middle][1] <= value) low = middle + 1
    else high = middle
  }
  return low < runs.length && runs[low][0] <= value
}

export function sizeOf(runs: Runs): number {
  return runs.reduce((sum, [first, end]) => sum + end - first, 0)
}

/** Cuts at powers of two, so that a change to one piece leaves the others as they were. */
export function piecesOf(runs: Runs, maxRuns: number, low = 0, span = 2 ** 32): Runs[] {
  if (runs.length <= maxRuns) return runs.length > 0 ? [runs] : []
  const middle = low + span / 2
  const [lower, upper] = [runs.filter(([first]) => first < middle), runs.filter(([first]) => first >= middle)]
  return [...piecesOf(lower, maxRuns, low, span / 2), ...piecesOf(upper, maxRuns, middle, span / 2)]
}
