// An object with its parts and ancestors: the space that they take, and who may edit them.
import { Box3, Matrix4, Quaternion, Vector3 } from 'three'
import type { Peer, WorldObject } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import { halfHeight } from '../../kit/three/shapes.js'
import { pieceOf } from '../../kit/three/survey.js'

/** The roots and all their parts, parents first. */
export function familyOf(peer: Pick<Peer, 'look'>, roots: readonly WorldObject[]): WorldObject[] {
  const family = new Map(roots.map(root => [root.id, root]))
  for (const object of peer.look().objects) if (family.has(object.parent ?? '')) family.set(object.id, object)
  return [...family.values()]
}

/** Along the world's axes. What has no shape counts only if nothing has one. */
export function boundsOf(objects: readonly WorldObject[]): Box3 {
  const shaped = objects.filter(({ shape }) => shape !== 'none')
  const bounds = new Box3()
  for (const piece of (shaped.length > 0 ? shaped : objects).map(pieceOf)) {
    const [centre, size] = [new Vector3(...piece.position), new Vector3(...piece.size)]
    const frame = new Matrix4().compose(centre, new Quaternion(...piece.rotation), size)
    const box = new Box3().setFromCenterAndSize(new Vector3(), new Vector3(1, 1, 1)).applyMatrix4(frame)
    ;[box.min.y, box.max.y] = [centre.y - halfHeight(piece), centre.y + halfHeight(piece)]
    bounds.union(box)
  }
  return bounds
}

/** The object, its parent, and so on to its root. */
export function lineageOf(peer: Pick<Peer, 'object'>, object: WorldObject): WorldObject[] {
  const parent = object.parent === null ? undefined : peer.object(object.parent)
  return parent ? [object, ...lineageOf(peer, parent)] : [object]
}

export function mayEdit(peer: Pick<Peer, 'id'>, { shared, owner }: WorldObject): boolean {
  return shared || owner === personOf(peer.id)
}
