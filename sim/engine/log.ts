const MAX_ENTRIES = 10_000

/** Appends to a list that a script may never read, and so keeps only the newest. */
export function record<T>(log: T[], entry: T): void {
  if (log.length === MAX_ENTRIES) log.shift()
  log.push(entry)
}
