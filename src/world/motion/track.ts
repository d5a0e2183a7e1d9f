// An object's motion at a receiver. It is shown a little late, so that the next keyframe has mostly arrived.
import { blend, clamped, lerp } from '../../model/maths.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import { isStill, reckon, type Keyframe } from './keyframe.js'
import { basisOf } from './packet.js'

/** Each source sends at most this often. */
export const STREAM_MS = 100
export const HEARTBEAT_MS = 2000
/** A tick and a hop or two; and for a heavy stream, which is passed from viewer to viewer, three or four. */
export const LIGHT_LAG_MS = 160
export const HEAVY_LAG_MS = 290
/** A change of lag shows as a change of speed, so it comes in small steps. */
const LAG_STEP_MS = 15
/** An object whose source has fallen silent stops. */
const MAX_RECKON_MS = HEARTBEAT_MS + 700
const MAX_KEYS = 8
const BLEND_MS = 250

export class Track {
  /** Oldest first. */
  private readonly keys: Keyframe[]
  /** The low byte of the sequence of the state that was in force at the last keyframe's source. */
  sequence = 0
  /** The basis of the last keyframe. */
  basis = 0
  /** The basis when the last edit of the object's place came. */
  basisAtEdit: number | undefined = undefined
  /** Of the state in force when its last keyframe came. Sequences of two epochs say nothing of each other. */
  epoch: number | undefined = undefined

  /** `before` is shown until the first keyframe has its turn. */
  constructor(
    private readonly before: Pose | undefined,
    first: Keyframe,
    public lagMs: number
  ) {
    this.keys = [first]
  }

  get last(): Keyframe {
    return this.keys[this.keys.length - 1]
  }

  add(key: Keyframe, lagMs = this.lagMs): void {
    this.keys.splice(this.keys.findLastIndex(({ at }) => at <= key.at) + 1, 0, key)
    if (this.keys.length > MAX_KEYS) this.keys.shift()
    this.lagMs += clamped(lagMs - this.lagMs, LAG_STEP_MS)
  }

  /** Whether its keyframes follow other edits of the object's place than those known here. */
  isBehindEdit(object: LiveObject): boolean {
    return this.basis !== basisOf(object)
  }

  isSilent(now: number): boolean {
    return now - this.last.at > MAX_RECKON_MS + this.lagMs
  }

  latestPose(now: number, gravity: number): Pose {
    const { last } = this
    // After a crash, the last word is a better start than a long guess from it.
    return now - last.at > MAX_RECKON_MS ? last : reckon(last, now, gravity)
  }

  shownPose(now: number, gravity: number): Pose {
    const { keys } = this
    const at = now - this.lagMs
    const index = keys.findLastIndex(key => key.at <= at)
    if (index < 0) return this.before ?? keys[0]
    const [key, next] = [keys[index], keys.at(index + 1)]
    const pose = reckon(key, Math.min(at, key.at + MAX_RECKON_MS), gravity)
    if (!next) return pose
    // Blend toward the next keyframe, reckoned back to this moment, so that the object arrives there smoothly.
    const share = 1 - (next.at - at) / Math.min(next.at - key.at, isStill(key) ? STREAM_MS : BLEND_MS)
    if (share <= 0) return pose
    const ahead = reckon(next, at, gravity)
    const weight = share * share * (3 - 2 * share)
    const position = lerp(pose.position, ahead.position, weight)
    const rotation = blend(pose.rotation, ahead.rotation, weight)
    return { position, rotation, velocity: pose.velocity, spin: pose.spin }
  }
}
