// The source's side of motion: sends a keyframe when receivers would otherwise be wrong, the most wrong first.
import type { Neighbour } from '../../../overlay/index.js'
import { restingRadius } from '../../crdt/frames.js'
import { chunks, ensure, groupBy } from '../../model/lists.js'
import { angleBetween, distance } from '../../model/maths.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import { shortIdOf } from '../objects/store.js'
import type { Tile } from '../objects/tile.js'
import { Drive } from './drive.js'
import { isAt, isStill, keyframeAt, reckon, type Keyframe } from './keyframe.js'
import type { Needs } from './needs.js'
import { basisOf, MAX_ROWS, readPacket, writePacket } from './packet.js'
import { HEARTBEAT_MS, STREAM_MS } from './track.js'

/** What receivers may be wrong by, in a light stream and in a heavy one. */
const ERROR_METRES = 0.02
const HEAVY_ERROR_METRES = 0.05
/** A turn counts by how far it moves a point this far out. Parts may reach far, so a parent counts as large. */
const LEVER_SHARE = 0.3
const PARENT_LEVER_METRES = 3
/** Keyframes a second: for each driven object, and at least in all. */
const KEYS_PER_OBJECT = 3.8
const MIN_KEYS = 1000
/** A source of this many objects cuts its stream into stripes. */
const HEAVY_OBJECTS = 40

interface Due {
  object: LiveObject
  key: Keyframe
  urgency: number
}

type Parts = Needs<
  'hands' | 'gravity' | 'drives' | 'tracks' | 'poses' | 'motionReceiver' | 'stripes' | 'store' | 'interest'
>

export class MotionSender {
  private movingCount = 0

  constructor(private readonly parts: Parts) {}

  startDrive(object: LiveObject, pose: Pose, at: number): void {
    const { poses, drives, tracks, gravity } = this.parts
    const drive = new Drive(keyframeAt(at, pose), gravity)
    if (!poses.isMoving(object) && isStill(drive.key) && isAt(drive.key, object.anchor)) drive.sent = drive.key
    drives.set(object, drive)
    tracks.delete(object)
  }

  endDrive(object: LiveObject): void {
    const { drives, motionReceiver } = this.parts
    if (drives.delete(object)) motionReceiver.follow(object)
  }

  tick(): void {
    const { now, drives } = this.parts
    const due: Due[] = []
    const isHeavy = this.movingCount >= HEAVY_OBJECTS
    this.movingCount = 0
    for (const [object, drive] of drives) {
      const key = drive.keyframeAt(now)
      const urgency = this.urgencyOf(object, key, isHeavy && object.isDynamic ? HEAVY_ERROR_METRES : ERROR_METRES)
      if (urgency >= 1) due.push({ object, key, urgency })
      if (!isStill(key)) this.movingCount++
    }
    const allowed = (Math.max(MIN_KEYS, KEYS_PER_OBJECT * drives.size) * STREAM_MS) / 1000
    if (due.length > allowed) due.sort((a, b) => b.urgency - a.urgency).splice(allowed)
    for (const [audience, items] of this.byAudience(due)) this.send(audience, items, this.movingCount >= HEAVY_OBJECTS)
  }

  /** 1 or more when a keyframe is due. */
  private urgencyOf(object: LiveObject, key: Keyframe, allowedMetres: number): number {
    const { sent, heartbeatMs } = this.parts.drives.get(object)!
    if (!sent) return 2
    const believed = reckon(sent, key.at, this.parts.gravity)
    const lever = Math.max(LEVER_SHARE * restingRadius(object), object.children.length > 0 ? PARENT_LEVER_METRES : 0)
    const metres = distance(believed.position, key.position) + lever * angleBetween(believed.rotation, key.rotation)
    const error = metres / allowedMetres
    if (isStill(sent)) return error
    const isOverdue = key.at - sent.at >= (object.isDynamic ? HEARTBEAT_MS : heartbeatMs)
    return isOverdue || isStill(key) ? Math.max(error, 1 + (key.at - sent.at) / HEARTBEAT_MS) : error
  }

  /** Tiles with the same followers share packets. A tile that this peer does not follow is served by its root. */
  private byAudience(due: readonly Due[]): Map<Tile | Neighbour[], Due[]> {
    const { interest } = this.parts
    const audiences = new Map<Tile | string, Tile | Neighbour[]>()
    return groupBy(due, ({ object: { tile } }) => {
      if (!audiences.has(tile)) {
        const followers = interest.followers(tile)
        const name = followers.map(({ incarnation }) => incarnation).join()
        const shared = ensure(audiences, name, () => followers)
        audiences.set(tile, interest.of(tile).isRemote ? tile : shared)
      }
      return audiences.get(tile)!
    })
  }

  private send(audience: Tile | Neighbour[], due: readonly Due[], isHeavy: boolean): void {
    const { store, stripes, now, hands, drives } = this.parts
    const kindOf = ({ object }: Due): number =>
      (isHeavy && object.isDynamic && !hands.has(object) ? 1 : 0) +
      (store.withShortId(shortIdOf(object.id)) === object ? 0 : 2)
    for (const [kind, alike] of groupBy(due, kindOf)) {
      for (const some of chunks(alike, Math.ceil(alike.length / Math.ceil(alike.length / MAX_ROWS)))) {
        const items = some.map(({ object, key }) => ({
          name: object.id,
          sequence: object.state?.sequence ?? 0,
          basis: basisOf(object),
          key
        }))
        const packet = writePacket(items, kind % 2 === 1, kind >= 2)
        readPacket(packet, now).forEach(({ key }, index) => drives.get(some[index].object)!.wasSent(key))
        stripes.send(audience, packet, isHeavy)
      }
    }
  }
}
