// The world's `Disk`, over a database that answers with promises.
import type { OpenDisk } from '../../storage/disk.js'
import type { Disk } from '../../world/index.js'

export interface Storage extends Disk {
  /** Resolves when no write is under way, nor follows from the last. */
  idle(): Promise<void>
}

export function createStorage(disk: OpenDisk, written: (failure?: string) => void): Storage {
  let writing: Promise<void> | undefined
  const finish = (failure?: Error): void => {
    writing = undefined
    written(failure?.message)
  }
  return {
    isLasting: disk.isLasting,
    write(changes) {
      writing = disk.write(changes).then(() => finish(), finish)
    },
    async idle() {
      while (writing) await writing
    }
  }
}
