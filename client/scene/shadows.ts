import {
  CircleGeometry,
  EqualStencilFunc,
  Group,
  IncrementStencilOp,
  Matrix4,
  MeshBasicMaterial,
  PlaneGeometry,
  Quaternion,
  Vector3
} from 'three'
import type { Vector3 as Position } from '../../src/browser.js'
import type { Terrain } from '../land/terrain.js'
import type { Piece } from '../objects/survey.js'
import { Copies } from './instances.js'

const MAX_SHADOWS = 1024
const MAX_MODEL_RADIUS = 5
/** Objects that are farther off have none, which keeps a large pile cheap. */
const OBJECT_RANGE = 36
/** What stays higher is a roof, whose shadow would swallow all those under it. */
const ROOF_HEIGHT = 2.5
/** Metres by which a shadow shows around what stands on it. */
const FRINGE = 0.16
/** Just above floors and paths, which are seldom flush with the ground. */
const LIFT = 0.06

/** Dark patches on the ground. They tie things to it, at a sliver of the cost of a shadow map. */
export interface Shadows {
  group: Group
  /** The scene's origin is under `origin`. */
  restart(origin: Readonly<Position>): void
  put(x: number, z: number, radius: number): void
  putUnder(piece: Piece): void
}

export function createShadows({ sight, land, heightAt }: Terrain): Shadows {
  const material = new MeshBasicMaterial({ color: '#17454d', transparent: true, opacity: 0.22, depthWrite: false })
  // Each pixel is shaded once, or the ground under a pile would be black.
  Object.assign(material, { stencilWrite: true, stencilFunc: EqualStencilFunc, stencilZPass: IncrementStencilOp })
  const [discs, squares] = [new CircleGeometry(1, 14), new PlaneGeometry(2, 2)].map(
    shape => new Copies(shape.rotateX(-Math.PI / 2).translate(0, LIFT, 0), material, MAX_SHADOWS)
  )
  const [matrix, turn, up] = [new Matrix4(), new Quaternion(), new Vector3(0, 1, 0)]
  const [across, along, vertical] = [new Vector3(), new Vector3(), new Vector3()]

  let origin: Readonly<Position> = [0, 0, 0]

  /** Puts the matrix at a place in the scene, and tips it with the ground there. */
  const layAt = (x: number, z: number): Matrix4 => {
    if (land !== 'snow') return matrix.setPosition(x, 0, z)
    const { elements } = matrix
    const heightOff = (dx: number, dz: number): number => heightAt(origin[0] + x + dx, origin[2] + z + dz)
    const y = heightOff(0, 0)
    for (const at of [0, 8]) elements[at + 1] = heightOff(elements[at], elements[at + 2]) - y
    return matrix.setPosition(x, y, z)
  }

  /** Lays half of one of the piece's axes flat on the ground. */
  const flatten = (into: Vector3, axis: number, { size }: Piece): void => {
    into.set(0, 0, 0).setComponent(axis, size[axis] / 2)
    into.applyQuaternion(turn).setY(0)
    into.setLength(into.length() + FRINGE)
  }

  return {
    group: new Group().add(discs, squares),
    restart(place) {
      origin = place
      discs.restart()
      squares.restart()
    },
    put(x, z, radius) {
      if (x * x + z * z > (0.6 * sight) ** 2) return
      matrix.makeScale(radius, 1, radius)
      discs.put(layAt(x, z))
    },
    putUnder(piece) {
      if (piece.distance + piece.radius > Math.min(OBJECT_RANGE, 0.8 * sight)) return
      const { shape, position, size, appearance } = piece
      const copies = shape === 'box' && appearance.model === '' ? squares : discs
      if (copies.count === MAX_SHADOWS || appearance.opacity < 0.5 || shape === 'tetrahedron') return
      // A wide model is a building or a landscape, which a disc does not suit.
      if (appearance.model !== '' && piece.radius > MAX_MODEL_RADIUS) return
      const height = position[1] - heightAt(position[0], position[2])
      const isFloorOrRoof = height + size[1] / 2 < 0.25 || height - size[1] / 2 > ROOF_HEIGHT
      if (isFloorOrRoof && !piece.isLoose) return
      // The axis that stands most upright casts the least, so the other two span the shadow.
      const { x, y, z } = vertical.copy(up).applyQuaternion(turn.fromArray(piece.rotation).conjugate())
      const upright = Math.abs(y) >= Math.max(Math.abs(x), Math.abs(z)) ? 1 : Math.abs(x) > Math.abs(z) ? 0 : 2
      turn.conjugate()
      flatten(across, (upright + 1) % 3, piece)
      flatten(along, (upright + 2) % 3, piece)
      // A mirrored patch would face down, and not be drawn.
      if (across.x * along.z < across.z * along.x) along.negate()
      matrix.makeBasis(across, up, along)
      copies.put(layAt(position[0] - origin[0], position[2] - origin[2]))
    }
  }
}
