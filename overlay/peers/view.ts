// What the application gets to see of the peer table.
import type { Core } from '../core.js'
import { LOOK_REACH } from '../limits.js'
import { NO_PROPS } from '../props/signed-props.js'
import type { Neighbour, Neighbourhood, Sighting, Vicinity } from '../types.js'
import { NO_SHORT_ID, type KnownPeer } from './known.js'

/** An incarnation that has ended can seem this much later than its successor, by errors in estimates of clocks. */
const OVERLAP_MS = 500

export function look(core: Core, isSmooth: boolean, seesEveryZone: boolean): Sighting[] {
  const { now, avatar, peerTable } = core
  const x = avatar.positionAt(now, 0)
  const z = avatar.positionAt(now, 2)
  const reachSquare = (core.tuning.aoi * LOOK_REACH) ** 2
  // After a restart or a reload, two incarnations of one peer overlap for a while.
  const latest = new Map<string, KnownPeer>()
  for (const known of peerTable.all) {
    if (!known.peerRecord || known.peerRecord.id === core.peerRecord.id || !peerTable.isVisible(known)) continue
    if (core.quarantine.refuses(known.peerRecord) || core.propsSubscriber.awaits(known)) continue
    if (!seesEveryZone && known.place.zone !== core.self.place.zone) continue
    const rival = latest.get(known.peerRecord.id)
    if (!rival || displaces(known, rival)) latest.set(known.peerRecord.id, known)
  }
  const sightings: Sighting[] = []
  for (const { peerRecord, pose, fade, link, props } of latest.values()) {
    if (!peerRecord?.hasAvatar || (pose.xAt(now) - x) ** 2 + (pose.zAt(now) - z) ** 2 > reachSquare) continue
    const state = isSmooth && fade ? fade.apply(now, pose.stateAt(now)) : pose.stateAt(now)
    const source = { linked: link !== undefined, ageMs: now - pose.time }
    sightings.push(Object.assign(state, source, { peerRecord, props: props?.values ?? NO_PROPS }))
  }
  return sightings
}

/** The incarnation heard from last wins, unless both stay active: then a liar is replaying one of them. */
function displaces(known: KnownPeer, rival: KnownPeer): boolean {
  const bothGoOn = Math.min(known.pose.time, rival.pose.time) > Math.max(known.addedAt, rival.addedAt) + OVERLAP_MS
  if (!bothGoOn) return known.pose.time > rival.pose.time
  return !known.link === !rival.link ? known.addedAt < rival.addedAt : known.link !== undefined
}

export function neighbourhood({ self, peerTable }: Core): Neighbourhood {
  return {
    site: [self.siteX, self.siteZ],
    peers: peerTable.all
      .filter(known => known.isCurrent)
      .map(({ incarnation, peerRecord, siteX, siteZ, link, isEnclosing }) => ({
        incarnation,
        peerRecord,
        site: [siteX, siteZ],
        link: link && !link.isSuspect ? link.id : undefined,
        adjacent: isEnclosing
      }))
  }
}

export function vicinity({ self, peerTable, links, tuning }: Core): Vicinity {
  const byIndex = peerTable.all.map(known => (known.isCurrent && known.place.isPlaced ? neighbourOf(known) : undefined))
  for (const { peer, neighbourShortIds, clock, isSuspect } of links.active) {
    const neighbour = byIndex[peer.index]
    if (!neighbour || isSuspect) continue
    neighbour.roundTripMs = clock.roundTripMs
    neighbour.links = []
    for (const shortId of neighbourShortIds) {
      const other = shortId === NO_SHORT_ID ? undefined : peerTable.byShortId(shortId)
      if (other && byIndex[other.index]) neighbour.links.push(byIndex[other.index]!)
    }
  }
  const { strayMetres, rangeMetres } = tuning
  return { self: neighbourOf(self), others: byIndex.filter(one => one !== undefined), strayMetres, rangeMetres }
}

function neighbourOf({ incarnation, peerRecord, siteX, siteZ, place }: KnownPeer): Neighbour {
  return {
    incarnation,
    peerRecord,
    x: siteX,
    z: siteZ,
    zone: place.zone,
    willingness: place.willingness,
    links: undefined,
    roundTripMs: 0
  }
}
