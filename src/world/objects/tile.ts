// The objects of one tile of one zone. It is the unit in which peers follow objects and compare what they hold.
import { mix } from '../../../overlay/index.js'
import { latest } from '../../model/lists.js'
import type { KeyHash } from '../../sync/reconciler.js'
import { hashOfId } from '../../wire/ids.js'
import type { TileId } from '../../wire/records.js'
import type { Plan } from './interest.js'
import type { LiveObject } from './live-object.js'

/** Of a tile or an object. Whoever is further behind is sent the difference. */
export const MAX_FORMER_HASHES = 4

export class Tile implements TileId {
  readonly zone: number
  readonly tileX: number
  readonly tileZ: number
  /** Its centre. */
  readonly x: number
  readonly z: number

  readonly objects = new Set<LiveObject>()
  /** Those that were defined here and lie elsewhere. */
  readonly away = new Set<LiveObject>()
  /** Those that lie here but are not listed. */
  readonly parked = new Set<LiveObject>()
  /** The sum of the hashes in its listing, and their number. */
  hash = 0
  count = 0
  changedAt = 0
  /** Its latest hashes before this one, each with the time at which it ended. */
  former: ReadonlyArray<{ hash: number; until: number }> = []
  /** Since when this peer has been its root. */
  rootSince = Infinity
  /** Its root has said that this peer need not keep it from afar, and has not turned to it since. */
  isSpare = false
  /** Zones that are in use and whose containers' walls lie here. */
  shellOf: readonly number[] = []
  plan: Plan | undefined = undefined
  /** When each peer last was a partner for it; infinite while it is one. */
  readonly servedAt = new Map<number, number>()
  /** Under this plan, and while its listing stays the same, it needs no review until then. */
  restingPlan: Plan | undefined = undefined
  restsUntil = -Infinity

  constructor(
    readonly key: string,
    { zone, tileX, tileZ }: TileId,
    tileMetres: number
  ) {
    this.zone = zone
    this.tileX = tileX
    this.tileZ = tileZ
    this.x = (tileX + 0.5) * tileMetres
    this.z = (tileZ + 0.5) * tileMetres
  }

  /** Adds a hash to the listing, or with a `sign` of -1 takes it out. A hash of 0 is not listed. */
  tally(hash: number, sign: 1 | -1, now: number): void {
    if (hash === 0) return
    if (now > this.changedAt) this.former = latest(this.former, { hash: this.hash, until: now }, MAX_FORMER_HASHES)
    this.hash = (this.hash + sign * hash) | 0
    this.count += sign
    this.changedAt = now
    this.restsUntil = -Infinity
  }

  /** Each id, with what it adds to the hash. */
  get listing(): KeyHash[] {
    const here = [...this.objects].map(({ id, listedHash }) => ({ key: id, hash: listedHash }))
    const away = [...this.away].map(({ id }) => ({ key: id, hash: awayHash(id) }))
    return [...here, ...away].filter(({ hash }) => hash !== 0)
  }
}

/** The same wherever the object has gone, so that its home's followers hear nothing more of it. */
export function awayHash(id: string): number {
  return mix(hashOfId(id) + 1) || 1
}
