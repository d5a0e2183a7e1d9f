// The receiver's side of motion. Keys are unsigned hearsay, like avatars' poses: a signed state has the last word.
import type { Core } from '../wiring.js'
import { ZERO } from '../../model/maths.js'
import { isMoving } from '../../wire/fields.js'
import type { LiveObject, Placing } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import { shortIdOf } from '../objects/store.js'
import { keyframeAt } from './keyframe.js'
import { BASIS_MASK, basisOf, type Item } from './packet.js'
import { HEARTBEAT_MS, LIGHT_LAG_MS, Track } from './track.js'

const MAX_EARLY = 8192
/** A person who owns nothing. */
const ANYONE = ''

export class MotionReceiver {
  private readonly tracked = new Set<LiveObject>()
  /** Keys that have overtaken their objects' definitions, or an edit. One from before an edit waits here in vain. */
  private readonly early = new Map<Item['name'], { item: Item; lagMs: number }>()

  constructor(private readonly core: Core) {}

  /** Returns the tile of an object that the packet is about. */
  hear(items: readonly Item[], lagMs: number): Tile | undefined {
    const { store } = this.core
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
    const { state, statePlace: place, stateAt, track } = object
    for (const name of this.early.size > 0 ? [shortIdOf(object.id), object.id] : []) {
      const early = this.early.get(name)
      if (!early || early.item.basis !== basisOf(object)) continue
      this.early.delete(name)
      return this.take(object, early.item, early.lagMs)
    }
    if (!state || !place || object.drive) return
    if (state.mode !== 'free' && isMoving(place)) {
      if (!track && this.core.now - stateAt < HEARTBEAT_MS)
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

  /** Whether it is shown by a hand's keys that follow other edits of its place than those known here. */
  isBehindEdit(object: LiveObject): boolean {
    return object.track !== undefined && object.track.basis !== basisOf(object)
  }

  /** What a hand holds still has no keys, and would be shown at an edit's place until the hand has answered. */
  holdStill(object: LiveObject, { pose, basis }: Placing): void {
    const { state, track, drive, statePlace, isInHand } = object
    if (!state || !isInHand || track || drive || statePlace) return
    const key = keyframeAt(this.core.now - LIGHT_LAG_MS, { ...pose, velocity: ZERO, spin: ZERO })
    this.start(object, new Track(undefined, key, LIGHT_LAG_MS), state.sequence, basis & BASIS_MASK)
  }

  dropOutdated(object: LiveObject): void {
    if (object.track && !counts(object.track, object)) this.drop(object)
  }

  drop(object: LiveObject): void {
    object.track = undefined
    this.tracked.delete(object)
  }

  sweep(): void {
    const { now } = this.core
    for (const object of this.tracked) {
      const { track, state } = object
      if (track && !track.isSilent(now)) continue
      // While its authority has signed nothing since, it stays where it was last heard of: a successor starts there.
      const isLatest =
        track &&
        !this.isBehindEdit(object) &&
        state &&
        state.mode !== 'free' &&
        track.epoch === state.epoch &&
        !isBefore(track.sequence, state.sequence)
      const isKept =
        isLatest && (object.isDynamic || isMoving(object.anchor)) && !object.isAsleep && object.parkedAt === undefined
      if (!isKept) this.drop(object)
    }
    for (const [name, { item }] of this.early) if (now - item.key.at > HEARTBEAT_MS) this.early.delete(name)
  }

  private take(object: LiveObject, { key, sequence, basis }: Item, lagMs: number): void {
    const { state, track } = object
    const mayMove = object.mayMove(ANYONE) || object.isInHand
    const hasStopped =
      state !== undefined && isBefore(sequence, state.sequence) && (state.mode === 'free' || !isMoving(object.anchor))
    if (!mayMove || hasStopped || object.drive || object.isDead) return
    if (!track) return this.start(object, new Track(object.anchor, key, lagMs), sequence, basis)
    track.add(key, lagMs)
    if (track.last === key) Object.assign(track, { sequence, basis, epoch: state?.epoch })
  }

  private start(object: LiveObject, track: Track, sequence: number, basis: number): void {
    Object.assign(track, { sequence, basis, epoch: object.state?.epoch })
    object.track = track
    this.tracked.add(object)
  }
}

/** An edit of an object's place ends its motion, except in a hand, which keeps its course. */
function counts({ basis }: Pick<Item, 'basis'>, object: LiveObject): boolean {
  return object.isInHand || basis === basisOf(object)
}

/** By their low bytes. */
function isBefore(a: number, b: number): boolean {
  return (a - b) << 24 < 0
}
