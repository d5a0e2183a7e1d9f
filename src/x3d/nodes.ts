// The nodes of X3D that are read, by kind.
import type { Place } from '../scene/mistakes.js'

export const TRANSFORMS = ['Transform', 'EspduTransform', 'CADPart', 'HAnimHumanoid', 'HAnimJoint', 'HAnimSite']
export const GROUPS = [
  ...TRANSFORMS,
  'X3D',
  'Scene',
  'Group',
  'StaticGroup',
  'Collision',
  'Anchor',
  'Billboard',
  'Switch',
  'LOD',
  'Inline',
  'CADAssembly',
  'CADLayer',
  'CADFace',
  'HAnimSegment'
]
export const PRIMITIVES = ['Box', 'Sphere', 'Cylinder', 'Cone']
const FACE_SETS = [
  'IndexedFaceSet',
  'IndexedTriangleSet',
  'IndexedQuadSet',
  'IndexedTriangleFanSet',
  'IndexedTriangleStripSet',
  'TriangleSet',
  'QuadSet'
]
export const GEOMETRIES = [...PRIMITIVES, ...FACE_SETS, 'ElevationGrid', 'Extrusion', 'Text']
export const MATERIALS = ['Material', 'UnlitMaterial', 'PhysicalMaterial', 'TwoSidedMaterial']
export const TEXTURES = ['ImageTexture', 'PixelTexture']
export const LIGHTS = ['DirectionalLight', 'PointLight', 'SpotLight']
export const COORDINATES = ['Coordinate', 'CoordinateDouble']
export const INTERPOLATORS = [
  'PositionInterpolator',
  'OrientationInterpolator',
  'ColorInterpolator',
  'ScalarInterpolator',
  'CoordinateInterpolator',
  'CoordinateInterpolator2D'
]
const OTHERS = [
  'Shape',
  'Appearance',
  'TextureTransform',
  'Color',
  'ColorRGBA',
  'Normal',
  'TextureCoordinate',
  'FontStyle',
  'Viewpoint',
  'TimeSensor',
  'TouchSensor',
  'ProximitySensor',
  'ROUTE'
]

const KNOWN = [GROUPS, GEOMETRIES, MATERIALS, TEXTURES, LIGHTS, COORDINATES, INTERPOLATORS, OTHERS].flat()
const SPELLINGS = new Map(KNOWN.map(type => [type.toLowerCase(), type]))

/** As the standard spells it, if it is read. Pages for X3DOM have it in small letters. */
export function knownType(tag: string): string | undefined {
  return SPELLINGS.get(tag.toLowerCase())
}

/** They say nothing of what is seen, so nothing is lost with them. */
export function isRemark(tag: string): boolean {
  return /^(head|WorldInfo|Metadata\w+|EXPORT)$/i.test(tag)
}

/** What a file's own `unit` statements multiply by. */
export interface Units {
  length: number
  angle: number
}

/** A node that is USEd stands in the tree more than once. */
export interface Node {
  readonly type: string
  readonly def: string | undefined
  readonly place: Place
  readonly units: Units
  /** By their names in small letters. */
  readonly fields: ReadonlyMap<string, string>
  readonly children: Node[]
}

export interface Route {
  place: Place
  from: Node
  to: Node
  /** In small letters, without `set_` or `_changed`. */
  output: string
  input: string
}

export function childOf(node: Node | undefined, ...types: string[]): Node | undefined {
  return node?.children.find(({ type }) => types.includes(type))
}
