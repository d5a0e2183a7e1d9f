import { Color, Euler, MathUtils, Matrix4, Quaternion, Vector3, type BufferGeometry, type Object3D } from 'three'
import type { Avatar } from '../../src/browser.js'
import { headingOf } from '../../kit/voice/bearing.js'
import { poseOf, type Pose } from '../avatar/gestures.js'
import { looksOf, type Looks } from '../avatar/looks.js'
import type { Terrain } from '../land/terrain.js'
import type { Faces } from './faces.js'
import {
  bodyShape,
  distantShape,
  hatShapes,
  HOVER,
  jacketShape,
  jointedShapes,
  SHOULDER,
  vehicleShape
} from './figure.js'
import { hazyMaterial } from './haze.js'
import { hashOf } from '../../kit/three/hash.js'
import { Instances } from '../../kit/three/instances.js'
import type { Models } from '../../kit/three/models.js'
import type { Shadows } from './shadows.js'
import { extendTrail, MAX_TRAILS, Trails, type Trail } from './trails.js'

const MAX_RIDERS = 1024
/** The nearest are drawn in full. */
const MAX_DETAILED = 64
const MAX_LEAN = 0.5
/** Radians a second. */
const BOB_RATE = 2.2

/** An avatar in sight, with its place in the scene. */
export interface Sighting {
  avatar: Avatar
  at: Vector3
  /** Metres along the ground from the visitor. */
  distance: number
  /** From 1 down to 0 at the edge of sight. */
  size: number
  isSeated: boolean
}

/** What is remembered of an avatar from frame to frame. */
interface Rider {
  outfit: string
  looks: Looks
  colour: Color
  boardColour: Color
  heading: number
  lean: number
  pitch: number
  /** Where in its bobbing it is at clock 0. */
  phase: number
  trail: Trail
  shownIn: number
}

export type Layers = { shadows: Shadows; models: Models; faces: Faces }
type DrawRiders = (sightings: Sighting[], seconds: number, clock: number) => void

function paintOf(avatar: Avatar): Pick<Rider, 'outfit' | 'looks' | 'colour' | 'boardColour'> {
  const looks = looksOf(avatar)
  const colour = new Color().setHSL(looks.hue / 360, 0.78, 0.6)
  const boardColour = new Color().setHSL(looks.board / 360, 0.75, 0.64)
  return { outfit: avatar.outfit, looks, colour, boardColour }
}

/** By its orientation, or along its way if it has none. */
export function facingOf({ orientation, velocity }: Avatar, otherwise: number): number {
  if (orientation) return headingOf(orientation)
  return Math.abs(velocity[0]) + Math.abs(velocity[2]) > 0.1 ? Math.atan2(-velocity[0], -velocity[2]) : otherwise
}

/** Turns the rider, leans it into the curve, and tips it with the slope. */
function steer(rider: Rider, avatar: Avatar, { heightAt }: Terrain, seconds: number): void {
  const { position, velocity } = avatar
  const rest =
    MathUtils.euclideanModulo(facingOf(avatar, rider.heading) - rider.heading + Math.PI, 2 * Math.PI) - Math.PI
  const turn = rest * (1 - Math.exp(-18 * seconds))
  rider.heading += turn
  const speed = Math.sqrt(velocity[0] ** 2 + velocity[2] ** 2)
  rider.lean = MathUtils.damp(rider.lean, MAX_LEAN * Math.tanh((turn * speed) / (12 * seconds)), 6, seconds)
  const [dx, dz] = [Math.sin(rider.heading), Math.cos(rider.heading)]
  const rise = heightAt(position[0] - dx, position[2] - dz) - heightAt(position[0] + dx, position[2] + dz)
  rider.pitch = MathUtils.damp(rider.pitch, Math.atan(rise / 2), 10, seconds)
}

/** Adds the riders' shapes to `scene`. Returns a function that draws them; its sightings come nearest first. */
export function addRiders(scene: Object3D, terrain: Terrain, { shadows, models, faces }: Layers): DrawRiders {
  const { land } = terrain
  const material = hazyMaterial()
  const detailed = (shape: BufferGeometry): Instances => new Instances(shape, material, MAX_DETAILED)
  const whole = [vehicleShape(land), jacketShape(land), bodyShape(false), bodyShape(true)]
  const parts = [...whole, ...jointedShapes(), ...hatShapes()].map(detailed)
  const [vehicles, jackets, standing, seated, torsos, leftArms, rightArms, ...hats] = parts
  const distant = new Instances(distantShape(), material, MAX_RIDERS)
  const trails = new Trails()
  scene.add(...parts, distant, trails)
  const sway = { meadow: 0.04, glass: 0.04, ocean: 0.07, snow: 0, city: 0 }[land]
  const [matrix, joint] = [new Matrix4(), new Matrix4()]
  const [place, tilt, scale] = [new Vector3(), new Quaternion(), new Vector3()]
  const angles = new Euler(0, 0, 0, 'YXZ')
  const riders = new Map<string, Rider>()
  let frame = 0

  const riderOf = (avatar: Avatar): Rider => {
    let rider = riders.get(avatar.id)
    if (!rider) {
      const heading = facingOf(avatar, 0)
      rider = { ...paintOf(avatar), heading, lean: 0, pitch: 0, phase: hashOf(avatar.id) % 360, trail: [], shownIn: 0 }
      riders.set(avatar.id, rider)
    }
    if (rider.outfit !== avatar.outfit) Object.assign(rider, paintOf(avatar))
    rider.shownIn = frame
    return rider
  }

  const putArm = (arms: Instances, side: number, [lift, swing]: Pose['left'], colour: Color): void => {
    joint.makeRotationFromEuler(angles.set(0, side * swing, side * lift))
    arms.put(joint.setPosition(side * SHOULDER[0], SHOULDER[1], SHOULDER[2]).premultiply(matrix), colour)
  }

  const putDetailed = (rider: Rider, { avatar, at, distance, size, isSeated }: Sighting, clock: number): void => {
    const { looks, colour, heading, lean } = rider
    const bob = rider.phase + BOB_RATE * clock
    const pose = poseOf(avatar)
    const pitch = isSeated ? 0 : rider.pitch + 0.6 * sway * Math.cos(bob)
    const turnBy = (bow: number): Quaternion =>
      tilt.setFromEuler(angles.set(pitch - bow, heading + (pose?.spin ?? 0), lean))
    scale.setScalar(size)
    place.copy(at).y += isSeated ? 0 : HOVER[land] + sway * Math.sin(bob)
    if (!isSeated) vehicles.put(matrix.compose(place, turnBy(0), scale), rider.boardColour)
    matrix.compose(place, turnBy(pose?.bow ?? 0), scale)
    const speed = Math.hypot(...avatar.velocity)
    const copy = { key: avatar.id, asset: looks.model, position: avatar.position, distance, speed }
    faces.put(avatar.id, matrix)
    if (looks.model !== '' && models.putWorn(copy, matrix)) return
    if (pose) {
      torsos.put(matrix, colour)
      putArm(leftArms, -1, pose.left, colour)
      putArm(rightArms, 1, pose.right, colour)
    } else jackets.put(matrix, colour)
    ;(isSeated ? seated : standing).put(matrix)
    hats[looks.hat % hats.length].put(matrix, colour)
  }

  return (sightings, seconds, clock) => {
    frame++
    for (const part of [...parts, distant, trails, faces]) part.restart()
    for (let rank = 0; rank < Math.min(sightings.length, MAX_RIDERS); rank++) {
      const { avatar, at, size, isSeated } = sightings[rank]
      const rider = riderOf(avatar)
      if (rank >= MAX_DETAILED) {
        rider.heading = facingOf(avatar, rider.heading)
        const [sin, cos] = [size * Math.sin(rider.heading), size * Math.cos(rider.heading)]
        matrix.set(cos, 0, sin, at.x, 0, size, 0, at.y + HOVER[land], -sin, 0, cos, at.z, 0, 0, 0, 1)
        distant.put(matrix, rider.colour)
        continue
      }
      steer(rider, avatar, terrain, seconds)
      putDetailed(rider, sightings[rank], clock)
      const height = at.y - terrain.heightAt(avatar.position[0], avatar.position[2])
      shadows.put(at.x, at.z, (0.75 * size) / (1 + 0.3 * Math.abs(height)))
      if (rank >= MAX_TRAILS || isSeated) rider.trail.length = 0
      else {
        extendTrail(rider.trail, avatar.position, seconds)
        trails.put(rider.trail, at, rider.colour, size)
      }
    }
    if (riders.size > sightings.length) for (const [id, { shownIn }] of riders) if (shownIn !== frame) riders.delete(id)
  }
}
