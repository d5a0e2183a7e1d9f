// Numbered events: who sent which, who got which, and who was bound to.
import type { ObjectEvent } from '../../../src/world/index.js'
import { someOf } from '../../kernel/random.js'
import type { SimulatedPeer } from '../../engine/simulation.js'
import type { Building } from './building.js'
import { apart, nameOf } from './census.js'
import type { Entry, Numbered } from './history.js'
import { isPortable, QUIET_MS, type Stage, type Target } from './stage.js'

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

export class Announcing {
  private readonly counts = new Map<SimulatedPeer, number>()
  /** Where each peer is, and since when it has been placed, outside all rooms, and has not jumped. */
  private readonly courses = new Map<SimulatedPeer, { position: SimulatedPeer['position']; steadySinceMs: number }>()
  private awaited: Array<{ peer: SimulatedPeer; entry: Entry; event: Numbered; untilMs: number }> = []

  constructor(
    private readonly stage: Stage,
    private readonly rooms: Building['rooms']
  ) {}

  /** Only on a sound network is anyone bound to get it. */
  emit(peer: SimulatedPeer, target: Target, isSound: boolean): void {
    const { stage } = this
    const { entry } = target
    const event = { sender: nameOf(peer), number: (this.counts.get(peer) ?? 0) + 1, object: entry.id }
    if (stage.attempt(() => peer.world.emit(peer.now, entry.id, EVENT, event)) !== undefined) return
    this.counts.set(peer, event.number)
    // A room hides its events, also from one who still holds a copy of the object from before it was carried in.
    if (!isSound || !isPortable(target) || !this.isOutside(target.view.position)) return
    const listeners = stage.actors.filter(each => this.isListening(each, entry, target.view.position))
    const untilMs = stage.simulation.now + STAY_MS
    for (const each of someOf(stage.random, listeners, FOLLOWED))
      this.awaited.push({ peer: each, entry, event, untilMs })
  }

  heard(peer: SimulatedPeer, { name, data }: ObjectEvent): void {
    if (name !== EVENT) return
    const { heard } = this.stage.ledger
    const event = data as unknown as Numbered
    if (heard.get(nameOf(peer))?.push(event) === undefined) heard.set(nameOf(peer), [event])
  }

  step(): void {
    const { simulation, ledger } = this.stage
    for (const peer of simulation.peers) {
      const { position } = peer.overlay.self(peer.now)
      const before = this.courses.get(peer)
      const isSteady =
        before !== undefined &&
        peer.overlay.isPlaced &&
        apart(before.position, position) < JUMP_RADII * simulation.settings.aoi &&
        this.isOutside(position)
      this.courses.set(peer, { position, steadySinceMs: isSteady ? before.steadySinceMs : simulation.now })
    }
    this.awaited = this.awaited.filter(({ peer, entry, event, untilMs }) => {
      if (!peer.isAlive || !this.isListening(peer, entry)) return false
      if (simulation.now < untilMs) return true
      ledger.owed.push({ ...event, receiver: nameOf(peer) })
      return false
    })
  }

  /** `hint` spares asking those who are far from the object. */
  private isListening(peer: SimulatedPeer, entry: Entry, hint?: Readonly<SimulatedPeer['position']>): boolean {
    const { simulation } = this.stage
    const course = this.courses.get(peer)
    if (course === undefined || simulation.now - course.steadySinceMs < QUIET_MS) return false
    const isNear = (place: NonNullable<typeof hint>): boolean =>
      apart(place, course.position) <= NEAR_RADII * simulation.settings.aoi
    if ((hint !== undefined && !isNear(hint)) || !this.stage.isQuiet(entry)) return false
    const view = peer.world.find(peer.now, entry.id)
    return view !== undefined && isNear(view.position) && this.isOutside(view.position)
  }

  private isOutside(point: Readonly<SimulatedPeer['position']>): boolean {
    return this.rooms.every(({ position, metres }) =>
      [0, 2].some(axis => Math.abs(point[axis] - position[axis]) > CLEAR_SIDES * metres)
    )
  }
}
