// Each material costs a draw call, so those that can be one become one.
import type { Document, Material, Primitive } from '@gltf-transform/core'
import { checkLimit, MAX_INPUT_VALUES, MAX_MATERIALS } from './limits.js'
import { accessorOf, floatsOf } from './pose.js'

const LABELS = ['name', 'extras']
const SHINE = ['metallicFactor', 'roughnessFactor']

/** If too many differ, their colours move to the vertices, which looks the same. */
export function mergeMaterials(document: Document, primitives: readonly Primitive[], notes: Set<string>): void {
  if (merge(document, primitives, LABELS) <= MAX_MATERIALS) return
  const vertices = primitives.reduce((sum, one) => sum + one.getAttribute('POSITION')!.getCount(), 0)
  checkLimit(vertices, MAX_INPUT_VALUES, 'values')
  for (const primitive of primitives) paintVertices(document, primitive)
  for (const material of document.getRoot().listMaterials()) material.setBaseColorFactor([1, 1, 1, material.getAlpha()])
  if (merge(document, primitives, LABELS) <= MAX_MATERIALS) return
  const left = merge(document, primitives, [...LABELS, ...SHINE])
  checkLimit(left, MAX_MATERIALS, 'materials that differ in more than colour')
  notes.add('Materials that differ only in how metallic or rough they are become one.')
}

/** Returns how many are left. It stops once they are too many, so its cost stays linear. */
function merge(document: Document, primitives: readonly Primitive[], ignored: readonly string[]): number {
  const [kept, skip] = [[] as Material[], new Set(ignored)]
  const twins = new Map<Material | null, Material>()
  for (const material of document.getRoot().listMaterials()) {
    const twin = kept.find(other => other.equals(material, skip))
    if (twin) twins.set(material, twin)
    else if (kept.push(material) > MAX_MATERIALS) break
  }
  for (const primitive of primitives)
    primitive.setMaterial(twins.get(primitive.getMaterial()) ?? primitive.getMaterial())
  for (const material of twins.keys()) material!.dispose()
  return kept.length
}

function paintVertices(document: Document, primitive: Primitive): void {
  const [factor, given] = [primitive.getMaterial()?.getBaseColorFactor(), primitive.getAttribute('COLOR_0')]
  if (!factor) return
  const colours = given ? floatsOf(given) : new Float32Array(3 * primitive.getAttribute('POSITION')!.getCount()).fill(1)
  const width = given?.getElementSize() ?? 3
  for (let at = 0; at < colours.length; at++) if (at % width < 3) colours[at] *= factor[at % width]
  primitive.setAttribute('COLOR_0', accessorOf(document, given?.getType() ?? 'VEC3', colours))
}
