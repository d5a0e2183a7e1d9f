// A disk model: each write takes the time of a sync, and is atomic.
import type { Disk } from '../../src/world/index.js'

type Changes = ReadonlyMap<string, Uint8Array | undefined>

export interface DiskHost {
  /** Calls back after a sync's time. */
  sync(done: () => void): void
  written(failure?: string): void
}

/** The stored data, which outlasts a restart. */
export class Volume {
  /** What has been synced. */
  readonly stored = new Map<string, Uint8Array>()
  bytes = 0
  writes = 0
  /** While this is set, every write fails. */
  isFull = false

  constructor(readonly isLasting: boolean) {}

  /** Returns why it failed, if it did. */
  apply(changes: Changes): string | undefined {
    if (this.isFull) return 'no space left on device'
    this.writes++
    for (const [key, value] of changes) {
      const old = this.stored.get(key)
      if (old !== undefined) this.bytes -= key.length + old.length
      if (value === undefined) this.stored.delete(key)
      else {
        this.stored.set(key, value)
        this.bytes += key.length + value.length
      }
    }
    return undefined
  }
}

export class ModelDisk implements Disk {
  private inFlight: Changes | undefined = undefined

  constructor(
    private readonly volume: Volume,
    private readonly host: DiskHost
  ) {}

  get isLasting(): boolean {
    return this.volume.isLasting
  }

  write(changes: Changes): void {
    if (this.inFlight !== undefined) throw new Error('a write began before the last one had ended')
    this.inFlight = changes
    this.host.sync(() => {
      if (this.inFlight === changes) this.host.written(this.land())
    })
  }

  /** For a clean exit: the write in flight ends at once, and so does each that follows from it. */
  drain(): void {
    while (this.inFlight !== undefined && !this.volume.isFull) this.host.written(this.land())
  }

  /** For a crash. `survives` is called only if a write is in flight. */
  cut(survives: () => boolean): void {
    if (this.inFlight !== undefined && survives()) this.land()
    this.inFlight = undefined
  }

  private land(): string | undefined {
    const changes = this.inFlight!
    this.inFlight = undefined
    return this.volume.apply(changes)
  }
}
