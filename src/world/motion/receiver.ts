// The receiver's side of motion. Keyframes are unsigned, like avatars' poses, so a signed state has the last word.
import { atRest } from '../../model/maths.js'
import { isMoving } from '../../wire/fields.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import { shortIdOf } from '../objects/store.js'
import type { Tile } from '../objects/tile.js'
import { keyframeAt } from './keyframe.js'
import type { Needs } from './needs.js'
import { BASIS_MASK, basisOf, type Row } from './packet.js'
import { HEARTBEAT_MS, LIGHT_LAG_MS, Track } from './track.js'

const MAX_EARLY = 8192
/** A person who owns nothing. */
const ANYONE = ''

export class MotionReceiver {
  /** Keyframes that have overtaken a definition or an edit. One from before an edit waits here in vain. */
  private readonly early = new Map<Row['name'], { row: Row; lagMs: number }>()

  constructor(private readonly parts: Needs<'drives' | 'tracks' | 'poses' | 'store'>) {}

  /** Returns the tile of an object that the packet is about. */
  hear(rows: readonly Row[], lagMs: number): Tile | undefined {
    const { store } = this.parts
    let tile: Tile | undefined
    for (const row of rows) {
      const { name } = row
      const object = typeof name === 'string' ? store.objects.get(name) : store.withShortId(name)
      tile ??= object?.tile
      if (object && counts(row, object)) this.take(object, row, lagMs)
      else if (this.early.size < MAX_EARLY) this.early.set(name, { row, lagMs })
    }
    return tile
  }

  /** After its records have changed. */
  follow(object: LiveObject): void {
    const { tracks, drives } = this.parts
    const { state, statePlace: place, stateAt } = object
    const track = tracks.get(object)
    for (const name of this.early.size > 0 ? [shortIdOf(object.id), object.id] : []) {
      const early = this.early.get(name)
      if (!early || early.row.basis !== basisOf(object)) continue
      this.early.delete(name)
      return this.take(object, early.row, early.lagMs)
    }
    if (!state || !place || drives.get(object)) return
    if (state.mode !== 'free' && isMoving(place)) {
      if (!track && this.parts.now - stateAt < HEARTBEAT_MS)
        this.start(object, { key: keyframeAt(stateAt, place), sequence: state.sequence, basis: basisOf(object) })
    } else if (track && isBefore(track.sequence, state.sequence)) {
      track.add(keyframeAt(Math.max(stateAt, track.last.at + 1), atRest(place)))
      Object.assign(track, { sequence: state.sequence, basis: basisOf(object) })
    }
  }

  /** An edit has replaced this pose. A hand that is still sends no keyframes, so one is made up until it answers. */
  placed(object: LiveObject, pose: Pose, basis: number): void {
    const { poses, now, tracks } = this.parts
    if (object.isInHand && !object.statePlace && !poses.isMoving(object)) {
      const key = keyframeAt(now - LIGHT_LAG_MS, atRest(pose))
      this.start(object, { key, sequence: object.state!.sequence, basis: basis & BASIS_MASK })
    }
    const track = tracks.get(object)
    if (track && !object.statePlace) track.basisAtEdit = track.basis
  }

  dropOutdated(object: LiveObject): void {
    const { tracks } = this.parts
    const track = tracks.get(object)
    if (track && !counts(track, object)) tracks.delete(object)
  }

  sweep(): void {
    const { now, tracks } = this.parts
    for (const [object, track] of tracks) {
      const { state } = object
      if (!track.isSilent(now)) continue
      // While its authority has signed nothing since, it stays where it was last heard of: a successor starts there.
      const isRunning = state && !object.isFree && !object.isAsleep && !object.isParked
      const isLatest = isRunning && track.epoch === state.epoch && !isBefore(track.sequence, state.sequence)
      const isKept = isLatest && !track.isBehindEdit(object) && (object.isDynamic || isMoving(object.anchor))
      if (!isKept) tracks.delete(object)
    }
    for (const [name, { row }] of this.early) if (now - row.key.at > HEARTBEAT_MS) this.early.delete(name)
  }

  private take(object: LiveObject, { key, sequence, basis }: Row, lagMs: number): void {
    const { tracks, drives } = this.parts
    const { state } = object
    const track = tracks.get(object)
    const mayMove = object.mayMove(ANYONE) || object.isInHand
    const hasStopped =
      state !== undefined && isBefore(sequence, state.sequence) && (state.mode === 'free' || !isMoving(object.anchor))
    if (!mayMove || hasStopped || drives.get(object) || object.isDead) return
    if (!track) return this.start(object, { key, sequence, basis }, lagMs, object.anchor)
    track.add(key, lagMs)
    if (track.last === key) Object.assign(track, { sequence, basis, epoch: state?.epoch })
  }

  private start(
    object: LiveObject,
    { key, sequence, basis }: Omit<Row, 'name'>,
    lagMs = LIGHT_LAG_MS,
    before?: Pose
  ): void {
    const track = Object.assign(new Track(before, key, lagMs), { sequence, basis, epoch: object.state?.epoch })
    this.parts.tracks.set(object, track)
  }
}

/** An edit of an object's place ends its motion, except in a hand, which keeps its course. */
function counts({ basis }: Pick<Row, 'basis'>, object: LiveObject): boolean {
  return object.isInHand || basis === basisOf(object)
}

/** By their low bytes. */
function isBefore(a: number, b: number): boolean {
  return (a - b) << 24 < 0
}
