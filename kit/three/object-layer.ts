// Draws a survey's shapes, models and texts. They are placed relative to an origin near the avatar, in doubles, before
// the graphics card's single precision sees them.
import { Group } from 'three'
import type { Peer, Vector3, WorldObject } from '../../src/browser.js'
import { Models } from './models.js'
import { disposeOf } from './resources.js'
import { Signs, type Eye } from './signs.js'
import { Solids } from './solids.js'
import type { Style } from './style.js'
import type { Piece, Survey } from './survey.js'

export class ObjectLayer extends Group {
  /** Restart it for each frame. Avatars share its budget. */
  readonly models: Models
  readonly #moving: Solids
  readonly #still: Solids
  readonly #signs: Signs
  #laid?: { pieces: readonly Piece[]; origin: Readonly<Vector3>; lit: readonly WorldObject[] }

  constructor(peer: Pick<Peer, 'readAsset'>, style: Style) {
    super()
    this.#moving = new Solids(style)
    this.#still = new Solids(style)
    this.models = new Models(peer, style)
    this.#signs = new Signs(style.sight)
    this.add(this.#moving, this.#still, this.models, this.#signs)
  }

  /** The objects of `lit` and their children are highlighted. */
  show(survey: Survey, origin: Readonly<Vector3>, eye: Eye, lit: readonly WorldObject[] = []): void {
    this.#showStill(survey.still, origin, lit)
    const modelled = this.models.show(survey.models, origin)
    const plain = survey.moving.filter(piece => !modelled.has(piece))
    this.#moving.show(plain, origin, lit)
    this.#signs.show(survey.signs, origin, eye)
  }

  free(): void {
    this.models.free()
    disposeOf(this)
  }

  /** What does not move is laid out once, and then only slides as a whole. */
  #showStill(pieces: readonly Piece[], origin: Readonly<Vector3>, lit: readonly WorldObject[]): void {
    let laid = this.#laid
    if (laid?.pieces !== pieces || laid.lit.length !== lit.length || laid.lit.some((one, at) => one !== lit[at])) {
      laid = this.#laid = { pieces, origin, lit }
      this.#still.show(pieces, origin, lit)
    }
    this.#still.position.set(laid.origin[0] - origin[0], 0, laid.origin[2] - origin[2])
  }
}
