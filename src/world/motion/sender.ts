// The source's side of motion: sends a key when receivers would otherwise be wrong, the most wrong first.
import type { Neighbour } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { chunks, groupBy } from '../../model/lists.js'
import { angleBetween, distance, length } from '../../model/maths.js'
import { isMoving, keyOf } from '../../wire/fields.js'
import type { Pose } from '../../wire/records.js'
import type { Entry } from '../objects/live-object.js'
import { radiusOf, restingFrame } from '../../crdt/frames.js'
import type { Shelf } from '../objects/tile.js'
import { stubOf } from '../objects/store.js'
import type { Drive } from './drive.js'
import { isStill, keyAt, reckon, type Key } from './keyframe.js'
import { basisOf, MAX_ITEMS, readPacket, writePacket } from './packet.js'
import { HEARTBEAT_MS, STREAM_MS } from './track.js'

/** What receivers may be wrong by, in a light stream and in a heavy one. */
const ERROR_METRES = 0.02
const HEAVY_ERROR_METRES = 0.05
/** A turn counts by how far it moves a point this far out. Parts may reach far, so a parent counts as large. */
const LEVER_SHARE = 0.3
const PARENT_LEVER_METRES = 3
/** Keys a second: for each driven object, and at least in all. */
const KEYS_PER_OBJECT = 3.8
const MIN_KEYS = 1000
/** A source of this many objects cuts its stream into stripes. */
const HEAVY_OBJECTS = 40
/** What has stopped is signed after this long, so that latecomers get it. Bodies mostly fall asleep first. */
const STILL_MS = 300
const BODY_STILL_MS = 4000
/** How far an object may be from its signed place, once it is on another tile. */
const STRAY_TILES = 0.75
const SIGNED_METRES = 0.003

interface Due {
  entry: Entry
  key: Key
  urgency: number
}

export class Streaming {
  readonly driven = new Set<Entry>()
  private movingCount = 0

  constructor(private readonly core: Core) {}

  startDrive(entry: Entry, drive: Drive): void {
    if (!entry.track && !entry.drive && isStill(drive.key) && isAt(drive.key, entry.anchor)) drive.sent = drive.key
    entry.drive = drive
    this.core.tracking.drop(entry)
    this.driven.add(entry)
  }

  endDrive(entry: Entry): void {
    if (!this.driven.delete(entry)) return
    entry.drive = undefined
    this.core.tracking.follow(entry)
  }

  tick(): void {
    const { now, gravity } = this.core
    const due: Due[] = []
    const isHeavy = this.movingCount >= HEAVY_OBJECTS
    this.movingCount = 0
    for (const entry of this.driven) {
      const key = keyAt(now, entry.drive!.poseAt(now, gravity), entry.drive!.key.isFalling)
      this.checkpoint(entry, key)
      const urgency = this.urgencyOf(entry, key, isHeavy && entry.isDynamic ? HEAVY_ERROR_METRES : ERROR_METRES)
      if (urgency >= 1) due.push({ entry, key, urgency })
      if (!isStill(key)) this.movingCount++
    }
    const allowed = (Math.max(MIN_KEYS, KEYS_PER_OBJECT * this.driven.size) * STREAM_MS) / 1000
    if (due.length > allowed) due.sort((a, b) => b.urgency - a.urgency).splice(allowed)
    for (const [audience, items] of this.byAudience(due)) this.send(audience, items, this.movingCount >= HEAVY_OBJECTS)
  }

  /** 1 or more when a key is due. */
  private urgencyOf(entry: Entry, key: Key, allowedMetres: number): number {
    const { sent, heartbeatMs } = entry.drive!
    if (!sent) return 2
    const believed = reckon(sent, key.at, this.core.gravity)
    const lever = Math.max(
      LEVER_SHARE * radiusOf(entry, restingFrame(entry)),
      entry.children.length > 0 ? PARENT_LEVER_METRES : 0
    )
    const error =
      (distance(believed.position, key.position) + lever * angleBetween(believed.rotation, key.rotation)) /
      allowedMetres
    if (isStill(sent)) return error
    const isOverdue = key.at - sent.at >= (entry.isDynamic ? HEARTBEAT_MS : heartbeatMs)
    return isOverdue || isStill(key) ? Math.max(error, 1 + (key.at - sent.at) / HEARTBEAT_MS) : error
  }

  /** The signed place trails the object as a site trails an avatar, and catches up when it stops. */
  private checkpoint(entry: Entry, key: Key): void {
    const { now, store, rooms, authority, tileMetres, hands, person } = this.core
    const { anchor, run } = entry
    const drive = entry.drive!
    if (!run || !(entry.isDynamic || entry.blueprint.moves || hands.has(entry))) return
    // A hand may give nothing but one position after another.
    if (key.isFalling || length(key.velocity) > 0) drive.restingKey = undefined
    else if (!drive.restingKey || !restsAt(key, drive.restingKey)) drive.restingKey = { ...key, at: now }
    const hasStopped =
      now - (drive.restingKey?.at ?? now) >= (entry.isDynamic && run.mode === 'stewarded' ? BODY_STILL_MS : STILL_MS)
    const isSigned = restsAt(key, anchor) && (isStill(key) ? !isMoving(anchor) : length(anchor.velocity) === 0)
    // Else an edit that the hand has overridden would take effect if this peer crashed.
    const overridesEdit = hands.has(entry) && !entry.statePlace && entry.placeBasis !== 0 && entry.mayMove(person)
    if ((hasStopped || overridesEdit) && !isSigned) return authority.checkpoint(entry)
    if (!entry.leads) return
    const hasStrayed =
      Math.hypot(key.position[0] - anchor.position[0], key.position[2] - anchor.position[2]) > STRAY_TILES * tileMetres
    const hasLeftTile =
      hasStrayed && (entry.parent || keyOf(store.spotOf(key.position, entry.shelf.zone)) !== entry.shelf.key)
    if (hasLeftTile || (!entry.parent && rooms.zoneAt(key.position, entry) !== entry.zone)) authority.checkpoint(entry)
  }

  /** Shelves with the same followers share packets. A shelf that this peer does not follow is served by its root. */
  private byAudience(due: readonly Due[]): Map<Shelf | Neighbour[], Due[]> {
    const { plans } = this.core
    const audiences = new Map<Shelf | string, Shelf | Neighbour[]>()
    return groupBy(due, ({ entry: { shelf } }) => {
      if (!audiences.has(shelf)) {
        const followers = plans.followers(shelf)
        const name = followers.map(({ tag }) => tag).join()
        if (!audiences.has(name)) audiences.set(name, followers)
        audiences.set(shelf, plans.of(shelf).isRemote ? shelf : audiences.get(name)!)
      }
      return audiences.get(shelf)!
    })
  }

  private send(audience: Shelf | Neighbour[], due: readonly Due[], isHeavy: boolean): void {
    const { store, stripes, now, hands } = this.core
    const kindOf = ({ entry }: Due): number =>
      (isHeavy && entry.isDynamic && !hands.has(entry) ? 1 : 0) + (store.withStub(stubOf(entry.id)) === entry ? 0 : 2)
    for (const [kind, alike] of groupBy(due, kindOf)) {
      for (const some of chunks(alike, Math.ceil(alike.length / Math.ceil(alike.length / MAX_ITEMS)))) {
        const items = some.map(({ entry, key }) => ({
          name: entry.id,
          sequence: entry.state?.sequence ?? 0,
          basis: basisOf(entry),
          key
        }))
        const packet = writePacket(items, kind % 2 === 1, kind >= 2)
        readPacket(packet, now).forEach(({ key }, index) => some[index].entry.drive!.wasSent(key))
        stripes.send(audience, packet, isHeavy)
      }
    }
  }
}

/** What spins on the spot has come to rest too, at whatever angle. */
function restsAt(key: Key, pose: Pose): boolean {
  return isStill(key) ? isAt(key, pose) : distance(key.position, pose.position) <= SIGNED_METRES
}

function isAt(a: Pose, b: Pose): boolean {
  return distance(a.position, b.position) <= SIGNED_METRES && angleBetween(a.rotation, b.rotation) <= SIGNED_METRES
}
