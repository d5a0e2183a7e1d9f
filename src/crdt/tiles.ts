// The grid by which objects are filed.
import { clamped } from '../model/maths.js'
import type { Vector3 } from '../model/objects.js'
import type { TileId } from '../wire/records.js'

export interface TileIndex {
  readonly tileX: number
  readonly tileZ: number
}

export function tileIdOf([x, , z]: Readonly<Vector3>, zone: number, tileMetres: number): TileId {
  const indexOf = (metres: number): number => Math.floor(clamped(metres) / tileMetres) + 0
  return { zone, tileX: indexOf(x), tileZ: indexOf(z) }
}

export function centreOf({ tileX, tileZ }: TileIndex, tileMetres: number): { x: number; z: number } {
  return { x: (tileX + 0.5) * tileMetres, z: (tileZ + 0.5) * tileMetres }
}
