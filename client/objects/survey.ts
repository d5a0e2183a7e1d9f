// The objects around the avatar in one frame, read once from their live handles for all who draw or point.
import type { Quaternion, Vector3, WorldObject } from '../../src/browser.js'
import { appearanceOf, type Appearance } from './appearance.js'

/** The nearest are kept, if there are more. */
export const MAX_SOLIDS = 10_000
/** Anything narrower, such as a post, may pass between the camera and the avatar. */
const WALL_WIDTH = 1.2
/** Beyond the reach of the hand, and the way of the board until the next frame. */
const OBSTACLE_RANGE = 20

export type Shape = Exclude<WorldObject['shape'], 'none'>

/** A shape in its place in the world. */
export interface Volume {
  shape: Shape
  position: Readonly<Vector3>
  rotation: Readonly<Quaternion>
  size: Readonly<Vector3>
  /** Of a sphere that holds it. */
  radius: number
}

export interface Piece extends Volume {
  object: WorldObject
  parent: string | null
  appearance: Appearance
  isLoose: boolean
  /** Metres along the ground from the avatar to the nearest that any of it can be. */
  distance: number
}

export interface Survey {
  /** What is drawn. */
  solids: Piece[]
  /** The solids that are broad and stay put. */
  walls: Piece[]
  /** Fixed bodies near the avatar, drawn or not. */
  obstacles: Piece[]
  /** Containers. */
  rooms: Piece[]
  /** Whatever has a text, drawn or not. */
  signs: Piece[]
}

function isBroad([x, y, z]: Readonly<Vector3>): boolean {
  return Number(x >= WALL_WIDTH) + Number(y >= WALL_WIDTH) + Number(z >= WALL_WIDTH) >= 2
}

export function nearestFirst(a: Piece, b: Piece): number {
  return a.distance - b.distance
}

export function survey(objects: readonly WorldObject[], [x, , z]: Readonly<Vector3>, sight: number): Survey {
  const found: Survey = { solids: [], walls: [], obstacles: [], rooms: [], signs: [] }
  for (const object of objects) {
    const { worldPosition: position, worldSize: size } = object
    const radius = Math.sqrt(size[0] ** 2 + size[1] ** 2 + size[2] ** 2) / 2
    const distance = Math.max(0, Math.sqrt((position[0] - x) ** 2 + (position[2] - z) ** 2) - radius)
    if (distance >= sight) continue
    const { shape, container, body, worldRotation: rotation } = object
    const appearance = appearanceOf(object.props)
    const isShapeless = container || shape === 'none'
    const piece: Piece = {
      object,
      parent: object.parent,
      shape: isShapeless ? 'box' : shape,
      position,
      rotation,
      size,
      radius,
      appearance,
      isLoose: body === 'dynamic',
      distance
    }
    if (isShapeless) appearance.opacity = 0
    if (container) found.rooms.push(piece)
    if (body === 'fixed' && !isShapeless && distance < OBSTACLE_RANGE) found.obstacles.push(piece)
    if (appearance.text !== '') found.signs.push(piece)
    if (appearance.opacity === 0) continue
    found.solids.push(piece)
    if (!piece.isLoose && isBroad(size) && (body === 'fixed' || appearance.opacity > 0.5)) found.walls.push(piece)
  }
  if (found.solids.length > MAX_SOLIDS) found.solids.sort(nearestFirst).length = MAX_SOLIDS
  return found
}
