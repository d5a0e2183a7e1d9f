import type { Simulation } from '../../engine/simulation.js'
import type { PeerSnapshot, Snapshot } from './checkers.js'
import type { Peer } from '../../engine/peer.js'

/** What the checkers need to know of a simulation, as it is now. */
export function snapshotOf(simulation: Simulation): Snapshot {
  const byId = new Map(simulation.peers.map(peer => [peer.id, peer]))
  const truthOf = (peer: Peer): PeerSnapshot['position'] => {
    // An object may have stopped the avatar short of where the script sent it.
    const [x, , z] = simulation.settings.objects ? peer.overlay.self(peer.now).position : peer.position
    return [x, z]
  }
  const peers = simulation.peers.map((peer): PeerSnapshot => ({
    id: peer.id,
    incarnation: peer.peerRecord.nonce,
    isPlaced: peer.overlay.isPlaced,
    position: truthOf(peer),
    site: peer.overlay.neighbourhood().site,
    zone: simulation.settings.objects && peer.overlay.vicinity().self.zone,
    linked: peer.linked,
    sees: simulation.look(peer).map(({ id, peerRecord, position: [x, , z] }) => ({
      id,
      incarnation: peerRecord.nonce,
      position: [x, z]
    }))
  }))
  const canConnect = (a: string, b: string): boolean => simulation.canConnect(byId.get(a)!, byId.get(b)!)
  return { aoi: simulation.settings.aoi, peers, canConnect }
}
