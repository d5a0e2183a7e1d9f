// A sleeping body has no authority and costs nothing. Whoever disturbs it takes it, with all that it touches.
import { frameOf, radiusOf, restingFrame, type Frame } from '../../crdt/frames.js'
import { AVATAR_HEIGHT } from '../../model/limits.js'
import { add, angleBetween, distance, length } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import type { Pose, Update } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import { Spheres, type Sphere } from './spheres.js'

/** Slower things only lean. */
const MIN_SPEED = 0.2
/** Until the next look, and a little. */
const LOOK_AHEAD_SECONDS = 0.15
/** Metres and radians together. */
const MIN_SHIFT = 0.01
const MARGIN_METRES = 0.05

type Bounds = Omit<Sphere<unknown>, 'item'>

type Parts = Needs<
  | 'runs'
  | 'authority'
  | 'stewards'
  | 'hands'
  | 'requestQueue'
  | 'bodies'
  | 'drives'
  | 'poses'
  | 'interest'
  | 'surroundings'
>

export class Waker {
  private sleepers = new Spheres<LiveObject>([])
  private readonly disturbed: Bounds[] = []
  /** Where each thing that this peer moves was when it last woke what it touched. */
  private seen = new Map<LiveObject, { pose: Pose; parts: Bounds[] }>()
  private builtFrom: readonly LiveObject[] | undefined = undefined

  constructor(private readonly parts: Parts) {}

  tick(): void {
    const { surroundings, bodies, drives, poses } = this.parts
    const disturbed = this.disturbed.splice(0)
    const seen = this.seen
    this.seen = new Map()
    if (this.index().all.length === 0) return
    const own = this.parts.hasAvatar ? surroundings.avatars[0] : undefined
    if (own && length(own.velocity) >= MIN_SPEED)
      disturbed.push(sweep(add(own.position, [0, AVATAR_HEIGHT / 2, 0]), AVATAR_HEIGHT / 2, own.velocity))
    for (const object of drives.keys()) {
      if (!object.blueprint.body && object.children.length === 0) continue
      const pose = poses.latest(object)
      const parts = this.boundsOf(object)
      const ahead = parts.map(({ centre, radius }) => sweep(centre, radius, pose.velocity))
      if (bodies.isOwn(object)) {
        if (length(pose.velocity) + length(pose.spin) * parts[0].radius >= MIN_SPEED) disturbed.push(...ahead)
        continue
      }
      // What a hand or a behaviour moves may carry others, however slowly it goes, and may jump.
      const before = seen.get(object) ?? { pose: object.anchor, parts: this.boundsOf(object, one => one.anchor) }
      const hasMoved =
        distance(before.pose.position, pose.position) + angleBetween(before.pose.rotation, pose.rotation) > MIN_SHIFT
      this.seen.set(object, hasMoved ? { pose, parts } : before)
      if (hasMoved) disturbed.push(...before.parts, ...ahead)
    }
    this.rouse(disturbed.flatMap(({ centre, radius }) => this.sleepers.touching(centre, radius)))
  }

  /** What a record would take from under other bodies. The tile's root wakes those, as the author may be gone. */
  unsettledBy(object: LiveObject, record: Update): Bounds[] {
    const reshapes = record.kind === 'edit' && Object.keys(record.changes).some(field => field !== 'props')
    const ends = record.kind === 'removal' || (record.kind === 'state' && record.isExpired)
    const matters = (reshapes || ends) && !object.isDead
    return matters && this.parts.interest.of(object.tile).isRoot ? this.boundsOf(object) : []
  }

  disturb(bounds: readonly Bounds[]): void {
    for (const one of bounds) this.disturbed.push(one)
  }

  wakeAround(object: LiveObject): void {
    this.disturb(this.boundsOf(object))
  }

  private boundsOf(object: LiveObject, poseOf = (one: LiveObject): Pose => this.parts.poses.latest(one)): Bounds[] {
    return solidParts(object).map(part => boundsIn(part, frameOf(part, poseOf)))
  }

  /** At its authority. */
  wake(object: LiveObject): void {
    const run = this.parts.runs.get(object)
    if (!run?.isAsleep) return
    run.isAsleep = false
    this.parts.authority.checkpoint(object)
  }

  private rouse(seeds: ReadonlyArray<Sphere<LiveObject>>): void {
    const { authority, requestQueue, stewards, runs } = this.parts
    const fresh = seeds.filter(({ item }) => isDormant(item) && !requestQueue.isAsking(item))
    for (const { item: object } of fresh.length > 0 ? this.sleepers.chain(fresh, new Set()) : []) {
      if (!isDormant(object) || this.parts.hands.has(object)) continue
      if (runs.get(object)) this.wake(object)
      else if (!object.isFree) {
        if (!requestQueue.isAsking(object)) requestQueue.ask(object, { verb: 'wake' })
      } else if (stewards.isAcquainted(object.tile)) authority.seize(object, 'stewarded', 0)
    }
  }

  private index(): Spheres<LiveObject> {
    const { solids } = this.parts.surroundings
    if (solids === this.builtFrom) return this.sleepers
    this.builtFrom = solids
    const spheres = solids.filter(isDormant).map(item => ({ item, ...boundsIn(item, restingFrame(item)) }))
    return (this.sleepers = new Spheres(spheres))
  }
}

function boundsIn(object: LiveObject, frame: Frame): Bounds {
  return { centre: frame.position, radius: radiusOf(object, frame) + MARGIN_METRES }
}

function sweep(centre: Readonly<Vector3>, radius: number, velocity: Readonly<Vector3>): Bounds {
  const seconds = LOOK_AHEAD_SECONDS / 2
  return { centre: add(centre, velocity, seconds), radius: radius + length(velocity) * seconds }
}

/** Asleep, or not yet taken up by anyone. */
function isDormant(object: LiveObject): boolean {
  return object.isDynamic && !object.isDead && (object.isAsleep || object.isFree)
}

function solidParts(object: LiveObject): LiveObject[] {
  return [...(object.blueprint.body ? [object] : []), ...object.children.flatMap(solidParts)]
}
