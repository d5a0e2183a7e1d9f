import { metresBetween } from '../../kit/voice/bearing.js'
import type { Avatar, Peer } from '../../src/browser.js'

export function nearestPeople(peer: Pick<Peer, 'avatar' | 'look'>): Avatar[] {
  const self = peer.avatar
  return peer.look({ objects: false }).peers.sort((a, b) => metresBetween(a, self) - metresBetween(b, self))
}
