// Points and directions that follow from where the avatar stands.
import { Vector3 } from 'three'
import type { Peer } from '../../src/browser.js'
import type { Board } from './board.js'

const CHEST_HEIGHT = 1.2

export function chestOf({ position: [x, y, z] }: Pick<Board, 'position'>): Vector3 {
  return new Vector3(x, y + CHEST_HEIGHT, z)
}

export function forwardOf({ heading }: Pick<Board, 'heading'>): Vector3 {
  return new Vector3(-Math.sin(heading), 0, -Math.cos(heading))
}

/** On the ground in front of the avatar, and `aside` metres to its right. */
export function placeAhead(peer: Pick<Peer, 'groundAt'>, board: Board, metres: number, aside = 0): Vector3 {
  const place = new Vector3(...board.position).addScaledVector(forwardOf(board), metres)
  place.addScaledVector(forwardOf({ heading: board.heading - Math.PI / 2 }), aside)
  const overGround = board.position[1] - peer.groundAt(board.position[0], board.position[2])
  return place.setY(peer.groundAt(place.x, place.z) + overGround)
}
