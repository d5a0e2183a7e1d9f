// Rapier, in the world's own terms.
import rapier from '@dimforge/rapier3d-compat'
import type { Collider, ColliderDesc, RigidBody, Rotation, Vector, World } from '@dimforge/rapier3d-compat'
import { halfSize, type Frame, type Placement } from '../../crdt/frames.js'
import { AVATAR_HEIGHT, AVATAR_RADIUS, MAX_OBJECT_SPEED } from '../../model/limits.js'
import { add, distance, UPRIGHT, ZERO } from '../../model/maths.js'
import type { Quaternion, Vector3 } from '../../model/objects.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'

const GROUND_HALF_METRES = 2000
const GROUND_DEPTH_METRES = 50
/** Rapier's collision groups: those that a collider is in, and in the low half those that it meets. */
const FLOOR_GROUPS = 0x0001ffff
const ALL_GROUPS = 0xffffffff
const ALL_BUT_FLOOR = 0xfffffffe
const DEFAULT_FRICTION = 0.6
/** Stands in for rolling friction, without which a ball never sleeps. */
const ANGULAR_DAMPING = 0.3
const ROUND_DAMPING = 1.2
/** Further than this in one step is a jump, which must not hurl what lies in between. */
const MAX_LEAD_METRES = 3
/** A thinner body could pass through a wall in one step, so its whole way is checked. */
const THIN_METRES = 0.7

/** With fewer, a tall stack can sway for ever. A heap of many does not need them, and cannot afford them. */
const ITERATIONS = 8
const QUICK_ITERATIONS = 4
const MANY_BODIES = 300
/** Metres a second. */
const RAPIER_MAX_SPEED = 400

const xyz = ([x, y, z]: Readonly<Vector3>): Vector => ({ x, y, z })
const xyzw = ([x, y, z, w]: Readonly<Quaternion>): Rotation => ({ x, y, z, w })

/**
 * Rapier's binding has no setter for its speed limit, and its `lengthUnit` would also put moving bodies to sleep. So the
 * limit is changed in the snapshot of an empty world, where no other number equals it.
 */
function emptyWorld(): World {
  const blank = new rapier.World(xyz(ZERO))
  const snapshot = blank.takeSnapshot()
  blank.free()
  const view = new DataView(snapshot.buffer, snapshot.byteOffset, snapshot.length)
  for (let at = 0; at + 4 <= snapshot.length; at++)
    if (view.getFloat32(at, true) === RAPIER_MAX_SPEED) view.setFloat32(at, MAX_OBJECT_SPEED, true)
  return rapier.World.restoreSnapshot(snapshot)
}

export class Space {
  readonly origin: Readonly<Vector3>
  private readonly world: World

  constructor(near: Readonly<Vector3>, gravity: number, stepSeconds: number) {
    this.origin = near.map(Math.round) as Vector3
    this.world = emptyWorld()
    this.world.gravity = { x: 0, y: -gravity, z: 0 }
    this.world.timestep = stepSeconds
    const ground = rapier.ColliderDesc.cuboid(GROUND_HALF_METRES, GROUND_DEPTH_METRES, GROUND_HALF_METRES)
    ground.setCollisionGroups(FLOOR_GROUPS)
    this.world.createCollider(
      ground.setTranslation(0, -this.origin[1] - GROUND_DEPTH_METRES, 0).setFriction(DEFAULT_FRICTION)
    )
  }

  add(object: LiveObject, frame: Frame, kind: Body['kind']): Body {
    const { mass = 1, friction = DEFAULT_FRICTION, bounce = 0 } = object.blueprint
    const half = halfSize(object, frame)
    const collider = this.shapeOf(object, half).setMass(mass).setFriction(friction).setRestitution(bounce)
    const body = this.create(frame, collider.setRestitutionCombineRule(rapier.CoefficientCombineRule.Max))
    body.setAngularDamping(object.shape === 'box' ? ANGULAR_DAMPING : ROUND_DAMPING)
    if (object.isDynamic && 2 * Math.min(...half) < THIN_METRES) body.enableCcd(true)
    const made = new Body(this, body, frame, formOf(object, frame))
    made.become(kind)
    return made
  }

  addAvatar(feet: Readonly<Vector3>): Body {
    const placement = avatarAt(feet)
    const column = rapier.ColliderDesc.cylinder(AVATAR_HEIGHT / 2, AVATAR_RADIUS).setFriction(0)
    const body = new Body(this, this.create(placement, column), placement, '')
    body.become('kinematic')
    return body
  }

  /** The hull of these points, which stays where it is. */
  addSolid(corners: readonly Vector3[]): Collider {
    const points = new Float32Array(corners.flatMap(corner => add(corner, this.origin, -1)))
    return this.world.createCollider(rapier.ColliderDesc.convexHull(points)!.setFriction(DEFAULT_FRICTION))
  }

  removeSolid(solid: Collider): void {
    this.world.removeCollider(solid, false)
  }

  remove({ body }: Body): void {
    this.world.removeRigidBody(body)
  }

  step(awakeCount: number): void {
    this.world.numSolverIterations = awakeCount > MANY_BODIES ? QUICK_ITERATIONS : ITERATIONS
    this.world.step()
  }

  free(): void {
    this.world.free()
  }

  private create({ position, rotation }: Placement, collider: ColliderDesc): RigidBody {
    const description = rapier.RigidBodyDesc.fixed().setTranslation(...add(position, this.origin, -1))
    const body = this.world.createRigidBody(description.setRotation(xyzw(rotation)))
    this.world.createCollider(collider, body)
    return body
  }

  /** Round shapes collide as round, however they are stretched. */
  private shapeOf({ shape }: LiveObject, [x, y, z]: Vector3): ColliderDesc {
    const { ColliderDesc } = rapier
    if (shape === 'sphere') return ColliderDesc.ball((x + y + z) / 3)
    if (shape === 'cylinder') return ColliderDesc.cylinder(y, (x + z) / 2)
    return shape === 'cone' ? ColliderDesc.cone(y, (x + z) / 2) : ColliderDesc.cuboid(x, y, z)
  }
}

/** The ground around a body. */
export interface Footing {
  /** The flat floor at height 0 bears it. */
  readonly isOnFloor: boolean
  readonly hasMoved: boolean
}

export class Body {
  kind: 'dynamic' | 'kinematic' | 'fixed' = 'fixed'
  private isOnFloor = true

  constructor(
    private readonly space: Space,
    readonly body: RigidBody,
    /** Where it was last put or led; undefined once the engine has moved it. */
    private placement: Placement | undefined,
    private readonly form: string
  ) {}

  get isSleeping(): boolean {
    return this.body.isSleeping()
  }

  fits(object: LiveObject, frame: Frame): boolean {
    return this.form === formOf(object, frame)
  }

  become(kind: Body['kind']): void {
    if (kind === this.kind) return
    const { Dynamic, KinematicPositionBased, Fixed } = rapier.RigidBodyType
    this.kind = kind
    this.body.setBodyType({ dynamic: Dynamic, kinematic: KinematicPositionBased, fixed: Fixed }[kind], true)
    if (kind === 'dynamic') this.placement = undefined
  }

  stand({ isOnFloor, hasMoved }: Footing): void {
    if (isOnFloor !== this.isOnFloor) this.body.collider(0).setCollisionGroups(isOnFloor ? ALL_GROUPS : ALL_BUT_FLOOR)
    this.isOnFloor = isOnFloor
    if (hasMoved) this.body.wakeUp()
  }

  put(placement: Placement): void {
    if (this.isAt(placement)) return
    this.body.setTranslation(xyz(add(placement.position, this.space.origin, -1)), true)
    this.body.setRotation(xyzw(placement.rotation), true)
    this.placement = this.kind === 'dynamic' ? undefined : placement
  }

  /** To there within the next step, pushing what is in the way. */
  lead(placement: Placement): void {
    if (!this.placement || distance(this.placement.position, placement.position) > MAX_LEAD_METRES)
      return this.put(placement)
    if (this.isAt(placement)) return
    this.body.setNextKinematicTranslation(xyz(add(placement.position, this.space.origin, -1)))
    this.body.setNextKinematicRotation(xyzw(placement.rotation))
    this.placement = placement
  }

  leadAvatar(feet: Readonly<Vector3>): void {
    this.lead(avatarAt(feet))
  }

  launch(pose: Pose): void {
    this.put(pose)
    this.body.setLinvel(xyz(pose.velocity), true)
    this.body.setAngvel(xyz(pose.spin), true)
  }

  pose(): Pose {
    const { body, space } = this
    const [at, turn] = [body.translation(), body.rotation()]
    const position = add(space.origin, [at.x, at.y, at.z])
    const rotation: Quaternion = [turn.x, turn.y, turn.z, turn.w]
    if (body.isSleeping()) return { position, rotation, velocity: ZERO, spin: ZERO }
    const [velocity, spin] = [body.linvel(), body.angvel()]
    return { position, rotation, velocity: [velocity.x, velocity.y, velocity.z], spin: [spin.x, spin.y, spin.z] }
  }

  private isAt({ position, rotation }: Placement): boolean {
    const last = this.placement
    return !!last && distance(last.position, position) === 0 && last.rotation.every((part, i) => part === rotation[i])
  }
}

function formOf(object: LiveObject, frame: Frame): string {
  return `${object.shape} ${halfSize(object, frame).join()}`
}

function avatarAt(feet: Readonly<Vector3>): Placement {
  return { position: add(feet, [0, AVATAR_HEIGHT / 2, 0]), rotation: UPRIGHT }
}
