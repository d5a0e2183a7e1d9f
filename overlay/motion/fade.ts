// Lets a correction to a remote avatar fade in, so that on screen it never jumps.
import type { AvatarState, Vector3 } from '../types.js'
import type { Pose } from './pose.js'
import { spun, turnBetween } from './rotation.js'

export class Fade {
  private startedAt = 0
  private offset: Vector3 = [0, 0, 0]
  private turn: Vector3 = [0, 0, 0]

  constructor(private readonly durationMs: number) {}

  /** Call as `next` replaces `previous`: what is shown at this moment stays as it is. */
  correct(now: number, previous: Pose, next: Pose): void {
    const shown = this.apply(now, previous.stateAt(now))
    const { position, orientation } = next.stateAt(now)
    this.offset = [shown.position[0] - position[0], shown.position[1] - position[1], shown.position[2] - position[2]]
    this.turn = shown.orientation && orientation ? turnBetween(orientation, shown.orientation) : [0, 0, 0]
    this.startedAt = now
  }

  /** Shifts `state` by what is left of the correction, and returns it. */
  apply(now: number, state: AvatarState): AvatarState {
    const left = 1 - (now - this.startedAt) / this.durationMs
    if (left <= 0) return state
    for (let axis = 0; axis < 3; axis++) state.position[axis] += this.offset[axis] * left
    state.orientation &&= spun(state.orientation, this.turn, left)
    return state
  }
}
