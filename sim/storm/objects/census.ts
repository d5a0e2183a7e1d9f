// What every living peer has of the objects at one moment, as plain data.
import type { Holding, ObjectView, Vector3 } from '../../../src/world/index.js'
import type { Peer } from '../../engine/peer.js'
import { groupBy } from '../../../src/model/lists.js'

export interface Copy extends Holding {
  /** The name of the peer that holds it. */
  peer: string
  isSteward: boolean
}

/** By the object's id. */
export type Census = ReadonlyMap<string, readonly Copy[]>

export interface Watcher {
  name: string
  position: Readonly<Vector3>
  /** Its avatar sees only those in the same one; 0 is outside. */
  zone: number
  sees: readonly ObjectView[]
}

export interface ObjectsSnapshot {
  aoi: number
  watchers: readonly Watcher[]
  census: Census
  /** Taken over the seconds before, to tell what is at rest from what never is. */
  earlier: readonly Census[]
}

/** Tells a restarted peer from its earlier incarnations. */
export function nameOf({ id, peerRecord }: Peer): string {
  return `${id}/${peerRecord.nonce.toString(36).slice(-3)}`
}

export function takeCensus(peers: readonly Peer[], withHandedOn = false): Census {
  const copies = peers.flatMap(peer => {
    const [name, { incarnation }] = [nameOf(peer), peer.peerRecord]
    const holdings = peer.world.holdings(peer.now, withHandedOn)
    return holdings.map(holding => ({ ...holding, peer: name, isSteward: holding.authority === incarnation }))
  })
  return groupBy(copies, ({ view }) => view.id)
}

export function watcherOf(peer: Peer): Watcher {
  const { overlay, world, now } = peer
  return {
    name: nameOf(peer),
    position: overlay.self(now).position,
    zone: overlay.vicinity().self.zone,
    sees: world.look(now)
  }
}

export function liveCopies(census: Census, id: string): Copy[] {
  return census.get(id)?.filter(({ isRemoved }) => !isRemoved) ?? []
}

/** The copy that the others are compared with: the steward's, if there is one. */
export function modelCopy(census: Census, id: string): Copy | undefined {
  const copies = liveCopies(census, id)
  return copies.find(({ isSteward }) => isSteward) ?? copies.at(0)
}
