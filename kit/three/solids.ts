// Objects' shapes, instanced: at most fifteen draw calls for each list.
import { Group } from 'three'
import type { Vector3, WorldObject } from '../../src/browser.js'
import type { Batch, Pass, Style } from './style.js'
import { nearestFirst, type Piece, type Shape } from './survey.js'

/** From this many of its own radii away, a round shape is a few pixels wide and gets few facets. */
const COARSE_RADII = 45

/** Its origin is the ground under the last `origin` shown. It has one batch for each shape in each pass. */
export class Solids extends Group {
  declare children: Batch[]
  readonly #batches: Record<Pass, Partial<Record<Shape, Batch>>> = { near: {}, far: {}, glass: {} }

  constructor(private readonly style: Pick<Style, 'batchOf'>) {
    super()
  }

  /** The objects of `lit` and their children are drawn lighter. */
  show(pieces: readonly Piece[], origin: Readonly<Vector3>, lit: readonly WorldObject[]): void {
    const litIds = lit.map(({ id }) => id)
    const put = (pass: Pass, piece: Piece): void => {
      const batch = (this.#batches[pass][piece.shape] ??= this.#addBatch(pass, piece.shape))
      batch.put(piece, origin, litIds.includes(piece.object.id) || litIds.includes(piece.parent ?? ''))
    }
    for (const batch of this.children) batch.restart()
    const glass: Piece[] = []
    for (const piece of pieces) {
      if (piece.appearance.opacity < 1 || piece.appearance.model !== '') glass.push(piece)
      else put(piece.distance > COARSE_RADII * piece.radius ? 'far' : 'near', piece)
    }
    for (const piece of glass.sort(nearestFirst).reverse()) put('glass', piece)
    for (const batch of this.children) batch.upload()
  }

  #addBatch(pass: Pass, shape: Shape): Batch {
    return this.add(this.style.batchOf(shape, pass)).children.at(-1)!
  }
}
