// Writes running states, and starts and ends this peer's runs as the states in force name it or another.
import type { Core } from '../core.js'
import { ZERO } from '../../model/maths.js'
import { Drive } from '../motion/drive.js'
import { keyAt } from '../motion/keyframe.js'
import { MAX_SECONDS } from '../../wire/record-codec.js'
import type { Mode, Pose, State } from '../../wire/records.js'
import type { Entry } from '../objects/live-object.js'
import type { Address } from '../../messaging/mail.js'
import { Run } from './run.js'
import { nextCount } from '../../crdt/succession.js'

/** A state that is older was not meant for a handover, and its object has stood still for all who saw it. */
const MAX_CATCH_UP_MS = 2000

type Standing = Pick<State, 'mode' | 'authority'> & Partial<Pick<State, 'isExpired'>>

const FREE: Standing = { mode: 'free', authority: 0 }

export class Authority {
  readonly running = new Set<Entry>()

  constructor(private readonly core: Core) {}

  /** Whether this peer has all that it takes. */
  canRun(entry: Entry): boolean {
    const { behaviours, bodies } = this.core
    const hasAll = entry.blueprint.behaviours?.every(({ type }) => Object.hasOwn(behaviours, type)) ?? true
    return hasAll && !(entry.isDynamic && bodies.isUnavailable)
  }

  /** Takes it without being handed it. */
  seize(entry: Entry, mode: Mode, settleMs: number): void {
    const { now, tag } = this.core
    this.write(entry, { mode, authority: tag }, 1)
    if (entry.run) entry.run.servesFrom = now + settleMs
  }

  /** Stops here before the successor starts, so nothing is done twice or lost in between. */
  handOver(entries: readonly Entry[], successor: Address, mode: Mode = 'stewarded'): void {
    for (const entry of entries) this.write(entry, { mode, authority: successor.tag }, 1)
    if (successor.tag !== this.core.tag) this.core.copying.send(successor, entries)
  }

  free(entry: Entry): void {
    this.write(entry, FREE, 1)
  }

  expire(entry: Entry): void {
    this.write(entry, { ...FREE, isExpired: true }, 1)
  }

  /** For a root that a container has come around, or left. Only its owner may move it, but anyone may say where it is. */
  rehouse(entry: Entry, zone: number): void {
    const standing = entry.run ? { mode: entry.run.mode, authority: this.core.tag } : FREE
    this.write(entry, standing, entry.run ? 0 : 1, [entry.placeBasis, zone])
  }

  checkpoint(entry: Entry): void {
    if (entry.run) this.write(entry, { mode: entry.run.mode, authority: this.core.tag }, 0)
  }

  reconcile(entry: Entry): void {
    const { now, tag, hands } = this.core
    const { state, run } = entry
    if (state?.authority !== tag || entry.isDead) {
      this.running.delete(entry)
      entry.run = undefined
    } else if (run && state.tag === tag) {
      run.mode = state.mode
      run.epoch = state.epoch
    } else if (run?.epoch !== state.epoch) {
      const elapsedMs = Math.max(0, Math.min(MAX_CATCH_UP_MS, now - entry.stateAt))
      entry.run = new Run(state, now, elapsedMs)
      entry.run.isAsleep = entry.isAsleep
      this.running.add(entry)
      // A body goes on from where it was, since a guess at the meantime could put it through the floor.
      const startAt = entry.isDynamic ? now : now - elapsedMs
      if (!hands.has(entry)) this.startDrive(entry, entry.anchor, startAt)
    }
    hands.reconcile(entry)
    if (!entry.run && !hands.has(entry)) this.core.streaming.endDrive(entry)
  }

  /** Where it is by the latest word, not as it is shown. */
  latestPose(entry: Entry): Pose {
    const { now, gravity } = this.core
    return entry.drive?.poseAt(now, gravity) ?? entry.track?.latestPose(now, gravity) ?? entry.anchor
  }

  /** For whoever takes it over: a hand that never heard of the last edit must not undo it. */
  startingPose(entry: Entry): Pose {
    return this.core.tracking.isBehindEdit(entry) ? entry.anchor : this.latestPose(entry)
  }

  startDrive(entry: Entry, pose: Pose, at: number): void {
    this.core.streaming.startDrive(entry, new Drive(keyAt(at, pose)))
  }

  private write(entry: Entry, standing: Standing, epochs: 0 | 1, rehoused = entry.state?.memory.rehoused): void {
    const { writing, now } = this.core
    const { id, state, run } = entry
    const [epoch, sequence] = [nextCount(state?.epoch, epochs), nextCount(state?.sequence)]
    if (entry.removal) return
    const memory = { ...(run?.memoryAt(now, epochs > 0) ?? this.inherited(entry)), rehoused }
    const isAsleep = run?.isAsleep ?? (entry.isAsleep && standing.mode === 'free')
    const place = this.placeFor(entry, standing.mode)
    writing.change(entry, {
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
    entry.orphanedAt = undefined
    this.reconcile(entry)
  }

  /** The clock of an object whose authority crashed has gone on for all who watched it. */
  private inherited({ state, stateAt }: Entry): State['memory'] {
    if (state?.memory.time === undefined || state.mode === 'free') return state?.memory ?? {}
    return {
      ...state.memory,
      time: Math.min(MAX_SECONDS, Math.round(1000 * state.memory.time + Math.max(0, this.core.now - stateAt)) / 1000)
    }
  }

  private placeFor(entry: Entry, mode: Mode): State['place'] {
    const { rooms, person, hands } = this.core
    const movesItself = entry.isDynamic || entry.blueprint.moves === true
    if (!entry.mayMove(person) || !(movesItself || entry.statePlace || hands.has(entry))) return undefined
    const { position, rotation, ...motion } = this.startingPose(entry)
    const keepsMoving = hands.has(entry) || (movesItself && mode !== 'held')
    const { velocity, spin } = keepsMoving ? motion : { velocity: ZERO, spin: ZERO }
    const isUnmoved = !entry.state && !entry.drive && !entry.track
    if (isUnmoved) return undefined
    return { position, rotation, velocity, spin, zone: rooms.zoneAt(position, entry), basis: entry.placeBasis }
  }
}
