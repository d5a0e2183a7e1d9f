// A site stands in a grid square, at an offset that follows from its peer's incarnation id. So it takes few bytes, everyone
// computes the very same point, and peers on one spot or one line still have sites in general position.

const HALF_INCARNATION = 0x1000000

export function siteX(gridX: number, incarnation: number, gridMetres: number): number {
  return (gridX + (incarnation % HALF_INCARNATION) / HALF_INCARNATION) * gridMetres
}

export function siteZ(gridZ: number, incarnation: number, gridMetres: number): number {
  return (gridZ + Math.floor(incarnation / HALF_INCARNATION) / HALF_INCARNATION) * gridMetres
}

export interface Sited {
  readonly siteX: number
  readonly siteZ: number
}

export function siteOf(incarnation: number, gridX: number, gridZ: number, gridMetres: number): Sited {
  return { siteX: siteX(gridX, incarnation, gridMetres), siteZ: siteZ(gridZ, incarnation, gridMetres) }
}

export function squareApart(a: Sited, b: Sited): number {
  return (a.siteX - b.siteX) ** 2 + (a.siteZ - b.siteZ) ** 2
}

/** Of `enclosing`, the one at the least angle from the ray `from`→`toward`, on the side that `turn` (1 or -1) names. */
export function flank<T extends Sited>(
  from: Sited,
  toward: Sited,
  enclosing: readonly T[],
  turn: number
): T | undefined {
  const rayX = toward.siteX - from.siteX
  const rayZ = toward.siteZ - from.siteZ
  let best: T | undefined
  let bestCotangent = -Infinity
  for (const other of enclosing) {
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
