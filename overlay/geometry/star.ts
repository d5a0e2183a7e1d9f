// One site's Voronoi neighbours, by gift wrapping: no allocation, and no work on the rest of the diagram.

/**
 * Writes to `out` the indices of the sites whose cells touch that of (x, z), and returns how many. `sites` holds
 * `count` pairs; a pair of NaN, or one equal to (x, z), is passed over.
 */
export function star(x: number, z: number, sites: Float64Array, count: number, out: Int32Array): number {
  const first = nearest(x, z, sites, count)
  if (first < 0) return 0
  out[0] = first
  let found = 1
  // The second turn is needed only on the hull, where the first runs out before it closes the ring.
  for (let turn = 1; turn >= -1; turn -= 2) {
    for (let from = first; found < out.length;) {
      from = nextAround(x, z, sites, count, from, turn)
      if (from < 0) break
      // Rounding among cocircular sites can close the ring at another site than the first.
      for (let i = 0; i < found; i++) if (out[i] === from) return found
      out[found++] = from
    }
  }
  return found
}

function nearest(x: number, z: number, sites: Float64Array, count: number): number {
  let best = -1
  let bestSquare = Infinity
  for (let i = 0; i < count; i++) {
    const square = (sites[2 * i] - x) ** 2 + (sites[2 * i + 1] - z) ** 2
    if (square < bestSquare && square > 0) {
      best = i
      bestSquare = square
    }
  }
  return best
}

/** The third corner of the Delaunay triangle on one side of the edge to `from`: the one with the tightest circle. */
function nextAround(x: number, z: number, sites: Float64Array, count: number, from: number, turn: number): number {
  const ax = sites[2 * from] - x
  const az = sites[2 * from + 1] - z
  let best = -1
  let bestBulge = Infinity
  for (let i = 0; i < count; i++) {
    const px = sites[2 * i] - x
    const pz = sites[2 * i + 1] - z
    const side = turn * (ax * pz - az * px)
    if (side > 0) {
      const bulge = (px * (px - ax) + pz * (pz - az)) / side
      if (bulge < bestBulge) {
        best = i
        bestBulge = bulge
      }
    } else if (side === 0 && best < 0 && ax * px + az * pz < 0) {
      best = straightAhead(x, z, sites, count, ax, az)
    }
  }
  return best
}

/** The nearest site exactly opposite (ax, az): all that follows when every site is on one line. */
function straightAhead(x: number, z: number, sites: Float64Array, count: number, ax: number, az: number): number {
  let best = -1
  let bestAlong = -Infinity
  for (let i = 0; i < count; i++) {
    const px = sites[2 * i] - x
    const pz = sites[2 * i + 1] - z
    const along = ax * px + az * pz
    if (ax * pz === az * px && along < 0 && along > bestAlong) {
      best = i
      bestAlong = along
    }
  }
  return best
}
