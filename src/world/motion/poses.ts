// Where an object is. An edit of its place ends its motion, but a hand that is still there overrides the edit. So until
// the hand has answered, viewers go on showing the hand's keyframes, and whoever acts on the object goes by the edit.
import { frameOf, type Frame } from '../../crdt/frames.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

export class Poses {
  constructor(private readonly parts: Needs<'gravity' | 'drives' | 'tracks'>) {}

  /** What moves is shown a little late. */
  shown(object: LiveObject, at: number): Pose {
    const { drives, gravity, tracks } = this.parts
    return drives.get(object)?.poseAt(at) ?? tracks.get(object)?.shownPose(at, gravity) ?? object.anchor
  }

  /** By the latest word of its source. */
  latest(object: LiveObject): Pose {
    const { drives, now, gravity, tracks } = this.parts
    return drives.get(object)?.poseAt(now) ?? tracks.get(object)?.latestPose(now, gravity) ?? object.anchor
  }

  /** For whoever takes the object over: a hand that never heard of the last edit must not undo it. */
  settled(object: LiveObject): Pose {
    return this.parts.tracks.get(object)?.isBehindEdit(object) ? object.anchor : this.latest(object)
  }

  /** For the next edit. A hand always lags a stream of edits, so any answer since the last shows that it is there. */
  forEdit(object: LiveObject): Pose {
    const track = this.parts.tracks.get(object)
    return track && track.basisAtEdit === track.basis ? object.anchor : this.latest(object)
  }

  shownFrame(object: LiveObject, at: number): Frame {
    return frameOf(object, one => this.shown(one, at))
  }

  latestFrame(object: LiveObject): Frame {
    return frameOf(object, one => this.latest(one))
  }

  isMoving(object: LiveObject): boolean {
    const { drives, tracks } = this.parts
    return drives.has(object) || tracks.has(object)
  }
}
