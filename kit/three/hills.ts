// A grid of the land's heights, which pages along with the avatar.
import { BufferAttribute, BufferGeometry } from 'three'

/** The library's hills are flat within each half of a square of this side, split from +x to +z. */
export const FACET = 4
/** Hills are paged in up to here, however far one sees. */
export const MAX_PAGED_METRES = 256

/** `reach` facets to each side of its origin. */
export function gridOf(reach: number): BufferGeometry {
  const side = 2 * reach + 1
  const corners = new Float32Array(3 * side * side)
  const triangles: number[] = []
  for (let at = 0; at < side * side; at++) {
    const [i, j] = [(at % side) - reach, Math.floor(at / side) - reach]
    corners.set([i * FACET, 0, j * FACET], 3 * at)
    if (i < reach && j < reach && Math.hypot(i, j) <= reach)
      triangles.push(at, at + side, at + 1, at + 1, at + side, at + side + 1)
  }
  return new BufferGeometry().setAttribute('position', new BufferAttribute(corners, 3)).setIndex(triangles)
}

/** Returns a function that gives the grid the heights around a corner. Only those that are new to it are looked up. */
export function pageHills(
  grid: BufferGeometry,
  reach: number,
  heightAt: (x: number, z: number) => number
): (column: number, row: number) => void {
  const side = 2 * reach + 1
  const corners = grid.getAttribute('position')
  let paged = { column: NaN, row: NaN, heights: new Float32Array(0) }
  return (column, row) => {
    const [across, down] = [column - paged.column, row - paged.row]
    if (across === 0 && down === 0) return
    const heights = new Float32Array(side * side)
    for (let at = 0; at < heights.length; at++) {
      const [i, j] = [at % side, Math.floor(at / side)]
      const isKnown = i + across >= 0 && i + across < side && j + down >= 0 && j + down < side
      heights[at] = isKnown
        ? paged.heights[at + across + down * side]
        : heightAt((column + i - reach) * FACET, (row + j - reach) * FACET)
      corners.setY(at, heights[at])
    }
    corners.needsUpdate = true
    grid.boundingSphere = null
    paged = { column, row, heights }
  }
}
