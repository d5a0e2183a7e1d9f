// Draws the models of objects and avatars, nearest first and within a budget.
import { Group, Matrix4, Quaternion, Vector3 } from 'three'
import type { Peer, Vector3 as Position } from '../../src/browser.js'
import { nearestFirst, type Piece } from './survey.js'
import type { Copy } from './instanced-model.js'
import { ModelCache } from './model-cache.js'
import type { Style } from './style.js'

/** Of all models in a frame. Those that are farther off keep their placeholders. */
const BUDGET = { drawCalls: 64, triangles: 2_000_000, animated: 16 }
/** The box that an avatar's model fits in. */
const WORN_SIZE = [1.9, 1.9, 2.2] as const

type Placement = Copy & { asset: string; position: Readonly<Position>; distance: number }

const [matrix, place, turn, scale] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3()]
/** A model faces +z, and a rider -z. */
const ABOUT_FACE = new Matrix4().makeRotationY(Math.PI)

export class Models extends Group {
  readonly #cache: ModelCache
  #left = { ...BUDGET }
  #clock = 0

  constructor(
    peer: Pick<Peer, 'readAsset'>,
    private readonly style: Style
  ) {
    super()
    this.#cache = new ModelCache(peer, this, style)
  }

  /** Clips play by `clock`, so that all who give the same one show the same pose. By default it adds up `seconds`. */
  restart(seconds: number, clock = this.#clock + seconds): void {
    this.#clock = clock
    this.#left = { ...BUDGET }
    this.#cache.restart(seconds, clock)
  }

  free(): void {
    this.#cache.clear()
  }

  /** Draws a model as an avatar, whose feet `rider` places. False if it cannot be drawn yet. */
  putWorn(placement: Omit<Placement, 'size'>, rider: Matrix4): boolean {
    matrix.multiplyMatrices(rider, ABOUT_FACE)
    return this.#put({ ...placement, size: WORN_SIZE }, true)
  }

  /** Returns the pieces that it has drawn. */
  show(pieces: Piece[], origin: Readonly<Position>): Set<Piece> {
    const drawn = new Set<Piece>()
    for (const piece of pieces.sort(nearestFirst)) {
      const { object, appearance, position, rotation, size, distance } = piece
      const { model: asset, clip, phase, isTinted, colour } = appearance
      const tint = isTinted ? colour : undefined
      place.set(position[0] - origin[0], position[1], position[2] - origin[2])
      matrix.compose(place, turn.fromArray(rotation), scale.setScalar(this.style.presence(distance)))
      if (this.#put({ key: object.id, asset, clip, phase, tint, position, distance, size }, false)) drawn.add(piece)
    }
    return drawn
  }

  #put(placement: Placement, standsOnOrigin: boolean): boolean {
    const [model, left] = [this.#cache.get(placement.asset, placement.position, placement.distance), this.#left]
    if (!model) return false
    const isAnimated = model.clips.length > 0 && left.animated > 0 && model.drawCallsOfNext(true) <= left.drawCalls
    const drawCalls = model.drawCallsOfNext(isAnimated)
    if (drawCalls > left.drawCalls || model.triangles > left.triangles) return false
    left.drawCalls -= drawCalls
    left.triangles -= model.triangles
    left.animated -= Number(isAnimated)
    model.put(placement, matrix, { isAnimated, standsOnOrigin })
    return true
  }
}
