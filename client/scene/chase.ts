// The camera follows the avatar from behind, and keeps on the avatar's side of walls, ceilings and rooms' bounds.
import { MathUtils, PerspectiveCamera, Ray, Vector3 } from 'three'
import type { Vector3 as Position } from '../../src/browser.js'
import { chestOf } from '../avatar/body.js'
import { firstHit, isInBox, rayBetween, spanOf } from '../objects/rays.js'
import type { Survey } from '../../kit/three/survey.js'
import { SKY_RADIUS } from './sky.js'

const FOCUS_HEIGHT = 2.2
/** More than the corners of the near plane stand out from the camera. */
const CLEARANCE = 0.35
export const NEAR = 0.2
export const FAR = 1.1 * SKY_RADIUS
const MAX_PITCH = 1.4
const OVER_GROUND = 1.2
const GROUND_STEP_METRES = 0.5
/** A cliff tilts the view no more than this slope does. */
const MAX_FALL = 0.9
/** The lens widens as a wall pushes the camera in, or a small room would be all avatar; and on an upright screen. */
const FIELD = { open: 55, cramped: 75 }
const UP = new Vector3(0, 1, 0)

/** Where the camera wants to be: behind this heading, and this high and far. */
export interface Chase {
  heading: number
  pitch: number
  distance: number
}

type Obstacles = Pick<Survey, 'walls' | 'rooms'>

/** How far a camera can go along the ray. It may not leave or enter a room, even by the door: it would see nothing. */
function freeWay(ray: Ray, { walls, rooms }: Obstacles, limit: number): number {
  let free = firstHit(ray, [...walls, ...rooms], limit, CLEARANCE)?.distance ?? limit
  for (const room of rooms) {
    if (!isInBox(ray.origin, room)) continue
    free = Math.min(free, Math.max(0, (spanOf(ray, room)?.[1] ?? Infinity) - CLEARANCE))
  }
  return free
}

export class ChaseCamera extends PerspectiveCamera {
  /** Metres from the point above the avatar that it looks at. */
  boom = Infinity
  #lagging: Chase | undefined
  #ceiling = Infinity
  #covered = [0, 0]
  /** Where in the world the scene's origin is. */
  readonly origin = new Vector3()

  constructor(private readonly groundAt: (x: number, z: number) => number) {
    super(FIELD.open, 1, NEAR, FAR)
  }

  follow(position: Position, desired: Chase, obstacles: Obstacles, seconds: number): void {
    const [x, y, z] = position
    // It looks down a slope, and a little up one.
    const fall =
      (this.groundAt(x, z) - this.groundAt(x - 12 * Math.sin(desired.heading), z - 12 * Math.cos(desired.heading))) / 12
    const tilt = (fall > 0 ? 0.9 : 0.4) * MathUtils.clamp(fall, -MAX_FALL, MAX_FALL)
    const goal = { ...desired, pitch: Math.min(MAX_PITCH, desired.pitch + tilt) }
    const lagging = (this.#lagging ??= { ...goal })
    for (const key of ['heading', 'pitch', 'distance'] as const) {
      lagging[key] = MathUtils.damp(lagging[key], goal[key], 7, seconds)
    }
    // The camera moves in at once for an obstacle, and eases back out.
    const ease = (value: number, limit: number): number =>
      value >= limit ? limit : MathUtils.damp(value, limit, 4, seconds)

    const chest = chestOf({ position })
    // The camera takes only half of a hop, so that the rider is seen to leave the ground.
    const focus = new Vector3(x, FOCUS_HEIGHT + y - Math.min((y - this.groundAt(x, z)) / 2, 0.7), z)
    const arm = new Vector3().setFromSphericalCoords(lagging.distance, Math.PI / 2 - lagging.pitch, lagging.heading)
    const top = focus.y + arm.y
    this.#ceiling = ease(this.#ceiling, chest.y + freeWay(new Ray(chest, UP), obstacles, top + 1 - chest.y))
    focus.y = Math.min(focus.y, this.#ceiling - 0.05)
    const wanted = focus.clone().add(arm)
    wanted.y = Math.max(wanted.y, this.#heightToSee(focus, wanted))

    const ray = rayBetween(focus, wanted)
    this.boom = ease(this.boom, freeWay(ray, obstacles, lagging.distance))
    this.origin.set(x, 0, z)
    ray.at(this.boom, this.position).sub(this.origin)
    this.lookAt(ray.at(-1, wanted).sub(this.origin))
    const cramp = 1 - MathUtils.smoothstep(this.boom / lagging.distance, 0.3, 0.9)
    const field = MathUtils.lerp(FIELD.open, FIELD.cramped, this.aspect < 1 ? 1 : cramp)
    this.fov = MathUtils.damp(this.fov, field, 5, seconds)
  }

  /** How high it must be over `place`, for no ridge or hollow's rim to come between it and the focus. */
  #heightToSee(focus: Vector3, place: Vector3): number {
    const steps = Math.ceil(focus.distanceTo(place) / GROUND_STEP_METRES)
    let height = -Infinity
    for (let step = 1; step <= steps; step++) {
      const share = step / steps
      const ground = this.groundAt(MathUtils.lerp(focus.x, place.x, share), MathUtils.lerp(focus.z, place.z, share))
      height = Math.max(height, focus.y + (ground - focus.y) / share + OVER_GROUND)
    }
    return height
  }

  /** Shifts the view, so that it is centred on the area that a side panel leaves free. */
  avoid(covered: readonly number[], seconds: number): void {
    this.#covered = this.#covered.map((pixels, side) => MathUtils.damp(pixels, covered[side], 12, seconds))
    const [right, bottom] = this.#covered
    this.setViewOffset(innerWidth, innerHeight, right / 2, bottom / 2, innerWidth, innerHeight)
  }

  /** The ray through a point of the page, in the world's coordinates. */
  rayThrough(clientX: number, clientY: number): Ray {
    const through = new Vector3((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight, 0.5).unproject(this)
    const ray = rayBetween(this.position, through)
    ray.origin.add(this.origin)
    return ray
  }
}
