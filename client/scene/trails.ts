// A fading ribbon behind each board, which shows at a glance who is going where.
import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, MeshBasicMaterial, type Color, type Vector3 } from 'three'
import type { Vector3 as Position } from '../../src/browser.js'

export const MAX_TRAILS = 16
const POINTS = 24
const POINT_SECONDS = 0.08
const HALF_WIDTH = 0.26
const HEIGHT = 0.1
/** A longer step is a teleport, which leaves no trail. */
const MAX_STEP = 30

/** Places in the world, newest first. The first follows the board, and is left behind once it is old enough. */
export type Trail = Array<{ position: Position; ageSeconds: number }>

export function extendTrail(trail: Trail, position: Position, seconds: number): void {
  for (const point of trail) point.ageSeconds += seconds
  const last = trail[0]?.position ?? position
  if (Math.hypot(last[0] - position[0], last[2] - position[2]) > MAX_STEP) trail.length = 0
  if (trail.length > 1 && trail[1].ageSeconds - trail[0].ageSeconds < POINT_SECONDS) trail.shift()
  trail.unshift({ position, ageSeconds: 0 })
  trail.length = Math.min(trail.length, POINTS)
}

export class Trails extends Mesh<BufferGeometry, MeshBasicMaterial> {
  readonly #corners = new BufferAttribute(new Float32Array(MAX_TRAILS * POINTS * 2 * 3), 3)
  readonly #colours = new BufferAttribute(new Float32Array(MAX_TRAILS * POINTS * 2 * 4), 4)
  #count = 0

  constructor() {
    const paint = { vertexColors: true, transparent: true, depthWrite: false, side: DoubleSide, forceSinglePass: true }
    super(new BufferGeometry(), new MeshBasicMaterial(paint))
    const triangles: number[] = []
    for (let point = 0; point < MAX_TRAILS * POINTS; point++) {
      if (point % POINTS < POINTS - 1) triangles.push(...[0, 1, 2, 1, 3, 2].map(corner => 2 * point + corner))
    }
    this.geometry.setAttribute('position', this.#corners).setAttribute('color', this.#colours).setIndex(triangles)
    this.frustumCulled = false
    this.renderOrder = 1
  }

  restart(): void {
    this.#count = 0
    this.geometry.setDrawRange(0, 0)
    this.#corners.needsUpdate = this.#colours.needsUpdate = true
  }

  /** `at` is where the trail's newest point lies in the scene. */
  put(trail: Trail, at: Vector3, { r, g, b }: Color, opacity: number): void {
    if (this.#count === MAX_TRAILS) return
    const pointAt = (index: number): Trail[number] => trail[Math.max(0, Math.min(trail.length - 1, index))]
    const [headX, , headZ] = trail[0].position
    for (let i = 0; i < POINTS; i++) {
      const { position, ageSeconds } = pointAt(i)
      const [newer, older] = [pointAt(i - 1).position, pointAt(i + 1).position]
      const [dx, dz] = [newer[0] - older[0], newer[2] - older[2]]
      const life = Math.max(0, 1 - ageSeconds / ((POINTS - 2) * POINT_SECONDS))
      // A board at rest has no direction, and its ribbon narrows to nothing.
      const spread = (HALF_WIDTH * Math.sqrt(life)) / Math.max(Math.hypot(dx, dz), 0.1)
      const [x, z] = [at.x + position[0] - headX, at.z + position[2] - headZ]
      const corner = 2 * (this.#count * POINTS + i)
      this.#corners.setXYZ(corner, x + dz * spread, position[1] + HEIGHT, z - dx * spread)
      this.#corners.setXYZ(corner + 1, x - dz * spread, position[1] + HEIGHT, z + dx * spread)
      for (const side of [0, 1]) this.#colours.setXYZW(corner + side, r, g, b, 0.7 * life * opacity)
    }
    this.geometry.setDrawRange(0, ++this.#count * (POINTS - 1) * 6)
  }
}
