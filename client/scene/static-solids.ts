// What does not move is laid out once, with its shadows, and then only slides as a whole.
import { Group } from 'three'
import type { Vector3, WorldObject } from '../../src/browser.js'
import type { Terrain } from '../land/terrain.js'
import type { Piece } from '../objects/survey.js'
import { Shadows } from './shadows.js'
import { Solids } from './solids.js'

export class StaticSolids extends Group {
  readonly #solids: Solids
  readonly #shadows: Shadows
  #laid?: { pieces: readonly Piece[]; origin: Readonly<Vector3>; lit: readonly WorldObject[] }

  constructor(terrain: Terrain) {
    super()
    this.add((this.#solids = new Solids(terrain.sight)), (this.#shadows = new Shadows(terrain)))
  }

  show(pieces: readonly Piece[], origin: Readonly<Vector3>, lit: readonly WorldObject[]): void {
    let laid = this.#laid
    if (laid?.pieces !== pieces || laid.lit.length !== lit.length || laid.lit.some((one, at) => one !== lit[at])) {
      laid = this.#laid = { pieces, origin, lit }
      this.#solids.show(pieces, origin, lit)
      this.#shadows.restart(origin)
      for (const piece of pieces) this.#shadows.putUnder(piece)
    }
    this.position.set(laid.origin[0] - origin[0], 0, laid.origin[2] - origin[2])
  }
}
