// Strokes by simulated peers, and what they leave.
import type { SimulatedPeer } from '../../sim/index.js'
import type { StrokeKind, Vector3 } from '../../src/world/index.js'
import { Terrain } from '../../src/world/terrain/terrain.js'
import { outcome, type Spot } from '../objects/stage.js'

export const at = (x: number, z: number): Vector3 => [x, 0, z]

/** `ok`, or the code with which it is refused at once. */
export function stroke(peer: SimulatedPeer, kind: StrokeKind, given: object): string {
  peer.world.useTerrain(peer.now, Terrain)
  return outcome(() => peer.world.stroke(peer.now, kind, given, () => {}))
}

export function sculpt(peer: SimulatedPeer, [x, z]: Spot, by: number, radius = 3): string {
  return stroke(peer, 'sculpt', { position: at(x, z), radius, by })
}

export const riseAt = (peer: SimulatedPeer, [x, z]: Spot): number => peer.world.terrain?.riseAt(x, z) ?? 0

/** Each different height that these peers have there. */
export function rises(peers: readonly SimulatedPeer[], spot: Spot): number[] {
  return [...new Set(peers.map(peer => riseAt(peer, spot)))]
}
