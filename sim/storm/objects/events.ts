// Numbered events: who sent each, who received it, and who should have.
import { distance } from '../../../src/model/maths.js'
import type { ObjectEvent, Vector3 } from '../../../src/world/index.js'
import { someOf } from '../../kernel/random.js'
import type { Editor } from './edits.js'
import { nameOf } from './census.js'
import type { Tracked, Numbered } from './history.js'
import { isPortable, QUIET_MS, type Harness, type Target } from './harness.js'
import type { Peer } from '../../engine/peer.js'

const EVENT = 'numbered'
/** One who stays near for this long after an event must get it. */
export const STAY_MS = 5000
/** Following every listener would cost more than the storm. */
const FOLLOWED = 6
const NEAR_RADII = 0.9
/** No avatar walks this far in a step. */
const JUMP_RADII = 0.1
/** From a room's centre, in lengths of its side: over a step's walk beyond its wall. */
const CLEAR_SIDES = 0.6

export class EventTracker {
  private readonly counts = new Map<Peer, number>()
  /** Where each peer is, and since when it has been placed, outside all rooms, and has not jumped. */
  private readonly courses = new Map<Peer, { position: Vector3; steadySinceMs: number }>()
  private awaited: Array<{ peer: Peer; tracked: Tracked; event: Numbered; untilMs: number }> = []

  constructor(
    private readonly harness: Harness,
    private readonly rooms: Editor['rooms']
  ) {}

  /** Delivery is required only on a network without faults. */
  emit(peer: Peer, target: Target, isSound: boolean): void {
    const { harness } = this
    const { tracked } = target
    const event = { sender: nameOf(peer), number: (this.counts.get(peer) ?? 0) + 1, object: tracked.id }
    if (harness.attempt(() => peer.world.emit(peer.now, tracked.id, EVENT, event)) !== undefined) return
    this.counts.set(peer, event.number)
    // A room hides its events, also from one who still holds a copy of the object from before it was carried in.
    if (!isSound || !isPortable(target) || !this.isOutside(target.view.position)) return
    const listeners = harness.actors.filter(each => this.isListening(each, tracked, target.view.position))
    const untilMs = harness.simulation.now + STAY_MS
    for (const each of someOf(harness.random, listeners, FOLLOWED))
      this.awaited.push({ peer: each, tracked, event, untilMs })
  }

  heard(peer: Peer, { name, data }: ObjectEvent): void {
    if (name !== EVENT) return
    const { heard } = this.harness.history
    const event = data as unknown as Numbered
    if (heard.get(nameOf(peer))?.push(event) === undefined) heard.set(nameOf(peer), [event])
  }

  step(): void {
    const { simulation, history } = this.harness
    for (const peer of simulation.peers) {
      const { position } = peer.overlay.self(peer.now)
      const before = this.courses.get(peer)
      const isSteady =
        before !== undefined &&
        peer.overlay.isPlaced &&
        distance(before.position, position) < JUMP_RADII * simulation.settings.aoi &&
        this.isOutside(position)
      this.courses.set(peer, { position, steadySinceMs: isSteady ? before.steadySinceMs : simulation.now })
    }
    this.awaited = this.awaited.filter(({ peer, tracked, event, untilMs }) => {
      if (!peer.isAlive || !this.isListening(peer, tracked)) return false
      if (simulation.now < untilMs) return true
      history.owed.push({ ...event, receiver: nameOf(peer) })
      return false
    })
  }

  /** With `hint`, the object's rough position, distant peers need not be asked. */
  private isListening(peer: Peer, tracked: Tracked, hint?: Readonly<Vector3>): boolean {
    const { simulation } = this.harness
    const course = this.courses.get(peer)
    if (course === undefined || simulation.now - course.steadySinceMs < QUIET_MS) return false
    const isNear = (place: Readonly<Vector3>): boolean =>
      distance(place, course.position) <= NEAR_RADII * simulation.settings.aoi
    if ((hint !== undefined && !isNear(hint)) || !this.harness.isQuiet(tracked)) return false
    const view = peer.world.find(peer.now, tracked.id)
    return view !== undefined && isNear(view.position) && this.isOutside(view.position)
  }

  private isOutside(point: Readonly<Vector3>): boolean {
    return this.rooms.every(({ position, metres }) =>
      [0, 2].some(axis => Math.abs(point[axis] - position[axis]) > CLEAR_SIDES * metres)
    )
  }
}
