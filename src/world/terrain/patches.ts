// The changed land that this peer holds: layers by patch, and the ground that they add up to.
import { facetAt } from '../../model/land.js'
import { ensure } from '../../model/lists.js'
import { metresTo } from '../../model/maths.js'
import type { LiveObject } from '../objects/live-object.js'
import { CENTIMETRES, merged, nextRankIn, type Grids } from './grids.js'
import type { Needs } from './needs.js'
import { Patch, riseIn } from './patch.js'
import type { Standing } from './standing.js'

/** Points along a patch's side. Its largest grid then fits an edit. */
const MAX_SIDE = 16

export class Patches {
  /** No more than a tile, so that a patch is here before it comes into view. */
  readonly side: number
  private readonly byKey = new Map<number, Patch>()
  private readonly outdated = new Set<Patch>()

  constructor(
    private readonly parts: Needs<'store' | 'interest' | 'neighbours'>,
    private readonly standing: Standing,
    private readonly changed: (patch: Patch, before: Grids) => void
  ) {
    this.side = Math.max(1, Math.min(MAX_SIDE, Math.floor(parts.tileMetres)))
  }

  get all(): Patch[] {
    return [...this.byKey.values()]
  }

  /** The one with this point, if it is held. */
  find(x: number, z: number): Patch | undefined {
    return this.byKey.get(this.keyOf(x, z))
  }

  /** A sweep drops it again if no layer comes. */
  at(x: number, z: number): Patch {
    const { side } = this
    return ensure(this.byKey, this.keyOf(x, z), () => new Patch(this.first(x), this.first(z), side))
  }

  /** Those that have a point in the square which reaches this far from a place. */
  around(x: number, z: number, reach: number): Patch[] {
    const patches: Patch[] = []
    for (let column = this.first(x - reach); column <= x + reach; column += this.side)
      for (let row = this.first(z - reach); row <= z + reach; row += this.side) patches.push(this.at(column, row))
    return patches
  }

  /** Metres above the scene's own ground. */
  riseAt(x: number, z: number): number {
    const atPoint = (x: number, z: number): number => {
      const patch = this.find(x, z)
      return patch ? riseIn(patch.grids, patch.indexOf(x, z)) : 0
    }
    return facetAt(atPoint, x, z) / CENTIMETRES
  }

  /** For a layer that has come or changed. */
  notice(layer: LiveObject): Patch {
    const [x, , z] = layer.blueprint.position!
    const patch = this.at(x, z)
    patch.layers.set(layer.id, layer)
    this.outdated.add(patch)
    return patch
  }

  outdate(patch: Patch): void {
    this.outdated.add(patch)
  }

  /** Merges anew what is outdated. */
  settle(): void {
    for (const patch of this.outdated) {
      this.outdated.delete(patch)
      const before = patch.grids
      const [layers, topRank] = [this.standing.layersOn(patch), this.standing.topRank]
      patch.grids = merged(layers, this.side, topRank)
      patch.nextRank = nextRankIn(layers, topRank)
      this.changed(patch, before)
    }
  }

  /** Forgets the layers that the store has dropped. From indoors it drops those outside, which must still bear the room. */
  sweep(): void {
    const { store, interest, neighbours } = this.parts
    const { self } = neighbours
    const { topRank } = this.standing
    for (const [key, patch] of this.byKey) {
      if (patch.nextRank <= topRank) this.outdated.add(patch)
      if (self.zone === 0 || metresTo(self, patch) > interest.followMetres) {
        for (const id of patch.layers.keys()) {
          if (store.objects.has(id)) continue
          patch.layers.delete(id)
          this.outdated.add(patch)
        }
      }
      if (patch.layers.size === 0) this.byKey.delete(key)
    }
    this.settle()
  }

  private first(metres: number): number {
    return Math.floor(metres / this.side) * this.side + 0
  }

  /** Exact for all that lies within the world's bounds. */
  private keyOf(x: number, z: number): number {
    return this.first(x) * 2 ** 25 + this.first(z)
  }
}
