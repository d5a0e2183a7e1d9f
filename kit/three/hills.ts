// A grid of the land's facets, which pages along with the avatar.
import { BufferAttribute, BufferGeometry } from 'three'
import type { GroundSquare } from '../../src/browser.js'

/** The library's hills are flat within each half of a square of this side, split from +x to +z. */
export const FACET = 4
/** Hills and changed land are paged in up to here, however far one sees. */
export const MAX_PAGED_METRES = 256
/** The corners on the grid's ragged edge are all within this of its reach. */
const RIM_FACETS = 2

/** It is as round as facets allow. Columns and rows count facets from the world's origin. */
export class Grid extends BufferGeometry {
  readonly #reach: number
  readonly #side: number
  /** Each facet's first corner. */
  readonly #facets: number[] = []
  /** Facets from the middle, beyond which no hole is cut, since a facet there may be stretched. */
  readonly #cutsWithin: number
  #paged = { column: NaN, row: NaN, heights: new Float32Array(0) }

  /** With `rim`, its edge is stretched to a circle of so many metres, which suits only level land. */
  constructor(radius: number, rim?: number) {
    super()
    const reach = (this.#reach = rim ? Math.floor(radius / FACET) + RIM_FACETS : Math.ceil(radius / FACET))
    const side = (this.#side = 2 * reach + 1)
    const corners = new Float32Array(3 * side * side)
    for (let at = 0; at < side * side; at++) {
      const [i, j] = [(at % side) - reach, Math.floor(at / side) - reach]
      const out = Math.hypot(i, j)
      const step = rim && out > reach - RIM_FACETS ? rim / out : FACET
      corners.set([i * step, 0, j * step], 3 * at)
      if (i < reach && j < reach && out <= reach) this.#facets.push(at)
    }
    this.#cutsWithin = rim ? reach - RIM_FACETS - Math.SQRT2 : Infinity
    this.setAttribute('position', new BufferAttribute(corners, 3))
    this.setIndex(new BufferAttribute(new Uint16Array(6 * this.#facets.length), 1))
    this.cut(0, 0, [])
  }

  /** Takes the heights around a corner. Only those that are new to it, or in a `stale` square, are looked up. */
  page(column: number, row: number, stale: GroundSquare[], heightAt: (x: number, z: number) => number): void {
    const [side, reach, paged] = [this.#side, this.#reach, this.#paged]
    const [across, down] = [column - paged.column, row - paged.row]
    const [corners, isStale] = [this.getAttribute('position'), this.#mask(column, row, stale)]
    const heights = new Float32Array(side * side)
    for (let at = 0; at < heights.length; at++) {
      const [i, j] = [at % side, Math.floor(at / side)]
      const isKnown = i + across >= 0 && i + across < side && j + down >= 0 && j + down < side && !isStale[at]
      heights[at] = isKnown
        ? paged.heights[at + across + down * side]
        : heightAt((column + i - reach) * FACET, (row + j - reach) * FACET)
      corners.setY(at, heights[at])
    }
    corners.needsUpdate = true
    this.boundingSphere = null
    this.#paged = { column, row, heights }
  }

  /** Leaves the facets in `holes` undrawn. They are still listed, last, so that normals come out right beside them. */
  cut(column: number, row: number, holes: GroundSquare[]): void {
    const [side, reach, index, isHole] = [this.#side, this.#reach, this.index!, this.#mask(column, row, holes)]
    let [drawn, hidden] = [0, index.count]
    for (const at of this.#facets) {
      const isCut = isHole[at] && Math.hypot((at % side) - reach, Math.floor(at / side) - reach) <= this.#cutsWithin
      index.array.set([at, at + side, at + 1, at + 1, at + side, at + side + 1], isCut ? hidden - 6 : drawn)
      if (isCut) hidden -= 6
      else drawn += 6
    }
    index.needsUpdate = true
    this.setDrawRange(0, drawn)
  }

  /** Marks the first corner of each facet in the squares. */
  #mask(column: number, row: number, squares: GroundSquare[]): Uint8Array {
    const side = this.#side
    const mask = new Uint8Array(side * side)
    const stepTo = (metres: number, middle: number): number =>
      Math.max(0, Math.min(side, metres / FACET - middle + this.#reach))
    for (const { x, z, size } of squares)
      for (let j = stepTo(z, row); j < stepTo(z + size, row); j++)
        mask.fill(1, j * side + stepTo(x, column), j * side + stepTo(x + size, column))
    return mask
  }
}
