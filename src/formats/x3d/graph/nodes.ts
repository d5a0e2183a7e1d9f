// The nodes of X3D that are read, by kind.
import type { Place } from '../../scene/mistakes.js'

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
  'ProximitySensor'
]

const KNOWN = [GROUPS, GEOMETRIES, MATERIALS, TEXTURES, LIGHTS, COORDINATES, INTERPOLATORS, OTHERS].flat()
const SPELLINGS = new Map(KNOWN.map(type => [type.toLowerCase(), type]))

/** As the standard spells it, if it is read. Pages for X3DOM have it in small letters. */
export function knownType(tag: string): string | undefined {
  return SPELLINGS.get(tag.toLowerCase())
}

/** They say nothing of what is seen, so nothing is lost with them. */
export function isRemark(tag: string): boolean {
  return /^(head|NULL|WorldInfo|Metadata\w+)$/i.test(tag)
}

/** Attributes that any element may have, and that are no fields. */
export function isCommon(attribute: string): boolean {
  return /^(DEF|USE|containerField|class|id|style|xmlns(:.*)?)$/i.test(attribute)
}

/** A file's version of X3D, and what its `unit` statements multiply by. */
export interface Header {
  version: number
  length: number
  angle: number
}

const METRES: Header = { version: 4, length: 1, angle: 1 }

/** One that a prototype is given keeps the place where it was written. */
export interface Value {
  /** Of its field, as the file spells it. */
  readonly name: string
  readonly text: string
  readonly place: Place
}

export interface Element {
  readonly tag: string
  readonly place: Place
  /** By their names in small letters. */
  readonly fields: ReadonlyMap<string, Value>
  readonly children: readonly Element[]
}

/** A node that is USEd stands in the tree more than once, and may even stand inside itself. */
export interface Node extends Pick<Element, 'place' | 'fields'> {
  readonly type: string
  def: string | undefined
  readonly header: Header
  readonly children: Child[]
  /** Of the type `glTF`, which is what an Inline of a model holds. */
  readonly file?: string
  /** Of one that could not be had: reports why. */
  readonly explain?: () => void
}

export interface Child {
  readonly node: Node
  readonly place: Place
  /** The parent's field that holds it, in small letters; empty for the usual one. */
  readonly role: string
}

/** The role of all but the first node of a prototype's body. They run, and are not shown. */
export const BACKSTAGE = '(backstage)'

/** One that no element stands behind. */
export function bareNode(type: string, place: Place): Node {
  return { type, def: undefined, place, header: METRES, fields: new Map(), children: [] }
}

/** Keeps the place of a node that could not be had, as a Switch needs it. */
export function absent(tag: string, place: Place, explain: () => void): Node {
  return { ...bareNode(isRemark(tag) ? tag : '', place), explain }
}

export interface Route {
  place: Place
  from: Node
  to: Node
  /** In small letters, without `set_` or `_changed`. */
  output: string
  input: string
}

/** A group's children in the standard's sense, without what its other fields hold. */
export function membersOf({ children }: Node): Child[] {
  return children.filter(
    ({ node, role }) =>
      role !== BACKSTAGE &&
      !/^(metadata|proxy|joints|segments|sites|viewpoints)$/.test(role) &&
      !/^Metadata/i.test(node.type)
  )
}
