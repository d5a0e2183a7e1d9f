// A shape's Appearance: its colour, how clear it is, and its texture.
import type { Fields } from './graph/fields.js'
import { MATERIALS, TEXTURES, type Node } from './graph/nodes.js'

const GREY = [0.8, 0.8, 0.8] as const
const WHITE = [1, 1, 1] as const
/** Editors give every ProtoInstance the role `children`. */
const BASE_TEXTURE = /^((diffuse|base)?texture|children)?$/

export interface Paint {
  material: Node | undefined
  /** What the names of the material's fields begin with. */
  prefix: '' | 'back'
  /** Of the faces. */
  side: 'front' | 'back' | 'both'
  colour: readonly number[]
  glows: boolean
  opacity: number
  texture: Node | undefined
  /** The colour is multiplied with a coloured texture, as X3D 4 has it, and not replaced by it. */
  tintsTexture: boolean
  /** Across and up the texture. */
  repeats: boolean[]
  /** Applies the TextureTransform. */
  mapped(uv: readonly number[]): number[]
}

/** One, or two if the back of its faces is seen and has a material of its own. */
export function paintsOf(shape: Node, isSolid: boolean, fields: Fields): Paint[] {
  const appearance = fields.child(shape, ['Appearance'])
  const material = fields.child(appearance, MATERIALS, /^(?!backmaterial)/)
  const front = paintOf(appearance, material, '', fields)
  const backMaterial = fields.child(appearance, MATERIALS, /^backmaterial$/)
  let back = backMaterial && paintOf(appearance, backMaterial, '', fields)
  if (material?.type === 'TwoSidedMaterial') {
    const own = paintOf(appearance, material, 'back', fields)
    if (fields.flag(material, 'separateBackColor', false)) back ??= own
  }
  if (isSolid) return [front]
  return back ? [front, { ...back, side: 'back' }] : [{ ...front, side: 'both' }]
}

function paintOf(
  appearance: Node | undefined,
  material: Node | undefined,
  prefix: Paint['prefix'],
  fields: Fields
): Paint {
  const transform = fields.child(appearance, ['TextureTransform'])
  const [shift, centre] = ['translation', 'center'].map(name => fields.tuple(transform, name, [0, 0]))
  const scale = fields.tuple(transform, 'scale', [1, 1])
  const angle = fields.number(transform, 'rotation', 0) * (transform?.header.angle ?? 1)
  const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
  const texture =
    fields.child(material, TEXTURES, BASE_TEXTURE) ??
    fields.child(appearance, TEXTURES, BASE_TEXTURE) ??
    fields.child(material, TEXTURES, /^emissivetexture$/)
  return {
    material,
    prefix,
    side: 'front',
    ...colourOf({ material, prefix }, fields),
    opacity: Math.max(0, Math.min(1, 1 - fields.number(material, prefix ? 'backTransparency' : 'transparency', 0))),
    texture,
    tintsTexture: (appearance?.header.version ?? 0) >= 4,
    repeats: ['repeatS', 'repeatT'].map(name => !texture || fields.flag(texture, name, true)),
    mapped(uv) {
      const [u, v] = uv.map((part, axis) => part + shift[axis] + centre[axis])
      return [u * cosine - v * sine, u * sine + v * cosine].map((part, axis) => part * scale[axis] - centre[axis])
    }
  }
}

/** One colour must stand for what is lit and what shines. */
export function colourOf(
  { material, prefix }: Pick<Paint, 'material' | 'prefix'>,
  fields: Fields
): Pick<Paint, 'colour' | 'glows'> {
  const isUnlit = material?.type === 'UnlitMaterial'
  const lit = isUnlit
    ? WHITE
    : material?.type === 'PhysicalMaterial'
      ? fields.vector(material, 'baseColor', WHITE)
      : fields.vector(material, prefix ? 'backDiffuseColor' : 'diffuseColor', material ? GREY : WHITE)
  const shine = fields.vector(material, prefix ? 'backEmissiveColor' : 'emissiveColor', isUnlit ? WHITE : [0, 0, 0])
  const share = isUnlit ? 1 : Math.max(...shine)
  return { colour: lit.map((part, at) => Math.max(0, Math.min(1, shine[at] + part * (1 - share)))), glows: share > 0.5 }
}
