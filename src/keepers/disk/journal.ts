// Gathers changes into atomic writes, and tells when all that came before is on disk.
import type { Disk } from '../../model/keeping.js'

const RETRY_MS = 2000

type Synced = (failure?: string) => void
type Changes = Map<string, Uint8Array | (() => Uint8Array) | undefined>

export class Journal {
  /** Why the last write failed, if it did. */
  failure?: string
  private changes: Changes = new Map()
  private waiting: Synced[] = []
  private writing?: { changes: Changes; waiting: Synced[] }
  private retryAt = -Infinity

  constructor(private readonly disk: Disk) {}

  get deadline(): number {
    return this.writing || this.changes.size === 0 ? Infinity : this.retryAt
  }

  /** Stands for the write that `afterSync` would wait for now, if any. */
  get awaitedWrite(): Synced[] | undefined {
    return this.changes.size > 0 ? this.waiting : this.writing?.waiting
  }

  /** Changes wait for a write that is under way, and those that follow will be on disk no later. */
  get isBehind(): boolean {
    return this.writing !== undefined && this.changes.size > 0
  }

  /** A function is called when the write begins, so that what changes often is encoded once. */
  set(key: string, value: Uint8Array | (() => Uint8Array) | undefined): void {
    this.changes.set(key, value)
  }

  /** At once, if nothing waits for the disk. */
  afterSync(synced: Synced): void {
    if (!this.awaitedWrite?.push(synced)) synced()
  }

  flush(now: number): void {
    if (this.writing || this.changes.size === 0 || now < this.retryAt) return
    const { changes, waiting } = this
    this.changes = new Map()
    this.waiting = []
    this.writing = { changes, waiting }
    this.disk.write(new Map([...changes].map(([key, value]) => [key, typeof value === 'function' ? value() : value])))
  }

  written(now: number, failure: string | undefined): void {
    if (!this.writing) return
    const { changes, waiting } = this.writing
    this.writing = undefined
    this.failure = failure
    if (failure !== undefined) {
      this.changes = new Map([...changes, ...this.changes])
      this.retryAt = now + RETRY_MS
      waiting.push(...this.waiting.splice(0))
    }
    for (const synced of waiting) synced(failure)
  }
}
