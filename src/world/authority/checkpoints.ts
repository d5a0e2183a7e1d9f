// The signed place of a moving object trails it as a site trails an avatar, and catches up when it stops.
import { distance, length } from '../../model/maths.js'
import { isMoving, keyOf } from '../../wire/fields.js'
import type { Pose } from '../../wire/records.js'
import type { Drive } from '../motion/drive.js'
import { isAt, isStill, SIGNED_METRES, type Keyframe } from '../motion/keyframe.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

/** What has stopped is signed after this long, so that latecomers get it. Bodies mostly fall asleep first. */
const STILL_MS = 300
const BODY_STILL_MS = 4000
/** How far an object may be from its signed place, once it is on another tile. */
const STRAY_TILES = 0.75

type Parts = Needs<'runs' | 'authority' | 'hands' | 'store' | 'containers'>

export function checkpointIfDue(parts: Parts, object: LiveObject, drive: Drive): void {
  const { now, store, authority, tileMetres, hands, person, runs, containers } = parts
  const { anchor } = object
  const run = runs.get(object)
  if (!run || !(object.isDynamic || object.blueprint.moves || hands.has(object))) return
  const key = drive.keyframeAt(now)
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
  if (hasLeftTile || (!object.parent && containers.zoneAt(key.position, object) !== object.zone))
    authority.checkpoint(object)
}

/** What spins on the spot has come to rest too, at whatever angle. */
function restsAt(key: Keyframe, pose: Pose): boolean {
  return isStill(key) ? isAt(key, pose) : distance(key.position, pose.position) <= SIGNED_METRES
}
