// What stood in a container without being its child comes out when the container goes.
import type { Core } from '../core.js'
import { zoneOf } from '../records/ids.js'
import { squareTo } from '../spread/plans.js'
import type { Shelf } from '../store/shelf.js'

/** A container that shared its creator's fate leaves no trace. A peer this long and this near would know of a living one. */
const SURE_MS = 6000
const SURE_RADII = 0.6

/** For a container's shelf that this peer is the root of. */
export function rehouse(core: Core, shelf: Shelf): void {
  const { store, plans, surroundings, authority, now, rules } = core
  const container = [...store.containers].find(({ id }) => zoneOf(id) === shelf.zone)
  if (container && !container.isDead) return
  const isSure =
    now - shelf.rootSince >= SURE_MS &&
    squareTo(plans.self, shelf) <= (SURE_RADII * rules.aoi) ** 2 &&
    plans.followers(shelf).length === 0
  for (const entry of Array.from(shelf.entries)) {
    if (entry.parent || entry.isDead || (!entry.run && (entry.state?.mode ?? 'free') !== 'free')) continue
    const zone = surroundings.zoneAt(entry.anchor.position, entry)
    if (container || (isSure && zone === 0)) authority.rehouse(entry, zone)
  }
}
