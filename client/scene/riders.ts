import { Color, Group, MathUtils, Matrix4, Quaternion, Vector3 } from 'three'
import type { Avatar } from '../../src/browser.js'
import { looksOf } from '../looks.js'
import { boardShape, bodyShape, hatShapes, jacketShape } from './figure.js'
import { hazyMaterial } from './haze.js'
import type { Shadows } from './shadows.js'
import { Copies } from './shapes.js'
import { createTrails, extendTrail, type Trail } from './trails.js'

const MAX_RIDERS = 1024
const HOVER = 0.3
const MAX_LEAN = 0.5
const UP = new Vector3(0, 1, 0)
const BACK = new Vector3(0, 0, 1)

/** An avatar in sight, with its place in the scene. */
export interface Sighting {
  avatar: Avatar
  at: Vector3
  /** From 1 down to 0 at the edge of sight. */
  size: number
}

/** What is remembered of an avatar from frame to frame. */
interface Rider {
  colour: Color
  boardColour: Color
  hat: number
  facing: Quaternion
  lean: number
  bob: number
  trail: Trail
}

export interface Riders {
  group: Group
  /** `sightings` come nearest first. */
  show(sightings: Sighting[], seconds: number): void
}

function meet({ id, orientation }: Avatar): Rider {
  const { hue, boardHue, hat } = looksOf(id)
  return {
    colour: new Color().setHSL(hue, 0.78, 0.6),
    boardColour: new Color().setHSL(boardHue, 0.7, 0.66),
    hat,
    facing: new Quaternion(...(orientation ?? [0, 0, 0, 1])),
    lean: 0,
    bob: hat,
    trail: []
  }
}

/** Turns the rider toward the avatar's orientation, or along its way if it has none, and leans it into the curve. */
function steer(rider: Rider, { orientation, velocity: [vx, , vz] }: Avatar, seconds: number): void {
  const speed = Math.hypot(vx, vz)
  const goal = orientation ? new Quaternion(...orientation) : rider.facing.clone()
  if (!orientation && speed > 0.1) goal.setFromAxisAngle(UP, Math.atan2(-vx, -vz))
  const before = BACK.clone().applyQuaternion(rider.facing)
  rider.facing.slerp(goal, 1 - Math.exp(-18 * seconds)).normalize()
  const turnRate = before.cross(BACK.clone().applyQuaternion(rider.facing)).y / seconds
  rider.lean = MathUtils.damp(rider.lean, MAX_LEAN * Math.tanh((turnRate * speed) / 12), 6, seconds)
  rider.bob += 2.2 * seconds
}

export function createRiders(shadows: Shadows): Riders {
  const material = hazyMaterial()
  const parts = [boardShape(), jacketShape(), bodyShape(), ...hatShapes()].map(
    shape => new Copies(shape, material, MAX_RIDERS)
  )
  const [boards, jackets, bodies, ...hats] = parts
  const trails = createTrails()
  const [matrix, tilt, place, scale] = [new Matrix4(), new Quaternion(), new Vector3(), new Vector3()]
  let riders = new Map<string, Rider>()

  const show = (sightings: Sighting[], seconds: number): void => {
    const earlier = riders
    riders = new Map()
    for (const part of parts) part.restart()
    trails.restart()
    for (const { avatar, at, size } of sightings.slice(0, MAX_RIDERS)) {
      const rider = earlier.get(avatar.id) ?? meet(avatar)
      riders.set(avatar.id, rider)
      steer(rider, avatar, seconds)
      tilt.setFromAxisAngle(BACK, rider.lean).premultiply(rider.facing)
      place.copy(at).y += HOVER + 0.04 * Math.sin(rider.bob)
      matrix.compose(place, tilt, scale.setScalar(size))
      boards.put(matrix, rider.boardColour)
      jackets.put(matrix, rider.colour)
      bodies.put(matrix)
      hats[rider.hat % hats.length].put(matrix, rider.colour)
      shadows.put(at.x, at.z, (0.75 * size) / (1 + 0.3 * Math.abs(at.y)))
      extendTrail(rider.trail, avatar.position, seconds)
      trails.put(rider.trail, at, rider.colour, size)
    }
  }
  return { group: new Group().add(...parts, trails.mesh), show }
}
