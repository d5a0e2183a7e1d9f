// A Shape as a plain object where that can be, and else as a surface for a model.
import { hexOf, valueAt } from '../../world/behaviours/built-in/curve.js'
import { MIN_SIZE } from '../../model/limits.js'
import { distance } from '../../model/maths.js'
import type { Json, Vector3 } from '../../model/objects.js'
import { placed, rotationIn, stretchIn } from './affine.js'
import { evenKeys, mapped, type Animation } from './animations.js'
import { playsOf, type Draft, type Drafts, type Frame } from './drafts.js'
import { boundsOf, type Faces } from './geometry/faces.js'
import { facesOf, meshOf, type Mesh } from './geometry/mesh.js'
import { primitiveOf } from './geometry/primitives.js'
import { MAX_CORNERS, MAX_SHAPE_KEYS } from './graph/limits.js'
import type { Surface } from './models.js'
import { COORDINATES, GEOMETRIES, PRIMITIVES, type Node } from './graph/nodes.js'
import { colourOf, paintsOf, type Paint } from './paints.js'

const STEP = 1e-4
const MAX_TEXT_LENGTH = 400
/** A letter's width, in heights of a line. */
const LETTER_WIDTH = 0.45

type Animated = Surface & { animation?: Animation }
type Change = { animation: Animation; keys: number[]; stances: Array<Faces & Pick<Surface, 'matrix'>> }

/** From 0 to 1 and rising, as a clip needs them. */
export function shapeKeysOf({ keys }: Animation): number[] {
  // A step has two keys at one time.
  const apart = keys.map((key, index) => (key === keys[index + 1] ? key - STEP : key))
  const inner = [...new Set([0, ...apart.filter(key => key > 0 && key < 1), 1])].sort((a, b) => a - b)
  return inner.length > MAX_SHAPE_KEYS ? evenKeys(MAX_SHAPE_KEYS) : inner
}

export class Shapes {
  /** For geometry that is USEd. */
  private readonly made = new Map<Node, { faces: Faces | undefined; meshes: Mesh[] }>()
  private corners = 0

  constructor(private readonly drafts: Drafts) {}

  add(shape: Node, frame: Frame): void {
    const { drafts } = this
    const { fields } = drafts
    const geometry = fields.child(shape, GEOMETRIES)
    if (!geometry) {
      // There is nothing to paint.
      for (const child of shape.children) if (child.node.type === 'Appearance') fields.understood.children.add(child)
      return drafts.mark(shape, frame)
    }
    if (geometry.type === 'Text') return this.addText(shape, geometry, frame)
    const paints = paintsOf(shape, fields.flag(geometry, 'solid', true), fields)
    const mayBePlain = PRIMITIVES.includes(geometry.type) && paints.length === 1
    if (mayBePlain && this.addPrimitive(shape, geometry, frame, paints[0])) return
    drafts.mark(shape, frame)
    for (const paint of paints) this.addSurface(shape, geometry, frame, paint)
  }

  private addSurface(shape: Node, geometry: Node, frame: Frame, paint: Paint): void {
    const { drafts } = this
    const plays = this.paintPlays(paint)
    const colours = plays.filter(({ field }) => field === 'color')
    if (colours.length < plays.length)
      drafts.fields.report.warn(shape.place, "Only a primitive's transparency is animated.")
    const surface = this.surfaceOf(shape, geometry, frame, paint)
    if (!surface) return
    const { parent } = frame
    const { animation, ...still } = surface
    if (!animation && colours.length === 0) {
      if (!drafts.surfaces.has(parent)) drafts.surfaces.set(parent, [])
      return void drafts.surfaces.get(parent)!.push(still)
    }
    const isTinted = !animation
    const props: Record<string, Json> = isTinted ? { color: hexOf(still.colour), tinted: true } : { phase: 0 }
    const draft = drafts.add(shape, undefined, parent, { props })
    draft.surface = isTinted ? { ...still, colour: [1, 1, 1] } : still
    draft.plays = isTinted
      ? colours
      : [{ field: 'phase', animation: { clock: animation.clock, keys: [0, 1], values: [0, 1] } }]
    if (animation && colours.length > 0)
      drafts.fields.report.warn(shape.place, 'A shape that changes keeps its colour.')
  }

  private paintPlays({ material, prefix }: Paint): Draft['plays'] {
    if (prefix) return []
    const { fields, animations } = this.drafts
    const colourWith = (name: string, values: number[]): readonly number[] =>
      colourOf({ material, prefix }, fields.with({ node: material!, name, values })).colour
    const colours = ['diffusecolor', 'emissivecolor', 'basecolor'].flatMap(name =>
      animations.of(material, name).map(one => mapped(one, 3, values => colourWith(name, values)))
    )
    const fades = animations.of(material, 'transparency').map(one => mapped(one, 1, ([part]) => [1 - part]))
    return [...playsOf('color', colours), ...playsOf('opacity', fades)]
  }

  private addPrimitive(shape: Node, geometry: Node, frame: Frame, paint: Paint): boolean {
    const [{ drafts }, { colour, glows, opacity, texture, side }, plays] = [this, paint, this.paintPlays(paint)]
    const [primitive, factors] = [primitiveOf(geometry, drafts.fields), stretchIn(frame.matrix)]
    if (!factors || !primitive.isWhole || texture || frame.stretch || (drafts.isCrowded && plays.length === 0))
      return false
    // A plain shape is not seen from inside, and a model does not fade.
    if (side === 'both') {
      if (!plays.some(({ field }) => field === 'opacity')) return false
      drafts.fields.report.warn(geometry.place, 'A primitive that fades is seen only from outside.')
    }
    drafts.add(shape, shape.def, frame.parent, {
      shape: primitive.shape,
      position: [...frame.matrix[3]],
      rotation: rotationIn(frame.matrix),
      size: primitive.size.map((side, axis) => Math.max(MIN_SIZE, side * factors[axis])) as Vector3,
      props: { color: hexOf(colour), ...(glows && { glow: true }), ...(opacity < 1 && { opacity }) }
    }).plays = plays
    return true
  }

  /** A sign always faces its reader, so only its middle is placed. */
  private addText(shape: Node, text: Node, { parent, matrix }: Frame): void {
    const { fields } = this.drafts
    const [lines, style] = [fields.texts(text, 'string'), fields.child(text, ['FontStyle'])]
    const size = fields.number(style, 'size', 1)
    const [along = 'BEGIN', across = 'FIRST'] = fields.text(style, 'justify').match(/\w+/g) ?? []
    const width = LETTER_WIDTH * size * lines.reduce((most, { length }) => Math.max(most, length), 0)
    const height = size * lines.length
    const x = { MIDDLE: 0, END: -width / 2 }[along.toUpperCase()] ?? width / 2
    const y = { MIDDLE: 0, END: height / 2, BEGIN: -height / 2 }[across.toUpperCase()] ?? size - height / 2
    const appearance = shape.children.find(({ node }) => node.type === 'Appearance')
    if (appearance) {
      fields.understood.children.add(appearance)
      fields.report.warn(appearance.place, "A Text's Appearance is left out; it has the page's own colours.")
    }
    if (lines.join('\n').length > MAX_TEXT_LENGTH)
      fields.report.warn(text.place, `Only the first ${MAX_TEXT_LENGTH} characters of a Text are shown.`)
    const props = { text: lines.join('\n').slice(0, MAX_TEXT_LENGTH).toWellFormed() }
    this.drafts.add(shape, shape.def, parent, { position: placed(matrix, [x, y, 0]), props })
  }

  private surfaceOf(shape: Node, geometry: Node, frame: Frame, paint: Paint): Animated | undefined {
    const { fields } = this.drafts
    const looks = { shape, paint, colour: paint.colour }
    const change = this.changeOf(geometry, frame)
    if (change) {
      const { animation, keys, stances } = change
      // The model is measured and cut into triangles where it is largest, since at other keys it may be nothing.
      const extents = stances.map(({ points, matrix }) => {
        const { low, high } = boundsOf([points])
        return distance(placed(matrix, low), placed(matrix, high)) + Math.hypot(...matrix.slice(0, 3).flat()) / 1e6
      })
      const largest = stances[extents.indexOf(Math.max(...extents))]
      const mesh = meshOf({ ...largest, crease: Math.PI, normals: () => [0, 1, 0] }, !!paint.texture)
      this.count(shape, mesh.indices.length * keys.length)
      return mesh.indices.length > 0 ? { ...looks, ...largest, mesh, morph: { keys, stances }, animation } : undefined
    }
    if (!this.made.has(geometry)) this.made.set(geometry, { faces: facesOf(geometry, fields), meshes: [] })
    const { faces, meshes } = this.made.get(geometry)!
    if (!faces || paint.opacity === 0) return undefined
    const corners = faces.faces.reduce((sum, { length }) => sum + length, 0)
    this.count(shape, corners)
    const mesh = (meshes[Number(!!paint.texture)] ??= meshOf(faces, !!paint.texture))
    return mesh.indices.length > 0 ? { ...looks, points: faces.points, matrix: frame.matrix, mesh } : undefined
  }

  /** How it stands at each key, if its points or a scale above it are animated. */
  private changeOf(geometry: Node, { matrix, stretch }: Frame): Change | undefined {
    const { fields, animations } = this.drafts
    const node = fields.child(geometry, COORDINATES) ?? geometry
    const changes = ['point', 'crosssection', 'spine', 'scale'].flatMap(name =>
      animations.of(node, name).map(animation => ({ name, animation }))
    )
    if (changes.length + Number(!!stretch) > 1)
      fields.report.warn(geometry.place, 'Only one animation changes a shape; the others are left out.')
    const { name, animation = stretch?.animation } = changes.at(0) ?? {}
    if (!animation) return undefined
    const keys = shapeKeysOf(animation)
    const unchanged = name ? undefined : facesOf(geometry, fields)
    const stances = keys.flatMap((key, index) => {
      const faces = name ? facesOf(geometry, fields.with({ node, name, values: valueAt(animation, key) })) : unchanged
      this.count(geometry, faces?.faces.length ?? 0)
      return faces ? { ...faces, matrix: name ? matrix : stretch!.matrices[index] } : []
    })
    return stances.length === keys.length ? { animation, keys, stances } : undefined
  }

  private count({ place }: Node, corners: number): void {
    if ((this.corners += corners) > MAX_CORNERS)
      this.drafts.fields.report.stop(place, `A scene's faces have at most ${MAX_CORNERS} corners.`)
  }
}
