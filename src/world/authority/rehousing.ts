// A root is in the container that it stands in. When that comes, goes or moves, the shelf's root says so for it.
import type { Core } from '../core.js'
import { zoneOf } from '../../wire/ids.js'
import { squareTo } from '../objects/interest.js'
import type { Shelf } from '../objects/tile.js'

/** A container that shared its creator's fate leaves no trace. A peer this long and this near would know of a living one. */
const SURE_MS = 6000
const SURE_RADII = 0.6

/** For a shelf that this peer is the root of. */
export function rehouse(core: Core, shelf: Shelf): void {
  const { store, plans, rooms, authority, stewarding, now, rules } = core
  if ((shelf.zone === 0 && !rooms.hasAny(shelf)) || !stewarding.isAcquainted(shelf)) return
  const container = shelf.zone === 0 ? undefined : [...store.containers].find(({ id }) => zoneOf(id) === shelf.zone)
  const radii = Math.sqrt(squareTo(plans.self, shelf)) / rules.aoi
  const isUnknown = shelf.zone !== 0 && !container?.isDead && !(container && container.parkedAt === undefined)
  const isSure = isUnknown
    ? radii <= SURE_RADII && now - shelf.rootSince >= SURE_MS && plans.followers(shelf).length === 0
    : radii <= 1.2 || container?.isDead
  for (const entry of isSure ? Array.from(shelf.entries) : []) {
    if (entry.parent || entry.isFixture || entry.isDead || (!entry.run && !entry.isFree)) continue
    // A hand moves it before the grab is granted, and signs its place afterwards.
    if (!entry.run && (entry.track || entry.drive)) continue
    const zone = rooms.zoneAt(authority.latestPose(entry).position, entry)
    // From outside a house, the rooms in it are not known either.
    if (zone !== shelf.zone && !(isUnknown && zone !== 0)) authority.rehouse(entry, zone)
  }
}
