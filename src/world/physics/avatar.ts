// What objects do to this peer's own avatar: walls stop it, seats carry it, and teleporters send it elsewhere.
import { MAX_COORDINATE, type Motion } from '../../../overlay/index.js'
import { halfSize, radiusOf } from '../../crdt/frames.js'
import { isMap } from '../../model/json.js'
import { AVATAR_HEIGHT } from '../../model/limits.js'
import { add, distance, inWorld, length, rotate, scaled } from '../../model/maths.js'
import type { Json, Vector3 } from '../../model/objects.js'
import type { EventRecord } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import { slide, type Wall } from './walls.js'

/** Further than the avatar glides before the next tick. */
const GLIDE_SECONDS = 0.15
/** An object moves only avatars that are this near to it, whatever its state says. */
const REACH_METRES = 10
/** A longer way at the speed limit is a jump, which no wall stops. */
const MAX_WAY_SECONDS = 1

export class Avatar {
  seat: LiveObject | undefined = undefined
  /** The glide that was last checked against the walls. */
  private glide?: { position: Readonly<Vector3>; velocity: Readonly<Vector3>; at: number }

  constructor(private readonly parts: Needs<'overlay' | 'hands' | 'poses' | 'surroundings' | 'views'>) {}

  move(motion: Motion): void {
    const { overlay, now, rules, surroundings } = this.parts
    if (this.seat) return this.ride(this.seat, motion)
    if (!this.parts.hasAvatar || surroundings.solids.length === 0) return overlay.move(now, motion)
    const from = this.reached(overlay.self(now).position)
    const isJump = distance(from, motion.position) > rules.maxSpeed * MAX_WAY_SECONDS
    const position = isJump ? motion.position : this.slid(from, motion.position)
    const velocity = motion.velocity && this.stopped(position, motion.velocity)
    const acceleration = velocity === motion.velocity ? motion.acceleration : undefined
    overlay.move(now, { ...motion, position, velocity, acceleration })
    this.noteGlide()
  }

  tick(): void {
    if (!this.parts.hasAvatar) return
    const { overlay, now, surroundings } = this.parts
    const { position: glided, velocity } = overlay.self(now)
    const seat =
      this.seat && this.offsetOn(this.seat) ? this.seat : surroundings.seats.find(seat => this.offsetOn(seat))
    const hasAlighted = this.seat && !seat
    this.seat = seat
    if (seat) return this.ride(seat, {})
    const position = this.reached(glided)
    const allowed = hasAlighted ? scaled(velocity, 0) : this.stopped(position, velocity)
    if (allowed !== velocity || position !== glided) overlay.move(now, { position, velocity: allowed })
    this.noteGlide()
  }

  /** The place comes from the signed definition, so an event can only set off what the owner built. */
  obey({ name, by, isOfBehaviour }: EventRecord, object: LiveObject): void {
    if (name !== 'teleported' || !isOfBehaviour || by !== this.parts.peerId || !this.isWithinReach(object)) return
    const to = object.blueprint.behaviours?.find(({ type }) => type === 'teleporter')?.to
    if (!isVector(to) || !this.parts.hasAvatar) return
    this.seat = undefined
    this.parts.overlay.teleport(this.parts.now, to)
  }

  private ride(seat: LiveObject, { orientation, animation }: Partial<Motion>): void {
    const { overlay, now } = this.parts
    const offset = this.offsetOn(seat)
    if (!offset) return
    const feetAt = (at: number): Vector3 => {
      const { position, rotation } = this.parts.poses.shownFrame(seat, at)
      return inWorld(add(position, rotate(rotation, offset)))
    }
    const position = feetAt(now)
    const velocity = scaled(add(feetAt(now + 1000 * GLIDE_SECONDS), position, -1), 1 / GLIDE_SECONDS)
    overlay.move(now, { position, velocity, orientation, animation })
  }

  private offsetOn(seat: LiveObject): Vector3 | undefined {
    const { riders } = seat.props
    const offset = isMap(riders) && !seat.isDead ? riders[this.parts.peerId] : undefined
    return isVector(offset) && this.isWithinReach(seat, offset) ? offset : undefined
  }

  private isWithinReach(object: LiveObject, offset?: Vector3): boolean {
    const { overlay, now } = this.parts
    const frame = this.parts.poses.shownFrame(object, now)
    const reach = radiusOf(object, frame) + REACH_METRES
    return distance(overlay.self(now).position, frame.position) <= reach && (!offset || length(offset) <= reach)
  }

  private noteGlide(): void {
    const { position, velocity } = this.parts.overlay.self(this.parts.now)
    this.glide = { position, velocity, at: this.parts.now }
  }

  /** `glided`, unless a late tick let the avatar glide through a wall. If it has left its glide, it has jumped. */
  private reached(glided: Readonly<Vector3>): Readonly<Vector3> {
    if (!this.glide?.velocity.some(Boolean)) return glided
    const { position, velocity, at } = this.glide
    const seconds = (this.parts.now - at) / 1000
    const isUnchecked = seconds > GLIDE_SECONDS && distance(add(position, velocity, seconds), glided) < 0.05
    return isUnchecked ? this.slid(position, glided) : glided
  }

  /** The same velocity if nothing is in its way. */
  private stopped(position: Readonly<Vector3>, velocity: Readonly<Vector3>): Readonly<Vector3> {
    if (!velocity.some(Boolean)) return velocity
    const free = add(position, velocity, GLIDE_SECONDS * Math.min(1, this.parts.rules.maxSpeed / length(velocity)))
    const end = this.slid(position, free)
    if (end === free) return velocity
    return scaled(add(end, position, -1), distance(end, position) < 0.005 ? 0 : 1 / GLIDE_SECONDS)
  }

  private slid(from: Readonly<Vector3>, to: Readonly<Vector3>): Readonly<Vector3> {
    const reach = distance(from, to) + AVATAR_HEIGHT
    const walls: Wall[] = []
    for (const object of this.parts.surroundings.walls) {
      const frame = this.parts.views.frameOf(object)
      if (distance(frame.position, from) > reach + radiusOf(object, frame) || this.parts.hands.has(object)) continue
      walls.push({ ...frame, half: halfSize(object, frame), isRound: object.shape !== 'box' })
    }
    return slide(walls, from, to)
  }
}

function isVector(value: Json | undefined): value is Vector3 {
  const isCoordinate = (part: Json): boolean => typeof part === 'number' && Math.abs(part) <= MAX_COORDINATE
  return Array.isArray(value) && value.length === 3 && value.every(isCoordinate)
}
