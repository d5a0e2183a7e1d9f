// A data folder in memory, which outlasts the peers that open it.
import type { PeerRecord } from '../overlay/index.js'
import type { Runtime } from '../src/async/runtime.js'
import type { OpenDisk } from '../src/storage/disk.js'
import { keepingOnly, NOTHING_KEPT, withChanges, type Kept, type Secrets, type Store } from '../src/storage/store.js'
import { DEFAULT_SYNC_MS } from '../sim/kernel/settings.js'
import { Volume } from '../sim/models/disk.js'

export class Folder {
  private kept: Kept = NOTHING_KEPT
  private readonly volume: Volume
  private holder: object | undefined

  /** Without a name it stands for a peer that keeps nothing. */
  constructor(
    readonly name: string | undefined,
    /** These two are its peer's place in the network. */
    readonly index: number,
    readonly peerRecord: PeerRecord,
    private readonly secrets: Secrets
  ) {
    this.volume = new Volume(name !== undefined)
  }

  get isOpen(): boolean {
    return this.holder !== undefined
  }

  /** Once the store is closed, nothing more is written. So closing it first is a crash. */
  open(runtime: Runtime): Store {
    const { volume } = this
    const holder = (this.holder = {})
    const isHeld = (): boolean => this.holder === holder
    const disk: OpenDisk = {
      isLasting: volume.isLasting,
      takeStored: () => new Map(volume.stored),
      async write(changes) {
        if (!volume.isLasting) return
        // A crash may come before or after the write has reached the disk.
        const hasLanded = isHeld() && runtime.random() < 0.5
        if (hasLanded) volume.apply(changes)
        await new Promise<void>(resolve => runtime.after(DEFAULT_SYNC_MS, resolve))
        if (!hasLanded && isHeld()) volume.apply(changes)
      },
      close: async () => {}
    }
    return {
      secrets: this.secrets,
      slot: 0,
      isLasting: volume.isLasting,
      folder: this.name,
      ...keepingOnly(this.kept),
      moveToFreeSlot: async () => {},
      keep: async changes => {
        if (isHeld()) this.kept = { ...NOTHING_KEPT, ...withChanges(this.kept, changes) }
      },
      wasExposed: () => false,
      openDisk: async () => disk,
      close: async () => {
        if (isHeld()) this.holder = undefined
      }
    }
  }
}
