// The receiver's side of motion. Keys are unsigned hearsay, like avatars' poses: a signed state has the last word.
import type { Core } from '../core.js'
import { ZERO } from '../../model/maths.js'
import { isMoving } from '../../wire/fields.js'
import type { Entry, Placing } from '../objects/live-object.js'
import type { Shelf } from '../objects/tile.js'
import { stubOf } from '../objects/store.js'
import { keyAt } from './keyframe.js'
import { BASIS_MASK, basisOf, type Item } from './packet.js'
import { HEARTBEAT_MS, LIGHT_LAG_MS, Track } from './track.js'

const MAX_EARLY = 8192
/** A person who owns nothing. */
const ANYONE = ''

export class Tracking {
  private readonly tracked = new Set<Entry>()
  /** Keys that have overtaken their objects' definitions, or an edit. One from before an edit waits here in vain. */
  private readonly early = new Map<Item['name'], { item: Item; lagMs: number }>()

  constructor(private readonly core: Core) {}

  /** Returns the shelf of an object that the packet is about. */
  hear(items: readonly Item[], lagMs: number): Shelf | undefined {
    const { store } = this.core
    let shelf: Shelf | undefined
    for (const item of items) {
      const { name } = item
      const entry = typeof name === 'string' ? store.entries.get(name) : store.withStub(name)
      shelf ??= entry?.shelf
      if (entry && counts(item, entry)) this.take(entry, item, lagMs)
      else if (this.early.size < MAX_EARLY) this.early.set(name, { item, lagMs })
    }
    return shelf
  }

  /** After its records have changed. */
  follow(entry: Entry): void {
    const { state, statePlace: place, stateAt, track } = entry
    for (const name of this.early.size > 0 ? [stubOf(entry.id), entry.id] : []) {
      const early = this.early.get(name)
      if (!early || early.item.basis !== basisOf(entry)) continue
      this.early.delete(name)
      return this.take(entry, early.item, early.lagMs)
    }
    if (!state || !place || entry.drive) return
    if (state.mode !== 'free' && isMoving(place)) {
      if (!track && this.core.now - stateAt < HEARTBEAT_MS)
        this.start(entry, new Track(undefined, keyAt(stateAt, place), LIGHT_LAG_MS), state.sequence, basisOf(entry))
    } else if (track && isBefore(track.sequence, state.sequence)) {
      track.add(keyAt(Math.max(stateAt, track.last.at + 1), { ...place, velocity: ZERO, spin: ZERO }))
      Object.assign(track, { sequence: state.sequence, basis: basisOf(entry) })
    }
  }

  /** Whether it is shown by a hand's keys that follow other edits of its place than those known here. */
  isBehindEdit(entry: Entry): boolean {
    return entry.track !== undefined && entry.track.basis !== basisOf(entry)
  }

  /** What a hand holds still has no keys, and would be shown at an edit's place until the hand has answered. */
  holdStill(entry: Entry, { pose, basis }: Placing): void {
    const { state, track, drive, statePlace, isInHand } = entry
    if (!state || !isInHand || track || drive || statePlace) return
    const key = keyAt(this.core.now - LIGHT_LAG_MS, { ...pose, velocity: ZERO, spin: ZERO })
    this.start(entry, new Track(undefined, key, LIGHT_LAG_MS), state.sequence, basis & BASIS_MASK)
  }

  dropOutdated(entry: Entry): void {
    if (entry.track && !counts(entry.track, entry)) this.drop(entry)
  }

  drop(entry: Entry): void {
    entry.track = undefined
    this.tracked.delete(entry)
  }

  sweep(): void {
    const { now } = this.core
    for (const entry of this.tracked) {
      const { track, state } = entry
      if (track && !track.isSilent(now)) continue
      // While its authority has signed nothing since, it stays where it was last heard of: a successor starts there.
      const isLatest =
        track &&
        !this.isBehindEdit(entry) &&
        state &&
        state.mode !== 'free' &&
        track.epoch === state.epoch &&
        !isBefore(track.sequence, state.sequence)
      const isKept =
        isLatest && (entry.isDynamic || isMoving(entry.anchor)) && !entry.isAsleep && entry.parkedAt === undefined
      if (!isKept) this.drop(entry)
    }
    for (const [name, { item }] of this.early) if (now - item.key.at > HEARTBEAT_MS) this.early.delete(name)
  }

  private take(entry: Entry, { key, sequence, basis }: Item, lagMs: number): void {
    const { state, track } = entry
    const mayMove = entry.mayMove(ANYONE) || entry.isInHand
    const hasStopped =
      state !== undefined && isBefore(sequence, state.sequence) && (state.mode === 'free' || !isMoving(entry.anchor))
    if (!mayMove || hasStopped || entry.drive || entry.isDead) return
    if (!track) return this.start(entry, new Track(entry.anchor, key, lagMs), sequence, basis)
    track.add(key, lagMs)
    if (track.last === key) Object.assign(track, { sequence, basis, epoch: state?.epoch })
  }

  private start(entry: Entry, track: Track, sequence: number, basis: number): void {
    Object.assign(track, { sequence, basis, epoch: entry.state?.epoch })
    entry.track = track
    this.tracked.add(entry)
  }
}

/** An edit of an object's place ends its motion, except in a hand, which keeps its course. */
function counts({ basis }: Pick<Item, 'basis'>, entry: Entry): boolean {
  return entry.isInHand || basis === basisOf(entry)
}

/** By their low bytes. */
function isBefore(a: number, b: number): boolean {
  return (a - b) << 24 < 0
}
