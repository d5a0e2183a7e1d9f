// A shape's Appearance: its colour, how clear it is, and its texture.
import type { Fields } from './fields.js'
import { childOf, MATERIALS, TEXTURES, type Node } from './nodes.js'

const GREY = [0.8, 0.8, 0.8] as const
const WHITE = [1, 1, 1] as const

export interface Paint {
  material: Node | undefined
  texture: Node | undefined
  /** Across and up the texture. */
  repeats: boolean[]
  /** Applies the TextureTransform. */
  mapped(uv: readonly number[]): number[]
}

export function paintOf(shape: Node, fields: Fields): Paint {
  const appearance = childOf(shape, 'Appearance')
  const [material, transform] = [childOf(appearance, ...MATERIALS), childOf(appearance, 'TextureTransform')]
  const [shift, centre] = ['translation', 'center'].map(name => fields.tuple(transform, name, [0, 0]))
  const [scale, angle] = [
    fields.tuple(transform, 'scale', [1, 1]),
    fields.number(transform, 'rotation', 0) * shape.units.angle
  ]
  const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
  const isBase = (node: Node): boolean =>
    TEXTURES.includes(node.type) && /^((diffuse|base|emissive)?texture)?$/i.test(fields.text(node, 'containerField'))
  const texture = [...(appearance?.children ?? []), ...(material?.children ?? [])].find(isBase)
  return {
    material,
    texture,
    repeats: ['repeatS', 'repeatT'].map(name => !texture || fields.flag(texture, name, true)),
    mapped(uv) {
      const [u, v] = uv.map((part, axis) => part + shift[axis] + centre[axis])
      return [u * cosine - v * sine, u * sine + v * cosine].map((part, axis) => part * scale[axis] - centre[axis])
    }
  }
}

/** One colour must stand for what is lit and what shines. */
export function colourOf(material: Node | undefined, fields: Fields): { colour: number[]; glows: boolean } {
  const isUnlit = material?.type === 'UnlitMaterial'
  const lit =
    material?.type === 'PhysicalMaterial'
      ? fields.vector(material, 'baseColor', WHITE)
      : fields.vector(material, 'diffuseColor', material ? GREY : WHITE)
  const shine = fields.vector(material, 'emissiveColor', isUnlit ? WHITE : [0, 0, 0])
  const share = isUnlit ? 1 : Math.max(...shine)
  return { colour: lit.map((part, at) => Math.max(0, Math.min(1, shine[at] + part * (1 - share)))), glows: share > 0.5 }
}

export function opacityOf(material: Node | undefined, fields: Fields): number {
  return Math.max(0, Math.min(1, 1 - fields.number(material, 'transparency', 0)))
}
