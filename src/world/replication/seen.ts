/** Each of two generations. A double arrives within seconds. */
const GENERATION_MS = 15_000
const MAX_GENERATION = 16_384

/** A bounded memory of what has passed lately. */
export class Seen<Key> {
  private newer = new Set<Key>()
  private older = new Set<Key>()
  private since = 0

  has(key: Key): boolean {
    return this.newer.has(key) || this.older.has(key)
  }

  /** True the first time. */
  add(now: number, key: Key): boolean {
    if (this.has(key)) return false
    if (now - this.since > GENERATION_MS || this.newer.size >= MAX_GENERATION) {
      this.older = this.newer
      this.newer = new Set()
      this.since = now
    }
    this.newer.add(key)
    return true
  }
}
