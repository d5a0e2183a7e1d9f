// Keeps the survey up to date. Most objects never move, so only the lively ones are read in each frame.
import { Quaternion, Vector3 } from 'three'
import type { Peer, Vector3 as Position, WorldObject } from '../../src/browser.js'
import { MAX_SOLIDS, middleOf, nearestFirst, pieceOf, type Piece, type Survey, type Volume } from './survey.js'

/** Beyond the reach of the hand, and the way of the board until the next survey. */
const OBSTACLE_RANGE = 24
/** The still ones are sorted anew when the avatar has gone this far. */
const STRAY_METRES = 4
/** Within this, a still one's distance is exact. */
const NEAR_METRES = 10
/** One that has changed is lively for this long. */
const LIVELY_MS = 3000

export type Surveyor = (from: Readonly<Position>) => Survey

function blank(): Survey {
  return {
    solids: [],
    still: [],
    lively: [],
    models: [],
    walls: [],
    obstacles: [],
    rooms: [],
    signs: [],
    lamps: [],
    carried: new Map()
  }
}

function measure(piece: Piece, [x, , z]: Readonly<Position>): void {
  const { position, radius } = piece
  piece.distance = Math.max(0, Math.sqrt((position[0] - x) ** 2 + (position[2] - z) ** 2) - radius)
}

function file(piece: Piece, found: Survey): void {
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

export function createSurveyor(
  peer: Pick<Peer, 'look' | 'on'>,
  sight: number,
  housesAround: (x: number, z: number) => readonly Volume[]
): Surveyor {
  const pieces = new Map<string, Piece>()
  /** By id: until when. Events tell of a motion only a tenth of a second late, so what can move by itself always is. */
  const lively = new Map<string, number>()
  /** By id: the name of what each follows. It is shown in place of a DIS entity of that name. */
  const followers = new Map<string, unknown>()
  let sorted: { from: Readonly<Position>; found: Survey; near: Piece[] } | undefined

  const note = (object: WorldObject, livelyUntil?: number): void => {
    const { id, parent, behaviours, body, props } = object
    const piece = pieceOf(object)
    if (behaviours.includes('follower')) followers.set(id, props.follows)
    const mayMove =
      behaviours.length > 0 || body === 'dynamic' || props.dis !== undefined || lively.get(parent ?? '') === Infinity
    const until = mayMove || piece.appearance.model !== '' ? Infinity : livelyUntil
    if (!lively.has(id) && (pieces.has(id) || until === undefined)) sorted = undefined
    pieces.set(id, piece)
    if (until !== undefined) lively.set(id, until)
  }
  for (const object of peer.look().objects) note(object)
  peer.on('add', object => note(object))
  peer.on('change', ({ object }) => note(object, performance.now() + LIVELY_MS))
  peer.on('remove', ({ id }) => {
    pieces.delete(id)
    followers.delete(id)
    if (!lively.delete(id)) sorted = undefined
  })

  const sortStill = (from: Readonly<Position>): NonNullable<typeof sorted> => {
    const [found, nowMs] = [blank(), performance.now()]
    const near: Piece[] = []
    for (const [id, until] of lively) if (until < nowMs) lively.delete(id)
    for (const [id, piece] of pieces) {
      if (lively.has(id)) continue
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
    for (const id of lively.keys()) {
      const piece = pieces.get(id)!
      if (followed.size > 0 && isReplaced(pieces.get(piece.parent ?? id) ?? piece)) continue
      piece.position = middleOf(piece.object, piece.isStanding)
      piece.rotation = piece.object.worldRotation
      measure(piece, from)
      if (piece.distance < sight) file(piece, found)
    }
    if (found.solids.length > MAX_SOLIDS) found.solids.sort(nearestFirst).length = MAX_SOLIDS
    return {
      ...found,
      still: still.solids,
      lively: found.solids,
      solids: still.solids.concat(found.solids),
      walls: still.walls.concat(found.walls, housesAround(from[0], from[2])),
      obstacles: still.obstacles.concat(found.obstacles),
      rooms: still.rooms.concat(found.rooms),
      signs: still.signs.concat(found.signs),
      lamps: still.lamps.concat(found.lamps)
    }
  }
}
