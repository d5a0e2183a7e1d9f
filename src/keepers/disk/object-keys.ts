// An object is archived under the region in which it was made, and again under any other in which it comes to rest.
import { UPRIGHT, ZERO } from '../../model/maths.js'
import type { Entry } from '../../world/objects/live-object.js'
import { compose, restingFrame } from '../../crdt/frames.js'
import type { Store } from '../../world/objects/store.js'

/** Along each side. A region is about one radius across, and a bit for each of its tiles fits a small number. */
const REGION_TILES = 4
const KEY = /^o\/(-?\d{1,9},-?\d{1,9})\/([0-9a-f]{24})\/([0-9a-f]{2})\/([0-9a-f]{24})$/
const TOMBSTONE_KEY = /^removed\/(-?\d{1,9},-?\d{1,9})\//

export const TOMBSTONES = 'removed/'

export interface Tile {
  readonly tileX: number
  readonly tileZ: number
}

export interface ObjectKey {
  readonly region: string
  /** The object whose place decides the family's. */
  readonly root: string
  /** Below that root. It stands in the key so that parents sort first. */
  readonly depth: number
  readonly id: string
}

export function regionOf({ tileX, tileZ }: Tile): string {
  return `${Math.floor(tileX / REGION_TILES)},${Math.floor(tileZ / REGION_TILES)}`
}

export function bitOf({ tileX, tileZ }: Tile): number {
  return 1 << (REGION_TILES * (tileX & (REGION_TILES - 1)) + (tileZ & (REGION_TILES - 1)))
}

export function isOnTiles(key: string, tiles: number, tile: Tile): boolean {
  return (tiles & bitOf(tile)) !== 0 && key.startsWith(`o/${regionOf(tile)}/`)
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
export function tombstoneKey(region: string, { person, tag }: { person: string; tag: number }): string {
  return `${TOMBSTONES}${region}/${person}/${tag.toString(36)}`
}

/** Of such a key. */
export function regionIn(key: string): string | undefined {
  return TOMBSTONE_KEY.exec(key)?.[1]
}

export function rootOf(entry: Entry): Entry {
  return entry.leads ? entry : rootOf(entry.parent!)
}

export function homeTileOf(store: Store, entry: Entry): Tile {
  const { parent, blueprint } = rootOf(entry)
  const placement = { position: blueprint.position ?? ZERO, rotation: UPRIGHT }
  return store.spotOf(compose(parent && restingFrame(parent), placement, 1).position, 0)
}

export function restTileOf(store: Store, entry: Entry): Tile {
  return store.spotOf(restingFrame(rootOf(entry)).position, 0)
}

export function keyOfEntry(store: Store, entry: Entry, region = regionOf(homeTileOf(store, entry))): string {
  const root = rootOf(entry)
  return objectKey({ region, root: root.id, depth: entry.depth - root.depth, id: entry.id })
}

/** Root first. */
export function ancestorKeysOf(key: string, parentOf: (key: string) => string | undefined): string[] {
  const own = parseKey(key)
  const id = own?.depth ? parentOf(key) : undefined
  if (!id) return []
  const above = objectKey({ ...own!, depth: own!.depth - 1, id })
  return [...ancestorKeysOf(above, parentOf), above]
}

export function centreOf({ tileX, tileZ }: Tile, tileMetres: number): { x: number; z: number } {
  return { x: (tileX + 0.5) * tileMetres, z: (tileZ + 0.5) * tileMetres }
}
