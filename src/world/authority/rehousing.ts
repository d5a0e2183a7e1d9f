// An object without a parent is in the container around it. When that changes, the tile's root signs the new zone.
import { metresTo } from '../../model/maths.js'
import { zoneOf } from '../../wire/ids.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'

/** A container that shared its creator's fate leaves no trace. After this long, so near a peer would know of it. */
const SURE_MS = 6000
const SURE_RADII = 0.6

type Parts = Needs<'neighbours' | 'runs' | 'authority' | 'stewards' | 'poses' | 'store' | 'interest' | 'containers'>

/** For a tile that this peer is the root of. */
export function rehouse(parts: Parts, tile: Tile): void {
  const { store, interest, authority, stewards, now, rules, containers, neighbours, runs, poses } = parts
  if ((tile.zone === 0 && !containers.hasAny(tile)) || !stewards.isAcquainted(tile)) return
  const container = tile.zone === 0 ? undefined : [...store.containers].find(({ id }) => zoneOf(id) === tile.zone)
  const radii = metresTo(neighbours.self, tile) / rules.aoi
  const isUnknown = tile.zone !== 0 && !container?.isDead && (!container || container.isParked)
  const isSure = isUnknown
    ? radii <= SURE_RADII && now - tile.rootSince >= SURE_MS && interest.followers(tile).length === 0
    : radii <= 1.2 || container?.isDead
  for (const object of isSure ? Array.from(tile.objects) : []) {
    if (object.parent || object.isFixture || object.isLayer || object.isDead) continue
    if (!runs.get(object) && !object.isFree) continue
    // A hand moves it before the grab is granted, and signs its place afterwards.
    if (!runs.get(object) && poses.isMoving(object)) continue
    const zone = containers.zoneAt(poses.latest(object).position, object)
    // From outside a house, the rooms in it are not known either.
    if (zone !== tile.zone && !(isUnknown && zone !== 0)) authority.rehouse(object, zone)
  }
}
