// The source's side of motion: sends a key when receivers would otherwise be wrong, the most wrong first.
import type { Neighbour } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { chunks, groupBy } from '../../model/lists.js'
import { angleBetween, distance, length } from '../../model/maths.js'
import { isMoving, keyOf } from '../../wire/fields.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import { radiusOf, restingFrame } from '../../crdt/frames.js'
import type { Tile } from '../objects/tile.js'
import { shortIdOf } from '../objects/store.js'
import type { Drive } from './drive.js'
import { isStill, keyframeAt, reckon, type Keyframe } from './keyframe.js'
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
  object: LiveObject
  key: Keyframe
  urgency: number
}

export class MotionSender {
  readonly driven = new Set<LiveObject>()
  private movingCount = 0

  constructor(private readonly core: Core) {}

  startDrive(object: LiveObject, drive: Drive): void {
    if (!object.track && !object.drive && isStill(drive.key) && isAt(drive.key, object.anchor)) drive.sent = drive.key
    object.drive = drive
    this.core.motionReceiver.drop(object)
    this.driven.add(object)
  }

  endDrive(object: LiveObject): void {
    if (!this.driven.delete(object)) return
    object.drive = undefined
    this.core.motionReceiver.follow(object)
  }

  tick(): void {
    const { now, gravity } = this.core
    const due: Due[] = []
    const isHeavy = this.movingCount >= HEAVY_OBJECTS
    this.movingCount = 0
    for (const object of this.driven) {
      const key = keyframeAt(now, object.drive!.poseAt(now, gravity), object.drive!.key.isFalling)
      this.checkpoint(object, key)
      const urgency = this.urgencyOf(object, key, isHeavy && object.isDynamic ? HEAVY_ERROR_METRES : ERROR_METRES)
      if (urgency >= 1) due.push({ object, key, urgency })
      if (!isStill(key)) this.movingCount++
    }
    const allowed = (Math.max(MIN_KEYS, KEYS_PER_OBJECT * this.driven.size) * STREAM_MS) / 1000
    if (due.length > allowed) due.sort((a, b) => b.urgency - a.urgency).splice(allowed)
    for (const [audience, items] of this.byAudience(due)) this.send(audience, items, this.movingCount >= HEAVY_OBJECTS)
  }

  /** 1 or more when a key is due. */
  private urgencyOf(object: LiveObject, key: Keyframe, allowedMetres: number): number {
    const { sent, heartbeatMs } = object.drive!
    if (!sent) return 2
    const believed = reckon(sent, key.at, this.core.gravity)
    const lever = Math.max(
      LEVER_SHARE * radiusOf(object, restingFrame(object)),
      object.children.length > 0 ? PARENT_LEVER_METRES : 0
    )
    const error =
      (distance(believed.position, key.position) + lever * angleBetween(believed.rotation, key.rotation)) /
      allowedMetres
    if (isStill(sent)) return error
    const isOverdue = key.at - sent.at >= (object.isDynamic ? HEARTBEAT_MS : heartbeatMs)
    return isOverdue || isStill(key) ? Math.max(error, 1 + (key.at - sent.at) / HEARTBEAT_MS) : error
  }

  /** The signed place trails the object as a site trails an avatar, and catches up when it stops. */
  private checkpoint(object: LiveObject, key: Keyframe): void {
    const { now, store, rooms, authority, tileMetres, hands, person } = this.core
    const { anchor, run } = object
    const drive = object.drive!
    if (!run || !(object.isDynamic || object.blueprint.moves || hands.has(object))) return
    // A hand may give nothing but one position after another.
    if (key.isFalling || length(key.velocity) > 0) drive.restingKey = undefined
    else if (!drive.restingKey || !restsAt(key, drive.restingKey)) drive.restingKey = { ...key, at: now }
    const hasStopped =
      now - (drive.restingKey?.at ?? now) >= (object.isDynamic && run.mode === 'stewarded' ? BODY_STILL_MS : STILL_MS)
    const isSigned = restsAt(key, anchor) && (isStill(key) ? !isMoving(anchor) : length(anchor.velocity) === 0)
    // Else an edit that the hand has overridden would take effect if this peer crashed.
    const overridesEdit = hands.has(object) && !object.statePlace && object.placeBasis !== 0 && object.mayMove(person)
    if ((hasStopped || overridesEdit) && !isSigned) return authority.checkpoint(object)
    if (!object.leads) return
    const hasStrayed =
      Math.hypot(key.position[0] - anchor.position[0], key.position[2] - anchor.position[2]) > STRAY_TILES * tileMetres
    const hasLeftTile =
      hasStrayed && (object.parent || keyOf(store.tileIdOf(key.position, object.tile.zone)) !== object.tile.key)
    if (hasLeftTile || (!object.parent && rooms.zoneAt(key.position, object) !== object.zone))
      authority.checkpoint(object)
  }

  /** Tiles with the same followers share packets. A tile that this peer does not follow is served by its root. */
  private byAudience(due: readonly Due[]): Map<Tile | Neighbour[], Due[]> {
    const { interest } = this.core
    const audiences = new Map<Tile | string, Tile | Neighbour[]>()
    return groupBy(due, ({ object: { tile } }) => {
      if (!audiences.has(tile)) {
        const followers = interest.followers(tile)
        const name = followers.map(({ incarnation }) => incarnation).join()
        if (!audiences.has(name)) audiences.set(name, followers)
        audiences.set(tile, interest.of(tile).isRemote ? tile : audiences.get(name)!)
      }
      return audiences.get(tile)!
    })
  }

  private send(audience: Tile | Neighbour[], due: readonly Due[], isHeavy: boolean): void {
    const { store, stripes, now, hands } = this.core
    const kindOf = ({ object }: Due): number =>
      (isHeavy && object.isDynamic && !hands.has(object) ? 1 : 0) +
      (store.withShortId(shortIdOf(object.id)) === object ? 0 : 2)
    for (const [kind, alike] of groupBy(due, kindOf)) {
      for (const some of chunks(alike, Math.ceil(alike.length / Math.ceil(alike.length / MAX_ITEMS)))) {
        const items = some.map(({ object, key }) => ({
          name: object.id,
          sequence: object.state?.sequence ?? 0,
          basis: basisOf(object),
          key
        }))
        const packet = writePacket(items, kind % 2 === 1, kind >= 2)
        readPacket(packet, now).forEach(({ key }, index) => some[index].object.drive!.wasSent(key))
        stripes.send(audience, packet, isHeavy)
      }
    }
  }
}

/** What spins on the tile id has come to rest too, at whatever angle. */
function restsAt(key: Keyframe, pose: Pose): boolean {
  return isStill(key) ? isAt(key, pose) : distance(key.position, pose.position) <= SIGNED_METRES
}

function isAt(a: Pose, b: Pose): boolean {
  return distance(a.position, b.position) <= SIGNED_METRES && angleBetween(a.rotation, b.rotation) <= SIGNED_METRES
}
