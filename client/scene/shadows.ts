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
import type { Piece } from '../../kit/three/survey.js'
import { Instances } from '../../kit/three/instances.js'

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

const [matrix, turn, up] = [new Matrix4(), new Quaternion(), new Vector3(0, 1, 0)]
const [across, along, vertical] = [new Vector3(), new Vector3(), new Vector3()]

/** Lays half of one of the piece's axes flat on the ground. */
function flatten(into: Vector3, axis: number, { size }: Piece): void {
  into.set(0, 0, 0).setComponent(axis, size[axis] / 2)
  into.applyQuaternion(turn).setY(0)
  into.setLength(into.length() + FRINGE)
}

/** Blob shadows: dark patches that tie things to the ground, at a fraction of the cost of a shadow map. */
export class Shadows extends Group {
  declare children: [discs: Instances, squares: Instances]
  #origin: Readonly<Position> = [0, 0, 0]

  constructor(protected readonly terrain: Pick<Terrain, 'sight' | 'isLevel' | 'heightAt' | 'version'>) {
    super()
    const material = new MeshBasicMaterial({ color: '#17454d', transparent: true, opacity: 0.22, depthWrite: false })
    // Each pixel is shaded once, or the ground under a pile would be black.
    Object.assign(material, { stencilWrite: true, stencilFunc: EqualStencilFunc, stencilZPass: IncrementStencilOp })
    for (const shape of [new CircleGeometry(1, 14), new PlaneGeometry(2, 2)])
      this.add(new Instances(shape.rotateX(-Math.PI / 2).translate(0, LIFT, 0), material, MAX_SHADOWS))
  }

  /** The scene's origin is under `origin`. */
  restart(origin: Readonly<Position>): void {
    this.#origin = origin
    for (const copies of this.children) copies.restart()
  }

  put(x: number, z: number, radius: number): void {
    if (x * x + z * z > (0.6 * this.terrain.sight) ** 2) return
    matrix.makeScale(radius, 1, radius)
    this.children[0].put(this.#layAt(x, z))
  }

  putUnder(piece: Piece): void {
    const [discs, squares] = this.children
    if (piece.distance + piece.radius > Math.min(OBJECT_RANGE, 0.8 * this.terrain.sight)) return
    const { shape, position, size, appearance } = piece
    const copies = shape === 'box' && appearance.model === '' ? squares : discs
    if (copies.count === MAX_SHADOWS || appearance.opacity < 0.5 || shape === 'tetrahedron') return
    // A wide model is a building or a landscape, which a disc does not suit.
    if (appearance.model !== '' && piece.radius > MAX_MODEL_RADIUS) return
    const height = position[1] - this.terrain.heightAt(position[0], position[2])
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
    copies.put(this.#layAt(position[0] - this.#origin[0], position[2] - this.#origin[2]))
  }

  /** Puts the matrix at a place in the scene, and tilts it with the ground there. */
  #layAt(x: number, z: number): Matrix4 {
    const [{ isLevel, heightAt }, origin] = [this.terrain, this.#origin]
    if (isLevel) return matrix.setPosition(x, 0, z)
    const { elements } = matrix
    const heightOff = (dx: number, dz: number): number => heightAt(origin[0] + x + dx, origin[2] + z + dz)
    const y = heightOff(0, 0)
    for (const at of [0, 8]) elements[at + 1] = heightOff(elements[at], elements[at + 2]) - y
    return matrix.setPosition(x, y, z)
  }
}
