// A sleeping body has no authority and costs nothing. Whoever disturbs it takes it, with all that it touches.
import type { Core } from '../core.js'
import { add, angleBetween, distance, length } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import type { Pose } from '../../wire/records.js'
import type { Entry, Layer } from '../objects/live-object.js'
import { frameOf, radiusOf, restingFrame } from '../../crdt/frames.js'
import { Spheres, type Sphere } from './spheres.js'
import { AVATAR_HEIGHT } from './walls.js'

/** Slower things only lean. */
const MIN_SPEED = 0.2
/** Until the next look, and a little. */
const LOOK_AHEAD_SECONDS = 0.15
/** Metres and radians together. */
const MIN_SHIFT = 0.01
const MARGIN_METRES = 0.05

type Bounds = Omit<Sphere<unknown>, 'item'>

export class Waking {
  private sleepers = new Spheres<Entry>([])
  private readonly disturbed: Bounds[] = []
  /** Where each thing that this peer moves was when it last woke what it touched. */
  private seen = new Map<Entry, { pose: Pose; parts: Bounds[] }>()
  private builtFrom: readonly Entry[] | undefined = undefined

  constructor(private readonly core: Core) {}

  tick(): void {
    const { streaming, authority, surroundings, bodies } = this.core
    const disturbed = this.disturbed.splice(0)
    const seen = this.seen
    this.seen = new Map()
    if (this.index().all.length === 0) return
    const { position, velocity } = surroundings.avatars[0]
    if (length(velocity) >= MIN_SPEED)
      disturbed.push(sweep(add(position, [0, AVATAR_HEIGHT / 2, 0]), AVATAR_HEIGHT / 2, velocity))
    for (const entry of streaming.driven) {
      if (!entry.blueprint.body && entry.children.length === 0) continue
      const pose = authority.latestPose(entry)
      const parts = this.boundsOf(entry)
      const ahead = parts.map(({ centre, radius }) => sweep(centre, radius, pose.velocity))
      if (bodies.isOwn(entry)) {
        if (length(pose.velocity) + length(pose.spin) * parts[0].radius >= MIN_SPEED) disturbed.push(...ahead)
        continue
      }
      // What a hand or a behaviour moves may carry others, however slowly it goes, and may jump.
      const before = seen.get(entry) ?? { pose: entry.anchor, parts: this.boundsOf(entry, one => one.anchor) }
      const hasMoved =
        distance(before.pose.position, pose.position) + angleBetween(before.pose.rotation, pose.rotation) > MIN_SHIFT
      this.seen.set(entry, hasMoved ? { pose, parts } : before)
      if (hasMoved) disturbed.push(...before.parts, ...ahead)
    }
    this.rouse(disturbed.flatMap(({ centre, radius }) => this.sleepers.touching(centre, radius)))
  }

  /** The bodies that a record would take from under others. The shelf's root answers for them, as their author may be gone. */
  unsettledBy(entry: Entry, record: Layer): Bounds[] {
    const reshapes = record.kind === 'edit' && Object.keys(record.changes).some(field => field !== 'props')
    const ends = record.kind === 'removal' || (record.kind === 'state' && record.isExpired)
    return (reshapes || ends) && !entry.isDead && this.core.plans.of(entry.shelf).isRoot ? this.boundsOf(entry) : []
  }

  disturb(bounds: readonly Bounds[]): void {
    for (const one of bounds) this.disturbed.push(one)
  }

  boundsOf(entry: Entry, poseOf = (one: Entry): Pose => this.core.authority.latestPose(one)): Bounds[] {
    return solidParts(entry).map(part => {
      const frame = frameOf(part, poseOf)
      return { centre: frame.position, radius: radiusOf(part, frame) + MARGIN_METRES }
    })
  }

  /** At its authority. */
  wake(entry: Entry): void {
    if (!entry.run?.isAsleep) return
    entry.run.isAsleep = false
    this.core.authority.checkpoint(entry)
  }

  private rouse(seeds: ReadonlyArray<Sphere<Entry>>): void {
    const { authority, asking, stewarding } = this.core
    const fresh = seeds.filter(({ item }) => isDormant(item) && !asking.isAsking(item))
    for (const { item: entry } of fresh.length > 0 ? this.sleepers.chain(fresh, new Set()) : []) {
      if (!isDormant(entry) || this.core.hands.has(entry)) continue
      if (entry.run) this.wake(entry)
      else if (!entry.isFree) {
        if (!asking.isAsking(entry)) asking.ask(entry, { verb: 'wake' })
      } else if (stewarding.isAcquainted(entry.shelf)) authority.seize(entry, 'stewarded', 0)
    }
  }

  private index(): Spheres<Entry> {
    const { solids } = this.core.surroundings
    if (solids === this.builtFrom) return this.sleepers
    this.builtFrom = solids
    const spheres = solids.filter(isDormant).map(item => {
      const frame = restingFrame(item)
      return { item, centre: frame.position, radius: radiusOf(item, frame) + MARGIN_METRES }
    })
    return (this.sleepers = new Spheres(spheres))
  }
}

function sweep(centre: Readonly<Vector3>, radius: number, velocity: Readonly<Vector3>): Bounds {
  return {
    centre: add(centre, velocity, LOOK_AHEAD_SECONDS / 2),
    radius: radius + (length(velocity) * LOOK_AHEAD_SECONDS) / 2
  }
}

/** Asleep, or not yet taken up by anyone. */
function isDormant(entry: Entry): boolean {
  return entry.isDynamic && !entry.isDead && (entry.isAsleep || entry.isFree)
}

function solidParts(entry: Entry): Entry[] {
  return [...(entry.blueprint.body ? [entry] : []), ...entry.children.flatMap(solidParts)]
}
