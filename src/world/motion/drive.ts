// An object's motion at its source.
import { ZERO } from '../../model/maths.js'
import type { ObjectMotion } from '../../model/objects.js'
import type { Pose } from '../../wire/records.js'
import { keyframeAt, reckon, type Keyframe } from './keyframe.js'
import { HEARTBEAT_MS } from './track.js'

/** The first keyframe may overtake the state that lets receivers take it, so the next one follows soon. */
const FIRST_HEARTBEAT_MS = 500

export class Drive {
  /** What receivers are reckoning from. */
  sent: Keyframe | undefined = undefined
  heartbeatMs = FIRST_HEARTBEAT_MS
  restingKey: Keyframe | undefined = undefined
  private paused: Pose | undefined = undefined

  constructor(
    public key: Keyframe,
    private readonly gravity: number
  ) {}

  poseAt(now: number): Pose {
    return reckon(this.key, now, this.gravity)
  }

  keyframeAt(now: number): Keyframe {
    return keyframeAt(now, this.poseAt(now), this.key.isFalling)
  }

  move(now: number, motion: ObjectMotion): void {
    const current = this.poseAt(now)
    const { position = current.position, rotation = current.rotation, velocity = ZERO, angularVelocity = ZERO } = motion
    this.paused = undefined
    this.key = keyframeAt(now, { position, rotation, velocity, spin: angularVelocity })
  }

  wasSent(key: Keyframe): void {
    if (this.sent && key.at - this.sent.at >= this.heartbeatMs)
      this.heartbeatMs = Math.min(HEARTBEAT_MS, 2 * this.heartbeatMs)
    this.sent = key
  }

  pause(now: number): void {
    const pose = this.poseAt(now)
    this.move(now, {})
    this.paused = pose
  }

  resume(now: number): void {
    if (this.paused) this.key = keyframeAt(now, this.paused)
    this.paused = undefined
  }
}
