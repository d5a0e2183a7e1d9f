// Turns the leader's moments into frames.
import type { Object3D } from 'three'
import { seatOf, type Piece } from '../../kit/three/survey.js'
import type { Avatar } from '../../src/browser.js'
import { facingOf } from '../scene/riders.js'
import type { Moment } from '../scene/stage.js'
import type { AvatarTraits, Frame, PieceTraits } from './protocol.js'
import { NO_CHANGES, rounded, Table, type Pose, type Row } from './table.js'

/** Longer than any gesture. The count stops there, so that an avatar at rest costs nothing. */
const MAX_ANIMATION_SECONDS = 5

/** A piece is replaced when it changes in more than its pose. */
const knownTraits = new WeakMap<Piece, PieceTraits>()

function rowOf(piece: Piece): Row<PieceTraits> {
  let traits = knownTraits.get(piece)
  if (!traits) {
    const { object, riders: _riders, position: _position, rotation: _rotation, distance: _distance, ...rest } = piece
    const { id, shape, container } = object
    knownTraits.set(piece, (traits = { ...rest, id, object: { id, shape, container } }))
  }
  return { traits, pose: [...piece.position, ...piece.rotation] }
}

export class Recorder {
  readonly #still = new Table<PieceTraits>()
  readonly #moving = new Table<PieceTraits>()
  readonly #avatars = new Table<AvatarTraits>()
  readonly #lit = new Table<{ id: string }>()
  #sorted?: { pieces: readonly Piece[]; at: Pose }
  /** One with no orientation faces the way it last went, which a screen that has just come could not know. */
  #headings = new Map<string, number>()

  constructor(private readonly labelOf: (avatar: Avatar) => string) {}

  /** Returns the changes since the last call, and a function that makes the same a key frame until the next. */
  record(moment: Moment, { position, quaternion }: Pick<Object3D, 'position' | 'quaternion'>): [Frame, () => Frame] {
    const { survey, gates } = moment
    const origin = rounded(moment.origin)
    const isSorted = this.#sorted?.pieces === survey.still
    if (!isSorted) this.#sorted = { pieces: survey.still, at: origin }
    const unseen = [...survey.signs, ...survey.lamps, ...survey.rooms].filter(
      ({ appearance }) => appearance.opacity === 0
    )
    const frame: Frame = {
      ms: 1000 * moment.clock,
      isKey: false,
      origin,
      camera: rounded([...position.toArray(), ...quaternion.toArray()]),
      gates,
      sortedAt: this.#sorted!.at,
      still: isSorted ? NO_CHANGES : this.#still.update(survey.still.map(rowOf)),
      moving: this.#moving.update([...survey.moving, ...new Set(unseen)].map(rowOf)),
      avatars: this.#avatars.update(this.#rowsOfAvatars(moment)),
      lit: this.#lit.update(moment.lit.map(({ id }) => ({ traits: { id }, pose: [] })))
    }
    const keyFrame = (): Frame => ({
      ...frame,
      isKey: true,
      still: this.#still.whole(),
      moving: this.#moving.whole(),
      avatars: this.#avatars.whole(),
      lit: this.#lit.whole()
    })
    return [frame, keyFrame]
  }

  #rowsOfAvatars({ avatars, survey }: Moment): Array<Row<AvatarTraits>> {
    const before = this.#headings
    this.#headings = new Map()
    return avatars.map(avatar => {
      const { id, outfit, animation, velocity } = avatar
      const { position, isSeated } = seatOf(avatar, survey) ?? { position: avatar.position, isSeated: false }
      const heading = facingOf(avatar, before.get(id) ?? 0)
      this.#headings.set(id, heading)
      const seconds = Math.min(avatar.animationSeconds, MAX_ANIMATION_SECONDS)
      return {
        traits: { id, outfit, animation, isSeated, label: this.labelOf(avatar) },
        pose: [...position, 0, Math.sin(heading / 2), 0, Math.cos(heading / 2), ...velocity, seconds]
      }
    })
  }
}
