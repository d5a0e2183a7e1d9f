// Steps this peer's own awake bodies. All else that is near is a fixed body if it rests, or else a kinematic one.
import { radiusOf, type Frame } from '../../crdt/frames.js'
import { add, distance, ZERO } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { keyframeAt, type Keyframe } from '../motion/keyframe.js'
import type { LiveObject } from '../objects/live-object.js'
import type { PhysicsEngine } from './engine.js'
import type { Needs } from './needs.js'
import type { Slopes } from './slopes.js'
import type { Body, Space } from './space.js'

const STEP_MS = 1000 / 30
/** A peer that is further behind slows its bodies down rather than fall behind for good. */
const MAX_STEPS = 3
/** Around this peer's own bodies: more than they cross between two looks. */
const REACH_METRES = 8
/** The engine counts in 32 bits, which are exact to a tenth of a millimetre this far from its origin. */
const MAX_DRIFT_METRES = 1000
const IDLE_MS = 3000

type Parts = Needs<'host' | 'runs' | 'hands' | 'gravity' | 'drives' | 'poses' | 'surroundings' | 'hills' | 'terrain'>

export class Bodies {
  private engine: PhysicsEngine | undefined = undefined
  private isAskedFor = false
  isUnavailable = false
  private space: Space | undefined = undefined
  private slopes: Slopes | undefined = undefined
  private readonly bodies = new Map<LiveObject | string, Body>()
  /** The keyframe that each own body was last read as: any other was set from outside. */
  private readonly own = new Map<LiveObject, Keyframe | undefined>()
  private steppedAt = 0

  constructor(private readonly parts: Parts) {}

  get deadline(): number {
    return this.own.size > 0 ? Math.ceil(this.steppedAt + STEP_MS) : Infinity
  }

  use(engine: PhysicsEngine | undefined): void {
    this.engine = engine
    this.isUnavailable = engine === undefined
  }

  isOwn(object: LiveObject): boolean {
    const run = this.parts.runs.get(object)
    return object.isDynamic && run?.mode === 'stewarded' && !run.isAsleep && !this.parts.hands.has(object)
  }

  isResting(object: LiveObject): boolean {
    return this.own.has(object) && this.bodies.get(object)!.isSleeping
  }

  /** Brings the engine's bodies in line with the objects. */
  tick(): void {
    const { surroundings, host, now, gravity, hills, terrain, runs, drives } = this.parts
    const own = [...runs.keys()].filter(object => this.isOwn(object))
    if (!this.isAskedFor && (own.length > 0 || surroundings.solids.some(object => object.isDynamic))) {
      this.isAskedFor = true
      host.loadPhysics()
    }
    const first = own.length > 0 ? drives.get(own[0])!.key.position : undefined
    if (this.space && (first ? distance(first, this.space.origin) > MAX_DRIFT_METRES : now - this.steppedAt > IDLE_MS))
      this.close()
    if (this.own.size === 0 && first) this.steppedAt = now
    for (const object of this.own.keys()) if (!this.isOwn(object)) this.own.delete(object)
    if (!this.engine || !first) return
    this.space ??= new this.engine.Space(first, gravity, STEP_MS / 1000)
    if (hills || terrain) this.slopes ??= new this.engine.Slopes(this.space, this.parts)
    this.furnish(this.space, own)
  }

  step(): void {
    const { now, gravity, drives } = this.parts
    const { space } = this
    if (!space || now < this.deadline) return
    this.steppedAt = Math.max(this.steppedAt, now - MAX_STEPS * STEP_MS)
    while (this.steppedAt + STEP_MS <= now) {
      this.steppedAt += STEP_MS
      this.carry()
      let awake = 0
      for (const key of this.own.values()) if (key?.velocity !== ZERO) awake++
      space.step(awake)
      for (const [object, former] of this.own) {
        const body = this.bodies.get(object)!
        if (former?.velocity === ZERO && body.isSleeping) continue
        const pose = body.pose()
        const fall = (former?.velocity[1] ?? 0) - pose.velocity[1]
        const isFalling = gravity !== 0 && Math.abs(fall / (gravity * STEP_MS * 0.001) - 1) < 0.1
        this.own.set(object, (drives.get(object)!.key = keyframeAt(this.steppedAt, pose, isFalling)))
      }
    }
  }

  /** After a revision has changed it. The next tick makes its body anew. */
  forget(object: LiveObject): void {
    const body = this.bodies.get(object)
    if (body) this.space!.remove(body)
    this.bodies.delete(object)
    this.own.delete(object)
  }

  close(): void {
    this.space?.free()
    this.space = this.slopes = undefined
    this.bodies.clear()
    this.own.clear()
  }

  private furnish(space: Space, own: readonly LiveObject[]): void {
    const { surroundings, drives, poses } = this.parts
    const low = [Infinity, Infinity, Infinity]
    const high = [-Infinity, -Infinity, -Infinity]
    const wanted = new Set<LiveObject | string>()
    for (const object of own) {
      const frame = poses.latestFrame(object)
      // The engine goes on from the keyframe, which a fast body has left far behind.
      const { position: start, velocity } = drives.get(object)!.key
      const [end, radius] = [add(frame.position, velocity, 0.3), radiusOf(object, frame)]
      for (const point of [start, end]) {
        for (let axis = 0; axis < 3; axis++) {
          low[axis] = Math.min(low[axis], point[axis] - radius)
          high[axis] = Math.max(high[axis], point[axis] + radius)
        }
      }
      const footing = this.slopes?.lay(start, end, radius)
      wanted.add(object)
      if (this.place(space, object, frame, 'dynamic') || !this.own.has(object)) this.own.set(object, undefined)
      if (footing) this.bodies.get(object)!.stand(footing)
      this.slopes?.unearth(object, frame, drives.get(object)!)
    }
    this.slopes?.sweep()
    const isNear = (point: Readonly<Vector3>, radius: number): boolean =>
      point.every((part, axis) => part > low[axis] - radius - REACH_METRES && part < high[axis] + radius + REACH_METRES)
    for (const object of surroundings.solids) {
      if (wanted.has(object)) continue
      const frame = poses.latestFrame(object)
      if (!isNear(frame.position, radiusOf(object, frame))) continue
      wanted.add(object)
      this.place(space, object, frame, this.isInMotion(object) ? 'kinematic' : 'fixed')
    }
    for (const { id, position } of surroundings.avatars) {
      if (!isNear(position, 0)) continue
      wanted.add(id)
      if (!this.bodies.has(id)) this.bodies.set(id, space.addAvatar(position))
    }
    for (const [name, body] of this.bodies) {
      if (wanted.has(name)) continue
      space.remove(body)
      this.bodies.delete(name)
    }
  }

  /** Says whether the body is new. */
  private place(space: Space, object: LiveObject, frame: Frame, kind: Body['kind']): boolean {
    let body = this.bodies.get(object)
    const isNew = !body?.fits(object, frame)
    if (!body || isNew) {
      if (body) space.remove(body)
      this.bodies.set(object, (body = space.add(object, frame, kind)))
    }
    body.become(kind)
    if (kind === 'fixed') body.put(frame)
    return isNew
  }

  /** Moves what the engine does not, and takes in what was set from outside. */
  private carry(): void {
    const { drives, poses } = this.parts
    for (const [object, key] of this.own) {
      const body = this.bodies.get(object)!
      if (!this.isOwn(object)) {
        this.own.delete(object)
        body.become('kinematic')
      } else if (drives.get(object)!.key !== key) {
        body.launch(drives.get(object)!.key)
        this.own.set(object, drives.get(object)!.key)
      }
    }
    for (const [name, body] of this.bodies)
      if (body.kind === 'kinematic' && typeof name !== 'string') body.lead(poses.latestFrame(name))
    for (const { id, position } of this.parts.surroundings.avatars) this.bodies.get(id)?.leadAvatar(position)
  }

  private isInMotion(object: LiveObject | undefined): boolean {
    return object !== undefined && (this.parts.poses.isMoving(object) || this.isInMotion(object.parent))
  }
}
