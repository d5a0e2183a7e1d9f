import type { Avatar, Peer } from '../../src/browser.js'

export const metresBetween = (a: Avatar, b: Avatar): number =>
  Math.hypot(a.position[0] - b.position[0], a.position[2] - b.position[2])

export function nearestPeople(peer: Pick<Peer, 'avatar' | 'look'>): Avatar[] {
  const self = peer.avatar
  return peer.look({ objects: false }).peers.sort((a, b) => metresBetween(a, self) - metresBetween(b, self))
}
