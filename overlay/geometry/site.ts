// A site stands in a grid square, at an offset that follows from its peer's tag. So it takes few bytes, everyone
// computes the very same point, and peers on one spot or one line still have sites in general position.

const HALF_TAG = 0x1000000

export function siteX(gridX: number, tag: number, gridMetres: number): number {
  return (gridX + (tag % HALF_TAG) / HALF_TAG) * gridMetres
}

export function siteZ(gridZ: number, tag: number, gridMetres: number): number {
  return (gridZ + Math.floor(tag / HALF_TAG) / HALF_TAG) * gridMetres
}

export interface Sited {
  readonly siteX: number
  readonly siteZ: number
}

export function siteOf(tag: number, gridX: number, gridZ: number, gridMetres: number): Sited {
  return { siteX: siteX(gridX, tag, gridMetres), siteZ: siteZ(gridZ, tag, gridMetres) }
}

export function squareApart(a: Sited, b: Sited): number {
  return (a.siteX - b.siteX) ** 2 + (a.siteZ - b.siteZ) ** 2
}

/** Of `ring`, the one at the least angle from the ray `from`→`toward`, on the side that `turn` (1 or -1) names. */
export function flank<T extends Sited>(from: Sited, toward: Sited, ring: readonly T[], turn: number): T | undefined {
  const rayX = toward.siteX - from.siteX
  const rayZ = toward.siteZ - from.siteZ
  let best: T | undefined
  let bestCotangent = -Infinity
  for (const other of ring) {
    const x = other.siteX - from.siteX
    const z = other.siteZ - from.siteZ
    const side = turn * (rayX * z - rayZ * x)
    if (side <= 0) continue
    const cotangent = (rayX * x + rayZ * z) / side
    if (cotangent > bestCotangent) {
      best = other
      bestCotangent = cotangent
    }
  }
  return best
}
