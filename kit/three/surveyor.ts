// Keeps the survey up to date. Most objects never move, so only the moving ones are read in each frame.
import { Quaternion, Vector3 } from 'three'
import type { Peer, Vector3 as Position, WorldObject } from '../../src/browser.js'
import { appearanceOf } from './appearance.js'
import { MAX_SOLIDS, middleOf, nearestFirst, pieceOf, type Piece, type Survey } from './survey.js'

/** More than the hand's reach, and than the board travels before the next survey. */
const OBSTACLE_RANGE = 24
/** The still pieces are sorted again when the avatar has gone this far. */
const STRAY_METRES = 4
/** Within this, a still piece's distance is exact. */
const NEAR_METRES = 10
/** A piece that has changed counts as moving for this long. */
const MOVING_MS = 3000
const RECHECK_MS = 1000

export type Surveyor = (from: Readonly<Position>) => Survey

interface Scope {
  /** Metres. */
  sight: number
  /** Hears of each object and each change. One that it takes on is surveyed as if it were invisible. */
  drawings?: { note(object: WorldObject): boolean; forget(id: string): void }
  signal?: AbortSignal
}

export function blank(): Survey {
  return {
    solids: [],
    still: [],
    moving: [],
    models: [],
    walls: [],
    obstacles: [],
    rooms: [],
    signs: [],
    lamps: [],
    carried: new Map()
  }
}

export function measure(piece: Piece, [x, , z]: Readonly<Position>): void {
  const { position, radius } = piece
  piece.distance = Math.max(0, Math.sqrt((position[0] - x) ** 2 + (position[2] - z) ** 2) - radius)
}

export function file(piece: Piece, found: Survey): void {
  const { riders, position, rotation, object, appearance } = piece
  for (const [id, offset] of riders) {
    const feet = new Vector3(...offset).applyQuaternion(new Quaternion(...rotation)).add(new Vector3(...position))
    found.carried.set(id, { position: feet.toArray(), isSeated: object.props.seated === true })
  }
  if (piece.isRoom) found.rooms.push(piece)
  if (piece.isObstacle && piece.distance < OBSTACLE_RANGE) found.obstacles.push(piece)
  if (appearance.text !== '') found.signs.push(piece)
  if (appearance.light) found.lamps.push(piece)
  if (appearance.opacity === 0) return
  found.solids.push(piece)
  if (appearance.model !== '') found.models.push(piece)
  if (piece.isWall) found.walls.push(piece)
}

/** One survey, of the still pieces and those that were found in this frame. */
export function joined(still: Survey, found: Survey): Survey {
  return {
    ...found,
    still: still.solids,
    moving: found.solids,
    solids: still.solids.concat(found.solids),
    walls: still.walls.concat(found.walls),
    obstacles: still.obstacles.concat(found.obstacles),
    rooms: still.rooms.concat(found.rooms),
    signs: still.signs.concat(found.signs),
    lamps: still.lamps.concat(found.lamps)
  }
}

export function createSurveyor(peer: Pick<Peer, 'look' | 'on'>, { sight, drawings, signal }: Scope): Surveyor {
  const pieces = new Map<string, Piece>()
  /** By id: until when it counts as moving. Events report motion 100 ms late, so a self-moving object always does. */
  const moving = new Map<string, number>()
  /** By id: the name of what each follows. It is shown in place of a DIS entity of that name. */
  const followers = new Map<string, unknown>()
  let sorted: { from: Readonly<Position>; found: Survey; near: Piece[] } | undefined

  const note = (object: WorldObject, movingUntil?: number): void => {
    const { id, parent, behaviours, body, props } = object
    const piece = pieceOf(object)
    if (drawings?.note(object)) piece.appearance = appearanceOf({ visible: false })
    if (behaviours.includes('follower')) followers.set(id, props.follows)
    const mayMove =
      behaviours.length > 0 || body === 'dynamic' || props.dis !== undefined || moving.get(parent ?? '') === Infinity
    const until = mayMove || piece.appearance.model !== '' ? Infinity : movingUntil
    if (!moving.has(id) && (pieces.has(id) || until === undefined)) sorted = undefined
    pieces.set(id, piece)
    if (until !== undefined) moving.set(id, until)
  }
  const forget = (id: string): void => {
    pieces.delete(id)
    followers.delete(id)
    drawings?.forget(id)
    if (!moving.delete(id)) sorted = undefined
  }
  const first = peer.look().objects
  for (const object of first) note(object)
  // What goes before the peer has told its first listeners of it is never reported as removed.
  const recheck = setTimeout(() => {
    const present = new Set(peer.look().objects.map(({ id }) => id))
    for (const { id } of first) if (pieces.has(id) && !present.has(id)) forget(id)
  }, RECHECK_MS)
  const stops = [
    peer.on('add', object => note(object)),
    peer.on('change', ({ object }) => note(object, performance.now() + MOVING_MS)),
    peer.on('remove', ({ id }) => forget(id)),
    () => clearTimeout(recheck)
  ]
  for (const stop of stops) signal?.addEventListener('abort', stop)

  const sortStill = (from: Readonly<Position>): NonNullable<typeof sorted> => {
    const [found, nowMs] = [blank(), performance.now()]
    const near: Piece[] = []
    for (const [id, until] of moving) if (until < nowMs) moving.delete(id)
    for (const [id, piece] of pieces) {
      if (moving.has(id)) continue
      measure(piece, from)
      if (piece.distance < sight + STRAY_METRES) file(piece, found)
      if (piece.distance < NEAR_METRES || piece.appearance.text !== '') near.push(piece)
    }
    if (found.solids.length > MAX_SOLIDS) found.solids.sort(nearestFirst).length = MAX_SOLIDS
    return { from, found, near }
  }

  return from => {
    const hasStrayed = !sorted || Math.hypot(from[0] - sorted.from[0], from[2] - sorted.from[2]) > STRAY_METRES
    const { found: still, near } = (sorted = hasStrayed ? sortStill(from) : sorted!)
    for (const piece of near) measure(piece, from)
    const [found, followed] = [blank(), new Set(followers.values())]
    const isReplaced = ({ object }: Piece): boolean => followed.has(object.name) && object.props.dis !== undefined
    for (const id of moving.keys()) {
      const piece = pieces.get(id)!
      if (followed.size > 0 && isReplaced(pieces.get(piece.parent ?? id) ?? piece)) continue
      piece.position = middleOf(piece.object, piece.isStanding)
      piece.rotation = piece.object.worldRotation
      measure(piece, from)
      if (piece.distance < sight) file(piece, found)
    }
    if (found.solids.length > MAX_SOLIDS) found.solids.sort(nearestFirst).length = MAX_SOLIDS
    return joined(still, found)
  }
}
