// One start of a peer, as far as the script decides it. That much is known on every thread.
import type { PeerRecord, Vector3 } from '../../overlay/index.js'
import type { Wheel } from '../kernel/wheel.js'
import type { Party } from '../models/network/host.js'

export abstract class Member implements Party {
  abstract readonly peerRecord: PeerRecord
  isAlive = true
  isFrozen = false
  /** Since when it has been running: its start, or the end of its last freeze. */
  awakeSinceMs: number
  /** When it last crashed, left or froze. */
  stoppedAtMs = 0
  /** The truth: the avatar's position at `movedAtMs`, then its velocity. */
  private readonly course = [0, 0, 0, 0, 0, 0]
  movedAtMs = 0

  constructor(
    protected readonly wheel: Wheel,
    readonly index: number,
    /** The script's own name for it, which a restart keeps. */
    readonly id: string,
    readonly isBrowser: boolean,
    position: Readonly<Vector3>
  ) {
    this.awakeSinceMs = wheel.now
    this.setCourse(position, [0, 0, 0])
  }

  /** Where the avatar truly is; with objects, where it would be if none had stopped or carried it. */
  get position(): Vector3 {
    const seconds = (this.wheel.now - this.movedAtMs) / 1000
    const [x, y, z, vx, vy, vz] = this.course
    return [x + vx * seconds, y + vy * seconds, z + vz * seconds]
  }

  get velocity(): Vector3 {
    return [this.course[3], this.course[4], this.course[5]]
  }

  setCourse(position: Readonly<Vector3>, velocity: Readonly<Vector3>): void {
    for (let axis = 0; axis < 3; axis++) {
      this.course[axis] = position[axis]
      this.course[3 + axis] = velocity[axis]
    }
    this.movedAtMs = this.wheel.now
  }

  thaw(): void {
    this.isFrozen = false
    this.awakeSinceMs = this.wheel.now
  }

  stop(): void {
    if (!this.isFrozen) this.stoppedAtMs = this.wheel.now
    this.isAlive = this.isFrozen = false
  }
}

/** Stands in for a peer that runs on another thread. */
export class Remote extends Member {
  private issued: PeerRecord | undefined = undefined

  constructor(
    private readonly issue: (member: Member) => PeerRecord,
    ...member: ConstructorParameters<typeof Member>
  ) {
    super(...member)
  }

  get peerRecord(): PeerRecord {
    return (this.issued ??= this.issue(this))
  }
}
