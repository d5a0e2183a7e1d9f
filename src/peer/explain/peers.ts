// Why another peer's avatar is seen or not, and whether others see this one's.
import type { Overlay, PeerRecord } from '../../../overlay/index.js'
import type { SightReason } from '../../api/types.js'
import { personOf } from '../../identity/keys.js'
import type { Diagnosis } from '../../model/diagnosis.js'

/** Where a peer was last seen or heard. */
export interface Whereabouts {
  peerRecord: PeerRecord
  near: readonly [x: number, z: number]
}

export interface PeerSight {
  peerRecord: PeerRecord
  why: SightReason
  metres: number
}

interface Parts {
  overlay: Overlay
  diagnosis: Pick<Diagnosis, 'isBanned'>
  aoi: number
  now: number
  /** Oldest first. */
  remembered: Iterable<Whereabouts>
}

/** All that this peer knows of, each under the first reason that holds, and the nearest first. */
export function peersKnown({ overlay, diagnosis, aoi, now, remembered }: Parts): PeerSight[] {
  const [x, , z] = overlay.self(now).position
  const sights = new Map<string, PeerSight>()
  function add(peerRecord: PeerRecord, [atX, atZ]: readonly number[], ifNear: SightReason, isSeen = false): void {
    if (sights.has(peerRecord.id)) return
    const metres = Math.hypot(atX - x, atZ - z)
    const why = ((): SightReason => {
      if (isSeen) return 'in-view'
      if (diagnosis.isBanned(personOf(peerRecord.person))) return 'banned'
      if (overlay.isQuarantined(peerRecord)) return 'quarantined'
      if (!peerRecord.hasAvatar) return 'no-avatar'
      return metres > aoi ? 'too-far' : ifNear
    })()
    sights.set(peerRecord.id, { peerRecord, why, metres })
  }
  for (const { peerRecord, position } of overlay.look(now)) add(peerRecord, [position[0], position[2]], 'in-view', true)
  for (const { peerRecord, position } of overlay.look(now, false, true))
    add(peerRecord, [position[0], position[2]], 'container')
  for (const { peerRecord, site } of overlay.neighbourhood().peers) if (peerRecord) add(peerRecord, site, 'arriving')
  for (const { peerRecord, near } of remembered) add(peerRecord, near, 'gone')
  return [...sights.values()].sort((a, b) => +(b.why === 'in-view') - +(a.why === 'in-view') || a.metres - b.metres)
}

export function ownSight(own: PeerRecord, known: readonly PeerSight[], parts: Parts): SightReason {
  const { overlay, diagnosis, aoi } = parts
  if (diagnosis.isBanned(personOf(own.person))) return 'banned'
  if (!own.hasAvatar) return 'no-avatar'
  if (!overlay.isPlaced) return 'arriving'
  if (overlay.stats.links === 0) return 'alone'
  const { self, others } = overlay.vicinity()
  const inZone = new Set(others.flatMap(({ zone, peerRecord }) => (zone === self.zone ? [peerRecord?.id] : [])))
  const watches = ({ why, metres, peerRecord }: PeerSight): boolean =>
    why === 'in-view' || (why === 'no-avatar' && metres <= aoi && inZone.has(peerRecord.id))
  if (known.some(watches)) return 'in-view'
  return known.some(({ why }) => why === 'container') ? 'container' : 'too-far'
}
