// The source's side of motion: sends a key when receivers would otherwise be wrong, the most wrong first.
import type { Neighbour } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { angleBetween, distance } from '../maths.js'
import { isMoving, keyOf } from '../records/fields.js'
import type { Pose } from '../records/records.js'
import { FAR } from '../spread/plans.js'
import type { Entry } from '../store/entry.js'
import { radiusOf, restingFrame } from '../store/frames.js'
import type { Shelf } from '../store/shelf.js'
import { stubOf } from '../store/store.js'
import type { Drive } from './drive.js'
import { isStill, keyAt, reckon, type Key } from './key.js'
import { nameOf, readPacket, writePacket } from './packet.js'
import { HEARTBEAT_MS, STREAM_MS } from './track.js'

const ERROR_METRES = 0.025
/** A turn counts by how far it moves the surface on average. Parts may reach far, so a parent counts as this large. */
const LEVER_SHARE = 0.5
const PARENT_LEVER_METRES = 3
/** Keys a second: for each driven object, and at least in all. About 20 bytes each. */
const KEYS_PER_OBJECT = 2.4
const MIN_KEYS = 1000
/** About a kilobyte. */
const KEYS_PER_PACKET = 50
/** A source of this many objects cuts its stream into stripes. */
const HEAVY_OBJECTS = 40
/** What has stopped is signed after this long, so that latecomers get it. Bodies mostly fall asleep first. */
const STILL_MS = 300
const BODY_STILL_MS = 4000
const SIGNED_METRES = 0.003

interface Due {
  entry: Entry
  key: Key
  urgency: number
}

export class Streaming {
  readonly driven = new Set<Entry>()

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
    const due: Due[] = []
    let moving = 0
    for (const entry of this.driven) {
      const key = keyAt(
        this.core.now,
        entry.drive!.poseAt(this.core.now, this.core.gravity),
        entry.drive!.key.isFalling
      )
      this.checkpoint(entry, key)
      const urgency = this.urgencyOf(entry, key)
      if (urgency >= 1) due.push({ entry, key, urgency })
      if (!isStill(key)) moving++
    }
    const allowed = (Math.max(MIN_KEYS, KEYS_PER_OBJECT * this.driven.size) * STREAM_MS) / 1000
    if (due.length > allowed) due.sort((a, b) => b.urgency - a.urgency).splice(allowed)
    for (const [audience, items] of this.byAudience(due)) {
      for (let start = 0; start < items.length; start += KEYS_PER_PACKET) {
        this.send(audience, items.slice(start, start + KEYS_PER_PACKET), moving >= HEAVY_OBJECTS)
      }
    }
  }

  /** 1 or more when a key is due. */
  private urgencyOf(entry: Entry, key: Key): number {
    const { sent, heartbeatMs } = entry.drive!
    if (!sent) return 2
    const believed = reckon(sent, key.at, this.core.gravity)
    const lever = Math.max(
      LEVER_SHARE * radiusOf(entry, restingFrame(entry)),
      entry.children.length > 0 ? PARENT_LEVER_METRES : 0
    )
    const error =
      (distance(believed.position, key.position) + lever * angleBetween(believed.rotation, key.rotation)) / ERROR_METRES
    if (isStill(sent)) return error
    const isOverdue = key.at - sent.at >= (entry.isDynamic ? HEARTBEAT_MS : heartbeatMs)
    return isOverdue || isStill(key) ? Math.max(error, 1 + (key.at - sent.at) / HEARTBEAT_MS) : error
  }

  /** The signed place trails the object as a site trails an avatar, and catches up when it stops. */
  private checkpoint(entry: Entry, key: Key): void {
    const { now, store, surroundings, authority, tileMetres, hands } = this.core
    const { anchor, run } = entry
    const drive = entry.drive!
    if (!run || !(entry.isDynamic || entry.blueprint.moves || hands.has(entry))) return
    drive.stillSince = isStill(key) ? (drive.stillSince ?? now) : undefined
    const hasStopped =
      now - (drive.stillSince ?? now) >= (entry.isDynamic && run.mode === 'stewarded' ? BODY_STILL_MS : STILL_MS)
    if (hasStopped && (isMoving(anchor) || !isAt(key, anchor))) return authority.checkpoint(entry)
    if (!entry.leads) return
    const hasStrayed =
      Math.hypot(key.position[0] - anchor.position[0], key.position[2] - anchor.position[2]) > tileMetres / 2
    const hasLeftTile =
      hasStrayed && (entry.parent || keyOf(store.spotOf(key.position, entry.shelf.zone)) !== entry.shelf.key)
    if (hasLeftTile || (!entry.parent && surroundings.zoneAt(key.position, entry) !== entry.zone))
      authority.checkpoint(entry)
  }

  /** Shelves with the same followers share packets. A shelf that this peer does not follow is served by its root. */
  private byAudience(due: readonly Due[]): Map<Shelf | Neighbour[], Due[]> {
    const { plans } = this.core
    const groups = new Map<Shelf | Neighbour[], Due[]>()
    const audiences = new Map<Shelf | string, Shelf | Neighbour[]>()
    for (const one of due) {
      const { shelf } = one.entry
      if (!audiences.has(shelf)) {
        const followers = plans.followers(shelf)
        const name = followers.map(({ tag }) => tag).join()
        if (!audiences.has(name)) audiences.set(name, followers)
        const { tier, isRoot } = plans.of(shelf)
        audiences.set(shelf, tier === FAR && !isRoot ? shelf : audiences.get(name)!)
      }
      const audience = audiences.get(shelf)!
      if (groups.has(audience)) groups.get(audience)!.push(one)
      else groups.set(audience, [one])
    }
    return groups
  }

  private send(audience: Shelf | Neighbour[], due: readonly Due[], isHeavy: boolean): void {
    const { store, stripes, now, hands } = this.core
    const packet = writePacket(
      due.map(({ entry, key }) => ({
        name: nameOf(entry.id, store.withStub(stubOf(entry.id)) === entry),
        sequence: entry.state?.sequence ?? 0,
        key,
        isCoarse: entry.isDynamic && !hands.has(entry)
      }))
    )
    readPacket(packet, now).forEach(({ key }, index) => {
      const drive = due[index].entry.drive!
      if (drive.sent && now - drive.sent.at >= drive.heartbeatMs)
        drive.heartbeatMs = Math.min(HEARTBEAT_MS, 2 * drive.heartbeatMs)
      drive.sent = key
    })
    stripes.send(audience, packet, isHeavy)
  }
}

function isAt(a: Pose, b: Pose): boolean {
  return distance(a.position, b.position) <= SIGNED_METRES && angleBetween(a.rotation, b.rotation) <= SIGNED_METRES
}
