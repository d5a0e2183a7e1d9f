// Writes running states, and starts and ends this peer's runs as the states in force name it or another.
import type { Core } from '../wiring.js'
import { ZERO } from '../../model/maths.js'
import { Drive } from '../motion/drive.js'
import { keyframeAt } from '../motion/keyframe.js'
import { MAX_SECONDS } from '../../wire/record-codec.js'
import type { Mode, Pose, State } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Address } from '../../messaging/router.js'
import { Run } from './run.js'
import { nextCount } from '../../crdt/succession.js'

/** A state that is older was not meant for a handover, and its object has stood still for all who saw it. */
const MAX_CATCH_UP_MS = 2000

type Standing = Pick<State, 'mode' | 'authority'> & Partial<Pick<State, 'isExpired'>>

const FREE: Standing = { mode: 'free', authority: 0 }

export class Authority {
  readonly running = new Set<LiveObject>()

  constructor(private readonly core: Core) {}

  /** Whether this peer has all that it takes. */
  canRun(object: LiveObject): boolean {
    const { behaviours, bodies } = this.core
    const hasAll = object.blueprint.behaviours?.every(({ type }) => Object.hasOwn(behaviours, type)) ?? true
    return hasAll && !(object.isDynamic && bodies.isUnavailable)
  }

  /** Takes it without being handed it. */
  seize(object: LiveObject, mode: Mode, settleMs: number): void {
    const { now, incarnation } = this.core
    this.write(object, { mode, authority: incarnation }, 1)
    if (object.run) object.run.servesFrom = now + settleMs
  }

  /** Stops here before the successor starts, so nothing is done twice or lost in between. */
  handOver(objects: readonly LiveObject[], successor: Address, mode: Mode = 'stewarded'): void {
    for (const object of objects) this.write(object, { mode, authority: successor.incarnation }, 1)
    if (successor.incarnation !== this.core.incarnation) this.core.stateTransfer.send(successor, objects)
  }

  free(object: LiveObject): void {
    this.write(object, FREE, 1)
  }

  expire(object: LiveObject): void {
    this.write(object, { ...FREE, isExpired: true }, 1)
  }

  /** For a root that a container has come around, or left. Only its owner may move it, but anyone may say where it is. */
  rehouse(object: LiveObject, zone: number): void {
    const standing = object.run ? { mode: object.run.mode, authority: this.core.incarnation } : FREE
    this.write(object, standing, object.run ? 0 : 1, [object.placeBasis, zone])
  }

  checkpoint(object: LiveObject): void {
    if (object.run) this.write(object, { mode: object.run.mode, authority: this.core.incarnation }, 0)
  }

  reconcile(object: LiveObject): void {
    const { now, incarnation, hands } = this.core
    const { state, run } = object
    if (state?.authority !== incarnation || object.isDead) {
      this.running.delete(object)
      object.run = undefined
    } else if (run && state.incarnation === incarnation) {
      run.mode = state.mode
      run.epoch = state.epoch
    } else if (run?.epoch !== state.epoch) {
      const elapsedMs = Math.max(0, Math.min(MAX_CATCH_UP_MS, now - object.stateAt))
      object.run = new Run(state, now, elapsedMs)
      object.run.isAsleep = object.isAsleep
      this.running.add(object)
      // A body goes on from where it was, since a guess at the meantime could put it through the floor.
      const startAt = object.isDynamic ? now : now - elapsedMs
      if (!hands.has(object)) this.startDrive(object, object.anchor, startAt)
    }
    hands.reconcile(object)
    if (!object.run && !hands.has(object)) this.core.motionSender.endDrive(object)
  }

  /** Where it is by the latest word, not as it is shown. */
  latestPose(object: LiveObject): Pose {
    const { now, gravity } = this.core
    return object.drive?.poseAt(now, gravity) ?? object.track?.latestPose(now, gravity) ?? object.anchor
  }

  /** For whoever takes it over: a hand that never heard of the last edit must not undo it. */
  startingPose(object: LiveObject): Pose {
    return this.core.motionReceiver.isBehindEdit(object) ? object.anchor : this.latestPose(object)
  }

  startDrive(object: LiveObject, pose: Pose, at: number): void {
    this.core.motionSender.startDrive(object, new Drive(keyframeAt(at, pose)))
  }

  private write(object: LiveObject, standing: Standing, epochs: 0 | 1, rehoused = object.state?.memory.rehoused): void {
    const { batcher, now } = this.core
    const { id, state, run } = object
    const [epoch, sequence] = [nextCount(state?.epoch, epochs), nextCount(state?.sequence)]
    if (object.removal) return
    const memory = { ...(run?.memoryAt(now, epochs > 0) ?? this.inherited(object)), rehoused }
    const isAsleep = run?.isAsleep ?? (object.isAsleep && standing.mode === 'free')
    const place = this.placeFor(object, standing.mode)
    batcher.change(object, {
      kind: 'state',
      id,
      epoch,
      sequence,
      isExpired: false,
      isAsleep,
      place,
      memory,
      ...standing
    })
    object.orphanedAt = undefined
    this.reconcile(object)
  }

  /** The clock of an object whose authority crashed has gone on for all who watched it. */
  private inherited({ state, stateAt }: LiveObject): State['memory'] {
    if (state?.memory.time === undefined || state.mode === 'free') return state?.memory ?? {}
    return {
      ...state.memory,
      time: Math.min(MAX_SECONDS, Math.round(1000 * state.memory.time + Math.max(0, this.core.now - stateAt)) / 1000)
    }
  }

  private placeFor(object: LiveObject, mode: Mode): State['place'] {
    const { rooms, person, hands } = this.core
    const movesItself = object.isDynamic || object.blueprint.moves === true
    if (!object.mayMove(person) || !(movesItself || object.statePlace || hands.has(object))) return undefined
    const { position, rotation, ...motion } = this.startingPose(object)
    const keepsMoving = hands.has(object) || (movesItself && mode !== 'held')
    const { velocity, spin } = keepsMoving ? motion : { velocity: ZERO, spin: ZERO }
    const isUnmoved = !object.state && !object.drive && !object.track
    if (isUnmoved) return undefined
    return { position, rotation, velocity, spin, zone: rooms.zoneAt(position, object), basis: object.placeBasis }
  }
}
