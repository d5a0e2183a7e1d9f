// A survey is a snapshot of the objects around the avatar, taken once a frame for drawing and picking.
import type { Avatar, Json, Quaternion, Vector3, WorldObject } from '../../src/browser.js'
import { appearanceOf, type Appearance } from './appearance.js'

/** The nearest are kept, if there are more. */
export const MAX_SOLIDS = 10_000
/** Anything narrower, such as a post, may pass between the camera and the avatar. */
const WALL_WIDTH = 1.2
/** A carrier that claims an avatar from farther off is not believed. */
const MAX_CARRIED_METRES = 5

export type Shape = Exclude<WorldObject['shape'], 'none'> | 'tetrahedron'

/** A shape in its place in the world. */
export interface Volume {
  shape: Shape
  position: Readonly<Vector3>
  rotation: Readonly<Quaternion>
  size: Readonly<Vector3>
  /** Of a sphere that holds it. */
  radius: number
}

/** An object as it is drawn and picked. It is reused until the object changes in more than its position. */
export interface Piece extends Volume {
  object: WorldObject
  parent: string | null
  appearance: Appearance
  isRoom: boolean
  isObstacle: boolean
  isWall: boolean
  isLoose: boolean
  /** The object's position is the bottom of its shape, not the centre. */
  isStanding: boolean
  /** The avatars that it carries, each with the offset of their feet. */
  riders: Array<[id: string, offset: Vector3]>
  /** Horizontal metres from the avatar to its bounding sphere. For a far piece it may be a few metres out of date. */
  distance: number
}

export interface Survey {
  /** What is drawn. */
  solids: Piece[]
  /** `solids` in two parts. `still` is the same array until one of its pieces changes, or the avatar moves away. */
  still: readonly Piece[]
  moving: Piece[]
  /** The solids that show a model. */
  models: Piece[]
  /** What one cannot see through: the solids that are broad and stay put. */
  walls: Volume[]
  /** Fixed bodies near the avatar, drawn or not. */
  obstacles: Piece[]
  /** Containers. */
  rooms: Piece[]
  /** Whatever has a text, drawn or not. */
  signs: Piece[]
  /** Whatever gives light. */
  lamps: Piece[]
  /** By avatar: where its carrier has it in this very frame. */
  carried: Map<string, { position: Vector3; isSeated: boolean }>
}

export const isVector = (value: Json | undefined): value is Vector3 =>
  Array.isArray(value) && value.length === 3 && value.every(part => typeof part === 'number')

function isBroad([x, y, z]: Readonly<Vector3>): boolean {
  return Number(x >= WALL_WIDTH) + Number(y >= WALL_WIDTH) + Number(z >= WALL_WIDTH) >= 2
}

export function nearestFirst(a: Piece, b: Piece): number {
  return a.distance - b.distance
}

export function middleOf(
  { worldPosition, worldRotation, worldSize }: WorldObject,
  isStanding: boolean
): Readonly<Vector3> {
  if (!isStanding) return worldPosition
  const [[x, y, z, w], half] = [worldRotation, worldSize[1] / 2]
  const up = [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)]
  return worldPosition.map((part, axis) => part + half * up[axis]) as Vector3
}

export function pieceOf(object: WorldObject): Piece {
  const { shape, container, body, props, parent, worldRotation, worldSize: size } = object
  const isStanding = props.standing === true && body === null && !container
  const appearance = appearanceOf(props)
  const isShapeless = container || shape === 'none'
  if (isShapeless) appearance.opacity = 0
  const isSolid = appearance.model === '' && appearance.opacity > (body === 'fixed' ? 0 : 0.5)
  const riders = object.behaviours.includes('seat') ? Object.entries(props.riders ?? {}) : []
  return {
    object,
    parent,
    shape: isShapeless ? 'box' : shape === 'cone' && props.sides === 3 ? 'tetrahedron' : shape,
    position: middleOf(object, isStanding),
    rotation: worldRotation,
    size,
    radius: Math.hypot(...size) / 2,
    appearance,
    isRoom: container,
    isObstacle: body === 'fixed' && !isShapeless,
    isWall: isSolid && body !== 'dynamic' && isBroad(size),
    isLoose: body === 'dynamic',
    isStanding,
    riders: riders.filter((rider): rider is [string, Vector3] => isVector(rider[1])),
    distance: 0
  }
}

/** A rider and its carrier reach the page in different messages, and would drift apart in the picture. */
export function seatOf(
  { id, position }: Avatar,
  { carried }: Survey
): { position: Vector3; isSeated: boolean } | undefined {
  const seat = carried.size > 0 ? carried.get(id) : undefined
  return seat?.position.every((part, axis) => Math.abs(part - position[axis]) < MAX_CARRIED_METRES) ? seat : undefined
}
