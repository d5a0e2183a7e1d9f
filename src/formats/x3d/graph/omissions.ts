// Warns of every node and field that the importer has not taken up, so that nothing can be left out in silence.
import { quoted } from '../../scene/mistakes.js'
import { BACKSTAGE, isCommon, isRemark, knownType, type Child, type Node, type Value } from './nodes.js'
import type { Report } from './report.js'

/** Whatever the value. */
const ANY = undefined

/**
 * Fields that lose nothing by not being read: with any value if they do not bear on what is seen or are read before the
 * scene is walked, and else with the given one, which is X3D's default or what a world does anyway.
 */
const HARMLESS: Array<[types: RegExp, fields: RegExp, value: RegExp | readonly number[] | undefined]> = [
  [/./, /^(bboxCenter|bboxSize|description|name)$/i, ANY],
  [/./, /^(bboxDisplay|autoRefresh)$/i, /^(false|0)$/i],
  [/./, /^(visible|render|load|castShadow)$/i, /^true$/i],
  [/./, /^autoRefreshTimeLimit$/i, ANY],
  [/^X3D$/, /^(profile|version|width|height)$|SchemaLocation$/i, ANY],
  [/^Inline$/, /^(url|load|global)$/i, ANY],
  [/^(Image|Pixel)Texture$/, /^(url|image)$/i, ANY],
  [/^(IndexedFaceSet|Extrusion)$/, /^convex$/i, ANY],
  [/(Interpolator|Sensor)$/, /^(set_fraction|\w+_changed|is(Active|Over)|(touch|enter|exit|cycle)Time)$/i, ANY],
  [/^Collision$/, /^enabled$/i, ANY],
  [/^(LOD|Billboard)$/, /^(range|center|forceTransitions|axisOfRotation)$/i, ANY],
  [/^HAnim/, /^(version|info|loa|mass|centerOfMass|momentsOfInertia|[ul]limit|limitOrientation|stiffness)$/i, ANY],
  [/^Espdu/, /^(address|port|multicast\w+|rtp\w+|\w+Interval|entity\w+|forceID|marking)$/i, ANY],
  [/Material$/, /^(back)?(ambientIntensity|shininess)$/i, [0.2]],
  [/Material$/, /^(back)?specularColor$/i, [0, 0, 0]],
  [/Material$/, /^(metallic|roughness|normalScale|occlusionStrength)$/i, [1]],
  [/^Appearance$/, /^alphaMode$/i, /^"?AUTO"?$/i],
  [/^Appearance$/, /^alphaCutoff$/i, [0.5]],
  [/Light$/, /^ambientIntensity$/i, [0]],
  [/Light$/, /^attenuation$/i, [1, 0, 0]],
  [/Light$/, /^global$/i, /^true$/i],
  [/^DirectionalLight$/, /^global$/i, /^false$/i],
  [/Light$/, /^shadows$/i, /^false$/i],
  [/Light$/, /^shadowIntensity$/i, [1]],
  [/^SpotLight$/, /^beamWidth$/i, [Math.PI / 2]],
  [/^Viewpoint$/, /^fieldOfView$/i, [Math.PI / 4]],
  [/^Viewpoint$/, /^centerOfRotation$/i, [0, 0, 0]],
  [/^Viewpoint$/, /^jump$/i, /^true$/i],
  [/^Viewpoint$/, /^(retainUserOffsets|viewAll)$/i, /^false$/i],
  [/^Viewpoint$/, /^(near|far)Distance$/i, [-1]],
  [/^Text$/, /^solid$/i, ANY],
  [/^Text$/, /^maxExtent$/i, [0]],
  [/^FontStyle$/, /^(horizontal|leftToRight|topToBottom)$/i, /^true$/i],
  [/^FontStyle$/, /^(family|style)$/i, /^"?(SERIF|PLAIN)"?$/i],
  [/^FontStyle$/, /^spacing$/i, [1]]
]

/** What the importer has asked for. `Fields` keeps it, so a field counts by being read. */
export class Understood {
  readonly fields = new Map<Node, Set<string>>()
  readonly children = new Set<Child>()

  /** From here on, all else that the node has gets a warning. */
  open(node: Node): Set<string> {
    if (!this.fields.has(node)) this.fields.set(node, new Set())
    return this.fields.get(node)!
  }

  /** For a node that its own file hides or turns off. */
  dismiss(node: Node): void {
    this.fields.delete(node)
  }
}

export function warnOfNodes(understood: Understood, linked: readonly Node[], report: Report): void {
  for (const parent of understood.fields.keys())
    for (const child of parent.children) {
      const { node, role, place } = child
      if (understood.children.has(child) || role === 'metadata') continue
      // A humanoid lists its parts a second time.
      if (/^(joints|segments|sites|viewpoints)$/.test(role) && understood.fields.has(node)) continue
      if (!knownType(node.type)) warnOfUnknown(node, report)
      else if (role !== BACKSTAGE)
        report.warn(place, `The ${node.type} in this ${parent.type}${role && `'s ${quoted(role)}`} is left out.`)
    }
  for (const node of linked) if (!knownType(node.type)) warnOfUnknown(node, report)
}

function warnOfUnknown({ type, place, explain }: Node, report: Report): void {
  if (isRemark(type)) return
  if (explain) explain()
  else if (/^Script$/i.test(type)) report.warn(place, 'A Script never runs, and is left out.')
  else report.warn(place, `${quoted(type)} is not supported, and is left out.`)
}

export function warnOfFields(understood: Understood, report: Report): void {
  for (const [{ type, fields }, read] of understood.fields)
    for (const [key, value] of fields)
      if (!read.has(key) && !isCommon(key) && !isHarmless(type, value))
        report.warn(value.place, `The ${type}'s ${quoted(value.name)} is left out.`)
}

function isHarmless(type: string, { name, text }: Value): boolean {
  const given = text.trim()
  const isLike = (numbers: readonly number[]): boolean => {
    const words = given.split(/[\s,]+/, numbers.length + 1)
    return words.length === numbers.length && numbers.every((part, at) => Math.abs(part - Number(words[at])) < 1e-3)
  }
  return (
    /^(NULL)?$/.test(given) ||
    HARMLESS.some(
      ([types, fields, value]) =>
        types.test(type) &&
        fields.test(name) &&
        (!value || (value instanceof RegExp ? value.test(given) : isLike(value)))
    )
  )
}
