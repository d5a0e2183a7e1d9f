// An object is archived under the region in which it was made, and again under any other in which it comes to rest.
import { compose, restingFrame } from '../../crdt/frames.js'
import type { ObjectState } from '../../crdt/object-state.js'
import { tileIdOf, type TileIndex } from '../../crdt/tiles.js'
import { UPRIGHT, ZERO } from '../../model/maths.js'

/** Along each side. A region is about one radius across, and a bit for each of its tiles fits a small number. */
const REGION_TILES = 4
const KEY = /^o\/(-?\d{1,9},-?\d{1,9})\/([0-9a-f]{24})\/([0-9a-f]{2})\/([0-9a-f]{24})$/
const TOMBSTONE_KEY = /^removed\/(-?\d{1,9},-?\d{1,9})\//

export const TOMBSTONES = 'removed/'

export interface ObjectKey {
  readonly region: string
  /** The object whose place decides the family's. */
  readonly root: string
  /** Below that root. It stands in the key so that parents sort first. */
  readonly depth: number
  readonly id: string
}

export function regionOf({ tileX, tileZ }: TileIndex): string {
  return `${Math.floor(tileX / REGION_TILES)},${Math.floor(tileZ / REGION_TILES)}`
}

export function bitOf({ tileX, tileZ }: TileIndex): number {
  return 1 << (REGION_TILES * (tileX & (REGION_TILES - 1)) + (tileZ & (REGION_TILES - 1)))
}

export function isOnTiles(key: string, tiles: number, tileIndex: TileIndex): boolean {
  return (tiles & bitOf(tileIndex)) !== 0 && key.startsWith(`o/${regionOf(tileIndex)}/`)
}

export function objectKey({ region, root, depth, id }: ObjectKey): string {
  return `o/${region}/${root}/${depth.toString(16).padStart(2, '0')}/${id}`
}

export function rootKey(region: string, root: string): string {
  return objectKey({ region, root, depth: 0, id: root })
}

export function parseKey(key: string): ObjectKey | undefined {
  const match = KEY.exec(key)
  return match ? { region: match[1], root: match[2], depth: Number.parseInt(match[3], 16), id: match[4] } : undefined
}

/** For the range tombstones of what one peer has defined. */
export function tombstoneKey(region: string, { person, incarnation }: { person: string; incarnation: number }): string {
  return `${TOMBSTONES}${region}/${person}/${incarnation.toString(36)}`
}

/** Of such a key. */
export function regionIn(key: string): string | undefined {
  return TOMBSTONE_KEY.exec(key)?.[1]
}

export function rootOf(object: ObjectState): ObjectState {
  return object.leads ? object : rootOf(object.parent!)
}

export function homeTileOf(tileMetres: number, object: ObjectState): TileIndex {
  const { parent, blueprint } = rootOf(object)
  const placement = { position: blueprint.position ?? ZERO, rotation: UPRIGHT }
  return tileIdOf(compose(parent && restingFrame(parent), placement, 1).position, 0, tileMetres)
}

export function homeRegionOf(tileMetres: number, object: ObjectState): string {
  return regionOf(homeTileOf(tileMetres, object))
}

export function restTileOf(tileMetres: number, object: ObjectState): TileIndex {
  return tileIdOf(restingFrame(rootOf(object)).position, 0, tileMetres)
}

export function keyOfObject(
  tileMetres: number,
  object: ObjectState,
  region = homeRegionOf(tileMetres, object)
): string {
  const root = rootOf(object)
  return objectKey({ region, root: root.id, depth: object.depth - root.depth, id: object.id })
}

/** Root first. */
export function ancestorKeysOf(key: string, parentOf: (key: string) => string | undefined): string[] {
  const own = parseKey(key)
  const id = own?.depth ? parentOf(key) : undefined
  if (!id) return []
  const above = objectKey({ ...own!, depth: own!.depth - 1, id })
  return [...ancestorKeysOf(above, parentOf), above]
}
