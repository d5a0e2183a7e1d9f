// Where a mesh's vertices are while no clip plays: its morph targets at their default weights, then its skin.
import type { Accessor, Document, GLTF, Node, Primitive, TypedArray } from '@gltf-transform/core'
import { coordinate, IDENTITY, product, transformed } from './matrix.js'

export function accessorOf(document: Document, type: GLTF.AccessorType, array: TypedArray): Accessor {
  return document.createAccessor().setType(type).setArray(array)
}

/** Whatever the type that they are stored in. */
export function floatsOf(accessor: Accessor): Float32Array<ArrayBuffer> {
  if (!accessor.getNormalized()) return new Float32Array(accessor.getArray()!)
  const width = accessor.getElementSize()
  const floats = new Float32Array(width * accessor.getCount())
  for (let at = 0, element: number[] = []; width * at < floats.length; at++)
    floats.set(accessor.getElement(at, element), width * at)
  return floats
}

export function weightsOf(node: Node): number[] {
  return node.getWeights().length > 0 ? node.getWeights() : node.getMesh()!.getWeights()
}

export function morphed(primitive: Primitive, weights: readonly number[]): Float32Array<ArrayBuffer> {
  const points = floatsOf(primitive.getAttribute('POSITION')!)
  for (const [index, target] of primitive.listTargets().entries()) {
    const offsets = target.getAttribute('POSITION')
    if (offsets && weights[index]) floatsOf(offsets).forEach((part, at) => (points[at] += weights[index] * part))
  }
  return points
}

/** In the scene's coordinates. */
export function posed(node: Node, primitive: Primitive): Float64Array {
  const points = morphed(primitive, weightsOf(node))
  const skin = node.getSkin()
  const [joints, weights] = ['JOINTS_0', 'WEIGHTS_0'].map(name => primitive.getAttribute(name)?.getArray())
  if (!skin || !joints || !weights) return transformed(points, node.getWorldMatrix())
  // A skinned mesh stands where its joints put it, whatever its own node says.
  const matrices = skin
    .listJoints()
    .map((joint, at) => product(joint.getWorldMatrix(), skin.getInverseBindMatrices()?.getElement(at, []) ?? IDENTITY))
  const skinned = new Float64Array(points.length)
  for (let vertex = 0; 3 * vertex < points.length; vertex++) {
    const first = 4 * vertex
    const total = weights[first] + weights[first + 1] + weights[first + 2] + weights[first + 3]
    for (let at = first; at < first + 4; at++) {
      // As in viewers, a vertex that has no weights follows its first joint.
      const share = total > 0 ? weights[at] / total : Number(at === first)
      for (let axis = 0; share > 0 && axis < 3; axis++)
        skinned[3 * vertex + axis] += share * coordinate(matrices[joints[at]] ?? IDENTITY, points, 3 * vertex, axis)
    }
  }
  return skinned
}
