// The receiver's side of motion. Keys are unsigned hearsay, like avatars' poses: a signed state has the last word.
import { ZERO } from '../../model/maths.js'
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
  /** Keys that have overtaken their objects' definitions, or an edit. One from before an edit waits here in vain. */
  private readonly early = new Map<Row['name'], { item: Row; lagMs: number }>()

  constructor(private readonly parts: Needs<'drives' | 'tracks' | 'poses' | 'store'>) {}

  /** Returns the tile of an object that the packet is about. */
  hear(items: readonly Row[], lagMs: number): Tile | undefined {
    const { store } = this.parts
    let tile: Tile | undefined
    for (const item of items) {
      const { name } = item
      const object = typeof name === 'string' ? store.objects.get(name) : store.withShortId(name)
      tile ??= object?.tile
      if (object && counts(item, object)) this.take(object, item, lagMs)
      else if (this.early.size < MAX_EARLY) this.early.set(name, { item, lagMs })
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
      if (!early || early.item.basis !== basisOf(object)) continue
      this.early.delete(name)
      return this.take(object, early.item, early.lagMs)
    }
    if (!state || !place || drives.get(object)) return
    if (state.mode !== 'free' && isMoving(place)) {
      if (!track && this.parts.now - stateAt < HEARTBEAT_MS)
        this.start(
          object,
          new Track(undefined, keyframeAt(stateAt, place), LIGHT_LAG_MS),
          state.sequence,
          basisOf(object)
        )
    } else if (track && isBefore(track.sequence, state.sequence)) {
      track.add(keyframeAt(Math.max(stateAt, track.last.at + 1), { ...place, velocity: ZERO, spin: ZERO }))
      Object.assign(track, { sequence: state.sequence, basis: basisOf(object) })
    }
  }

  /** An edit has replaced this pose. What a hand holds still has no keyframes, so one is made to show until it answers. */
  placed(object: LiveObject, pose: Pose, basis: number): void {
    const { poses, now, tracks } = this.parts
    if (object.isInHand && !object.statePlace && !poses.isMoving(object)) {
      const key = keyframeAt(now - LIGHT_LAG_MS, { ...pose, velocity: ZERO, spin: ZERO })
      this.start(object, new Track(undefined, key, LIGHT_LAG_MS), object.state!.sequence, basis & BASIS_MASK)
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
      const isLatest =
        !track.isBehindEdit(object) &&
        state &&
        state.mode !== 'free' &&
        track.epoch === state.epoch &&
        !isBefore(track.sequence, state.sequence)
      const isKept =
        isLatest && (object.isDynamic || isMoving(object.anchor)) && !object.isAsleep && object.parkedAt === undefined
      if (!isKept) tracks.delete(object)
    }
    for (const [name, { item }] of this.early) if (now - item.key.at > HEARTBEAT_MS) this.early.delete(name)
  }

  private take(object: LiveObject, { key, sequence, basis }: Row, lagMs: number): void {
    const { tracks, drives } = this.parts
    const { state } = object
    const track = tracks.get(object)
    const mayMove = object.mayMove(ANYONE) || object.isInHand
    const hasStopped =
      state !== undefined && isBefore(sequence, state.sequence) && (state.mode === 'free' || !isMoving(object.anchor))
    if (!mayMove || hasStopped || drives.get(object) || object.isDead) return
    if (!track) return this.start(object, new Track(object.anchor, key, lagMs), sequence, basis)
    track.add(key, lagMs)
    if (track.last === key) Object.assign(track, { sequence, basis, epoch: state?.epoch })
  }

  private start(object: LiveObject, track: Track, sequence: number, basis: number): void {
    Object.assign(track, { sequence, basis, epoch: object.state?.epoch })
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
