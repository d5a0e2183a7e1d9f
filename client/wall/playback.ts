// A screen's jitter buffer. It gives the leader's moment at any time, by interpolating between frames.
import { MathUtils, Quaternion } from 'three'
import type { Piece, Survey } from '../../kit/three/survey.js'
import { blank, file, joined, measure } from '../../kit/three/surveyor.js'
import type { Avatar, Quaternion as Rotation, Vector3, WorldObject } from '../../src/browser.js'
import type { Moment } from '../scene/stage.js'
import type { AvatarTraits, Frame, PieceTraits } from './protocol.js'
import { Copy, NO_CHANGES, type Pose, type Row } from './table.js'

/** A longer step between two frames is a teleport, and nothing is shown on the way. */
const MAX_STEP_METRES = 30

/** Each avatar's `name` is its whole label. */
export type Shot = Moment & { camera: Pose }

/** A position, and a rotation if the poses go on. */
function between(from: Pose, to: Pose, share: number): number[] {
  const pose = [...from]
  if (from === to || Math.hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]) > MAX_STEP_METRES) return pose
  for (let axis = 0; axis < 3; axis++) pose[axis] = MathUtils.lerp(from[axis], to[axis], share)
  if (pose.length > 3) Quaternion.slerpFlat(pose, 3, pose, 3, [...to], 3, share)
  return pose
}

function pieceAt(traits: PieceTraits, pose: Pose, from: Pose): Piece {
  const [position, rotation] = [pose.slice(0, 3) as Vector3, pose.slice(3, 7) as Rotation]
  // Drawing reads no more of an object than a frame holds.
  const piece = { ...traits, object: traits.object as WorldObject, riders: [], position, rotation, distance: 0 }
  measure(piece, from as Vector3)
  return piece
}

function avatarAt({ id, outfit, animation, label }: AvatarTraits, pose: Pose, sinceSeconds: number): Avatar {
  const [position, velocity] = [0, 7].map(at => pose.slice(at, at + 3) as Vector3)
  const [orientation, animationSeconds] = [pose.slice(3, 7) as Rotation, pose[10] + sinceSeconds]
  return { id, name: label, outfit, props: {}, position, orientation, velocity, animation, animationSeconds }
}

const newCopies = () => ({
  still: new Copy<PieceTraits>(),
  moving: new Copy<PieceTraits>(),
  avatars: new Copy<AvatarTraits>(),
  lit: new Copy<{ id: string }>()
})

export class Playback {
  readonly #coming: Frame[] = []
  #shown?: Frame
  #copies = newCopies()
  #still?: Survey

  /** The first must be a key frame. */
  push(frame: Frame): void {
    this.#coming.push(frame)
  }

  /** Undefined before the first frame. After the last it holds that, so screens that wait for the same frame agree. */
  at(ms: number): Shot | undefined {
    while (this.#coming.length > 0 && this.#coming[0].ms <= ms) this.#apply(this.#coming.shift()!)
    const [frame, copies] = [this.#shown, this.#copies]
    if (!frame) return undefined
    // Frames were left out before a key frame.
    const next = this.#coming[0]?.isKey === false ? this.#coming[0] : frame
    const sinceMs = next === frame ? 0 : Math.max(0, ms - frame.ms)
    const share = sinceMs && sinceMs / (next.ms - frame.ms)
    const origin = between(frame.origin, next.origin, share) as Vector3

    const still = (this.#still ??= this.#sortStill(frame.sortedAt))
    for (const piece of [...still.signs, ...still.lamps]) measure(piece, origin)
    const found = blank()
    const pieces = copies.moving.map(next.moving, ({ traits, pose }, to) =>
      pieceAt(traits, between(pose, to, share), origin)
    )
    for (const piece of pieces) file(piece, found)
    const avatars = copies.avatars.map(next.avatars, ({ traits, pose }, to) => {
      const avatar = avatarAt(traits, between(pose, to, share), sinceMs / 1000)
      if (traits.isSeated) found.carried.set(avatar.id, { position: avatar.position, isSeated: true })
      return avatar
    })
    return {
      origin,
      camera: between(frame.camera, next.camera, share),
      clock: (frame.ms + sinceMs) / 1000,
      avatars,
      survey: joined(still, found),
      gates: frame.gates,
      lit: copies.lit.map(NO_CHANGES, ({ traits }: Row<{ id: string }>) => traits as WorldObject)
    }
  }

  #apply(frame: Frame): void {
    const { still, moving, avatars, lit, isKey, sortedAt } = frame
    if (isKey) this.#copies = newCopies()
    const hasStrayed = sortedAt.join() !== this.#shown?.sortedAt.join()
    if (isKey || hasStrayed || still.rows.length + still.gone.length > 0) this.#still = undefined
    this.#copies.still.apply(still)
    this.#copies.moving.apply(moving)
    this.#copies.avatars.apply(avatars)
    this.#copies.lit.apply(lit)
    this.#shown = frame
  }

  #sortStill(from: Pose): Survey {
    const found = blank()
    for (const piece of this.#copies.still.map(NO_CHANGES, ({ traits, pose }) => pieceAt(traits, pose, from)))
      file(piece, found)
    return found
  }
}
