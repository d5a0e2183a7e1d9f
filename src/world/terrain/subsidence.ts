// Wakes the bodies under which the ground has moved. Ground that merely pages in must leave a tower standing.
import { restingFrame, restingRadius } from '../../crdt/frames.js'
import type { Ground } from '../../model/land.js'
import type { LiveObject } from '../objects/live-object.js'
import { Spheres, type Sphere } from '../physics/spheres.js'
import type { Needs } from './needs.js'
import type { Patches } from './patches.js'

/** By then, all that lay on a tile when this peer came has arrived. */
const PAGED_IN_MS = 5000
/** A body may be falling asleep at a peer that has not heard of the change yet. */
const AGAIN_MS = 1000

export class Subsidence {
  /** With the time at which each is woken once more. */
  private readonly woken = new Map<LiveObject, number>()
  private readonly inspected = new WeakSet<LiveObject>()

  constructor(
    private readonly parts: Needs<'waker' | 'interest' | 'surroundings'>,
    private readonly patches: Patches,
    private readonly ground: Ground
  ) {}

  /** For points whose height has changed. Their author wakes what is on them, and so does the root of each tile. */
  moved(points: ReadonlyArray<readonly [x: number, z: number]>, isOwn: boolean): void {
    const { waker, surroundings, now } = this.parts
    for (const body of surroundings.solids) {
      if (!body.isDynamic || !(isOwn || this.looksAfter(body))) continue
      const [[x, , z], reach] = [body.anchor.position, restingRadius(body) + 1]
      if (!points.some(point => Math.abs(point[0] - x) < reach && Math.abs(point[1] - z) < reach)) continue
      waker.wakeAround(body)
      this.woken.set(body, now + AGAIN_MS)
    }
  }

  review(): void {
    const { waker, surroundings, now } = this.parts
    for (const [body, at] of this.woken) if (now >= at && this.woken.delete(body)) waker.wakeAround(body)
    const isDue = (body: LiveObject): boolean => {
      const [x, , z] = body.anchor.position
      return body.isAsleep && !this.inspected.has(body) && !!this.patches.find(x, z) && this.looksAfter(body)
    }
    const due = new Set(surroundings.solids.filter(isDue))
    if (due.size > 0) this.inspect(due)
  }

  /** The ground may have moved while nobody was near: wakes each heap that is buried, or that touches nothing firm. */
  private inspect(bodies: ReadonlySet<LiveObject>): void {
    const { waker, surroundings } = this.parts
    const solids = new Spheres(
      surroundings.solids.map(item => ({ item, centre: restingFrame(item).position, radius: restingRadius(item) }))
    )
    const clearance = ({ centre: [x, y, z] }: Sphere<LiveObject>): number => y - this.ground(x, z)
    const taken = new Set<Sphere<LiveObject>>()
    for (const seed of solids.all.filter(({ item }) => bodies.has(item))) {
      this.inspected.add(seed.item)
      const heap = solids.chain([seed], taken)
      const isAloft = heap.length > 0 && heap.every(one => one.item.isDynamic && clearance(one) > one.radius)
      if (isAloft || clearance(seed) < 0) waker.wakeAround(seed.item)
    }
  }

  private looksAfter({ tile }: LiveObject): boolean {
    const { interest, surroundings, now } = this.parts
    return interest.isRoot(tile) && surroundings.hasFollowed(tile, now - PAGED_IN_MS)
  }
}
