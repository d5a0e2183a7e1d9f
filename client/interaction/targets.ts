// What a visitor can do with an object, and which object a pointer or a key means.
import { Vector3, type Ray } from 'three'
import type { Peer, WorldObject } from '../../src/browser.js'
import type { Board } from '../avatar/board.js'
import { chestOf, forwardOf } from '../avatar/body.js'
import { lineageOf, mayEdit } from '../objects/family.js'
import { groundAlong } from '../objects/ground-rays.js'
import { firstHit, isInBox, rayBetween } from '../objects/rays.js'
import { nearestFirst, type Piece, type Survey } from '../../kit/three/survey.js'

/** Metres from the avatar within which a pointer grabs and holds. */
export const REACH = 14
const KEY_REACH = 3.5
/** The cosine of the widest angle that is still in front. */
const FRONT = 0.35
/** Only so many of the nearest are tried for the keys, since each costs a ray. */
const MAX_KEY_CANDIDATES = 24
/** Built-in behaviours that take no click. The page offers no click on an object that has only these. */
const IGNORES_CLICKS = new Set([
  'timer',
  'trigger',
  'counter',
  'spinner',
  'path',
  'interpolator',
  'keyframes',
  'follower',
  'sign',
  'token-ring',
  'call-stack'
])

export interface Target {
  piece: Piece
  /** The piece itself or its nearest ancestor that may answer a click. */
  usable?: WorldObject
  /** Its root, if this person may grab that. */
  movable?: WorldObject
  /** Where it was touched. */
  point: Vector3
}

function targetOf(peer: Peer, piece: Piece, point: Vector3): Target {
  const lineage = lineageOf(peer, piece.object)
  const root = lineage.at(-1)!
  // A group has no body of its own, and stays put if the part that is touched does.
  const isFixed = root.body === 'fixed' || (root.shape === 'none' && piece.isObstacle)
  const isMovable = mayEdit(peer, root) && root.parent === null && !isFixed && root.id !== peer.riding?.id
  const usable = lineage.find(object => object.behaviours.some(type => !IGNORES_CLICKS.has(type)))
  return { piece, point, usable, movable: isMovable ? root : undefined }
}

export function targetOnRay(peer: Peer, { solids }: Survey, ray: Ray): Target | undefined {
  const among = (pieces: Piece[]): Target | undefined => {
    const hit = firstHit(ray, pieces)
    if (!hit) return undefined
    const point = ray.at(hit.distance, new Vector3())
    // What is sunk in the ground, or behind a hill, cannot be seen there.
    const isHidden = peer.world.land !== 'glass' && groundAlong(ray, peer, hit.distance) !== undefined
    return isHidden ? undefined : targetOf(peer, hit.volume, point)
  }
  const first = among(solids)
  if (!first || first.usable || first.piece.appearance.model === '') return first
  // A model fills little of its box, and may have a button in it.
  const inner = among(solids.filter(piece => piece !== first.piece))
  return inner?.usable && isInBox(inner.point, first.piece) ? inner : first
}

/**
 * What the keys could act on: near, in front and not behind a wall. The nearest and most central come first.
 * With `anything`, also what can be neither used nor moved.
 */
export function targetsAhead(peer: Peer, { solids, walls }: Survey, board: Board, anything = false): Target[] {
  const [chest, forward] = [chestOf(board), forwardOf(board)]
  const aim = (point: Vector3): number => point.clone().sub(chest).setY(0).normalize().dot(forward)
  const effort = ({ point }: Target): number => point.distanceTo(chest) * (2 - aim(point))
  return solids
    .filter(({ distance }) => distance < KEY_REACH)
    .sort(nearestFirst)
    .slice(0, MAX_KEY_CANDIDATES)
    .map(piece => targetOf(peer, piece, new Vector3(...piece.position)))
    .filter(({ piece, point, usable, movable }) => {
      const distance = point.distanceTo(chest)
      if (!(anything || usable || movable) || distance > KEY_REACH + Math.min(1, piece.radius)) return false
      if (aim(point) < FRONT) return false
      return (firstHit(rayBetween(chest, point), walls, distance)?.volume ?? piece) === piece
    })
    .sort((a, b) => effort(a) - effort(b))
}
