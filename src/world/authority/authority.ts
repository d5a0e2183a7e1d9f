// Writes running states, and starts and ends this peer's runs as the states in force name it or another.
import { nextCount } from '../../crdt/succession.js'
import type { Address } from '../../messaging/messages.js'
import { ZERO } from '../../model/maths.js'
import { MAX_SECONDS } from '../../wire/record-codec.js'
import type { Mode, State } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import { isBehind } from './roles.js'
import { Run } from './run.js'

/** A state that is older was not meant for a handover, and its object has stood still for all who saw it. */
const MAX_CATCH_UP_MS = 2000

type Standing = Pick<State, 'mode' | 'authority'> & Partial<Pick<State, 'isExpired'>>

const FREE: Standing = { mode: 'free', authority: 0 }

type Parts = Needs<
  | 'behaviours'
  | 'runs'
  | 'hands'
  | 'bodies'
  | 'drives'
  | 'poses'
  | 'motionSender'
  | 'containers'
  | 'batcher'
  | 'stateTransfer'
>

export class Authority {
  constructor(private readonly parts: Parts) {}

  /** Whether this peer has the object's behaviours, none older than their states, and physics if it needs that. */
  canRun(object: LiveObject): boolean {
    const { behaviours, bodies } = this.parts
    const hasAll = object.blueprint.behaviours?.every(({ type }) => Object.hasOwn(behaviours, type)) ?? true
    return hasAll && !isBehind(behaviours, object) && !(object.isDynamic && bodies.isUnavailable)
  }

  /** Takes the authority without a handover. */
  seize(object: LiveObject, mode: Mode, settleMs: number): void {
    const { now, incarnation, runs } = this.parts
    this.write(object, { mode, authority: incarnation }, 1)
    const run = runs.get(object)
    if (run) run.servesFrom = now + settleMs
  }

  /** Stops here before the successor starts, so nothing is done twice or lost in between. */
  handOver(objects: readonly LiveObject[], successor: Address, mode: Mode = 'stewarded'): void {
    for (const object of objects) this.write(object, { mode, authority: successor.incarnation }, 1)
    if (successor.incarnation !== this.parts.incarnation) this.parts.stateTransfer.send(successor, objects)
  }

  free(object: LiveObject): void {
    this.write(object, FREE, 1)
  }

  expire(object: LiveObject): void {
    this.write(object, { ...FREE, isExpired: true }, 1)
  }

  /** Signs the object's zone after a container has come or gone. That is no move, so anyone may. */
  rehouse(object: LiveObject, zone: number): void {
    const run = this.parts.runs.get(object)
    const standing = run ? { mode: run.mode, authority: this.parts.incarnation } : FREE
    this.write(object, standing, run ? 0 : 1, [object.placeBasis, zone])
  }

  checkpoint(object: LiveObject): void {
    const run = this.parts.runs.get(object)
    if (run) this.write(object, { mode: run.mode, authority: this.parts.incarnation }, 0)
  }

  reconcile(object: LiveObject): void {
    const { now, incarnation, hands, runs, motionSender } = this.parts
    const { state } = object
    const run = runs.get(object)
    if (state?.authority !== incarnation || object.isDead) runs.delete(object)
    else if (run && state.incarnation === incarnation) {
      run.mode = state.mode
      run.epoch = state.epoch
    } else if (run?.epoch !== state.epoch) {
      const elapsedMs = Math.max(0, Math.min(MAX_CATCH_UP_MS, now - object.stateAt))
      runs.set(object, Object.assign(new Run(state, now, elapsedMs), { isAsleep: object.isAsleep }))
      // A body goes on from where it was, since a guess at the meantime could put it through the floor.
      const startAt = object.isDynamic ? now : now - elapsedMs
      if (!hands.has(object)) motionSender.startDrive(object, object.anchor, startAt)
    }
    hands.reconcile(object)
    if (!runs.get(object) && !hands.has(object)) motionSender.endDrive(object)
  }

  /** An edit has moved or turned it. */
  placed(object: LiveObject): void {
    const { runs, drives, hands, motionSender, now } = this.parts
    const [run, drive] = [runs.get(object), drives.get(object)]
    if (run) run.isAsleep = false
    // A hand keeps its course, and says so at once.
    if (drive && hands.has(object)) drive.sent = undefined
    else if (drive) motionSender.startDrive(object, object.anchor, now)
  }

  private write(object: LiveObject, standing: Standing, epochs: 0 | 1, rehoused = object.rehoused): void {
    const { batcher, now, runs } = this.parts
    const { id, state } = object
    const run = runs.get(object)
    const [epoch, sequence] = [nextCount(state?.epoch, epochs), nextCount(state?.sequence)]
    if (object.removal) return
    const placement = object.definition.revised?.placement || undefined
    const memory = { ...(run?.memoryAt(now, epochs > 0) ?? this.inherited(object)), rehoused, placement }
    const isAsleep = run?.isAsleep ?? (object.isAsleep && standing.mode === 'free')
    const place = this.placeFor(object, standing.mode)
    const fields = { epoch, sequence, isExpired: false, isAsleep, place, memory, ...standing }
    batcher.change(object, { kind: 'state', id, ...fields })
    this.reconcile(object)
  }

  /** The clock of an object whose authority crashed has gone on for all who watched it. */
  private inherited({ state, stateAt }: LiveObject): State['memory'] {
    if (state?.memory.time === undefined || state.mode === 'free') return state?.memory ?? {}
    const timeMs = Math.round(1000 * state.memory.time + Math.max(0, this.parts.now - stateAt))
    return { ...state.memory, time: Math.min(MAX_SECONDS, timeMs / 1000) }
  }

  private placeFor(object: LiveObject, mode: Mode): State['place'] {
    const { person, hands, poses, containers } = this.parts
    const movesItself = object.isDynamic || object.blueprint.moves === true
    if (!object.mayMove(person) || !(movesItself || object.statePlace || hands.has(object))) return undefined
    const { position, rotation, ...motion } = poses.settled(object)
    const keepsMoving = hands.has(object) || (movesItself && mode !== 'held')
    const { velocity, spin } = keepsMoving ? motion : { velocity: ZERO, spin: ZERO }
    if (!object.state && !poses.isMoving(object)) return undefined
    return { position, rotation, velocity, spin, zone: containers.zoneAt(position, object), basis: object.placeBasis }
  }
}
