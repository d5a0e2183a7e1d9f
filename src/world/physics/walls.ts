// Stops an avatar at fixed bodies. This needs no engine, so a peer that never runs a body never loads one.
import { within, type Placement } from '../../crdt/frames.js'
import { AVATAR_HEIGHT, AVATAR_RADIUS } from '../../model/limits.js'
import { add, clamped, distance, rotate } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'

/** The avatar is two spheres above its feet, so it steps over what is lower than half a metre. */
const HEIGHTS = [0.5 + AVATAR_RADIUS, AVATAR_HEIGHT - AVATAR_RADIUS]
/** Less than the radius, so that no step carries a centre across a surface. */
const STRIDE_METRES = AVATAR_RADIUS / 2
/** A corner pushes from two sides. */
const ROUNDS = 3

export interface Wall extends Placement {
  readonly half: Readonly<Vector3>
  readonly isRound: boolean
}

/** Where the feet end up on the way from `from` to `to`, sliding along what they meet. `to` itself if nothing. */
export function slide(walls: readonly Wall[], from: Readonly<Vector3>, to: Readonly<Vector3>): Readonly<Vector3> {
  // One that has closed on the avatar lets it out.
  const outside = walls.filter(wall => HEIGHTS.every(height => gapTo(wall, add(from, [0, height, 0])).some(Boolean)))
  if (outside.length === 0) return to
  const strides = Math.max(1, Math.ceil(distance(from, to) / STRIDE_METRES))
  const way = add(to, from, -1)
  let feet: Vector3 = [...from]
  let isStopped = false
  for (let stride = 0; stride < strides; stride++) {
    const before = feet
    feet = add(feet, way, 1 / strides)
    let round = 0
    for (; round <= ROUNDS && pushOut(outside, feet); round++) isStopped = true
    if (round > ROUNDS) feet = before
  }
  return isStopped ? feet : to
}

/** Only sideways, since height is the application's. Says whether it had to. */
function pushOut(walls: readonly Wall[], feet: Vector3): boolean {
  let isPushed = false
  for (const wall of walls) {
    for (const height of HEIGHTS) {
      const [x, y, z] = gapTo(wall, add(feet, [0, height, 0]))
      const sideways = Math.hypot(x, z)
      const needed = Math.sqrt(Math.max(0, AVATAR_RADIUS ** 2 - y * y))
      if (sideways < 1e-6 || sideways >= needed - 1e-4) continue
      feet[0] += x * (needed / sideways - 1)
      feet[2] += z * (needed / sideways - 1)
      isPushed = true
    }
  }
  return isPushed
}

/** From the wall's nearest point to this one; zero inside it. Round shapes count as upright cylinders. */
function gapTo(wall: Wall, point: Readonly<Vector3>): Vector3 {
  const local = within(wall, point)
  const [x, y, z] = local.map((part, axis) => part - clamped(part, wall.half[axis]))
  if (!wall.isRound) return rotate(wall.rotation, [x, y, z])
  const beyond = Math.max(0, 1 - 1 / Math.hypot(local[0] / wall.half[0], local[2] / wall.half[2]))
  return rotate(wall.rotation, [local[0] * beyond, y, local[2] * beyond])
}
