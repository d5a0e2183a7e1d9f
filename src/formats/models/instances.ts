// Expands EXT_mesh_gpu_instancing: a node's copies become one mesh, so that any number of them is one node.
import type { Accessor, Document, Primitive, PrimitiveTarget, TypedArray } from '@gltf-transform/core'
import { EXTMeshGPUInstancing, type InstancedMesh } from '@gltf-transform/extensions'
import { checkLimit, MAX_INPUT_TRIANGLES, MAX_INPUT_VALUES } from './limits.js'
import { compose, determinant, forNormals, transformed, withoutTranslation, type Matrix } from './matrix.js'
import { accessorOf, floatsOf } from './pose.js'
import { unshare } from './reduce.js'
import { nodesOf, prune, setIndices } from './tidy.js'

/** The document must be tidy. */
export function joinInstances(document: Document): void {
  const batches = nodesOf(document).flatMap(node => {
    const [mesh, batch] = [node.getMesh(), node.getExtension<InstancedMesh>(EXTMeshGPUInstancing.EXTENSION_NAME)]
    const count = batch?.listAttributes().at(0)?.getCount()
    return mesh && batch && count ? [{ node, mesh, batch, count }] : []
  })
  if (batches.length > 0) unshare(document)
  let [triangles, values] = [0, 0]
  for (const { mesh, count } of batches) {
    for (const primitive of mesh.listPrimitives()) {
      const lists = [primitive, ...primitive.listTargets()].flatMap(holder => holder.listAttributes())
      checkLimit((triangles += (count * primitive.getIndices()!.getCount()) / 3), MAX_INPUT_TRIANGLES, 'triangles')
      for (const list of lists) checkLimit((values += count * list.getCount()), MAX_INPUT_VALUES, 'values')
    }
  }
  for (const { node, mesh, batch, count } of batches) {
    const matrices = Array.from({ length: count }, (_, at) => {
      const part = (name: string): number[] | undefined => batch.getAttribute(name)?.getElement(at, [])
      return compose(part('TRANSLATION') ?? [0, 0, 0], part('ROTATION'), part('SCALE'))
    })
    const joined = document.createMesh(mesh.getName()).setWeights(mesh.getWeights())
    for (const primitive of mesh.listPrimitives()) joined.addPrimitive(repeated(document, primitive, matrices))
    node.setMesh(joined)
  }
  document.disposeExtension(EXTMeshGPUInstancing.EXTENSION_NAME)
  prune(document)
}

function repeated(document: Document, primitive: Primitive, matrices: readonly Matrix[]): Primitive {
  const copy = (from: Primitive | PrimitiveTarget, to: Primitive | PrimitiveTarget): void => {
    for (const name of from.listSemantics()) {
      const own = from.getAttribute(name)!
      to.setAttribute(name, accessorOf(document, own.getType(), repeatedList(own, name, from !== primitive, matrices)))
    }
  }
  const joined = document.createPrimitive().setMaterial(primitive.getMaterial())
  copy(primitive, joined)
  for (const target of primitive.listTargets()) {
    const made = document.createPrimitiveTarget(target.getName())
    copy(target, made)
    joined.addTarget(made)
  }
  const [own, vertices] = [primitive.getIndices()!.getArray()!, primitive.getAttribute('POSITION')!.getCount()]
  const indices = new Uint32Array(matrices.length * own.length)
  matrices.forEach((matrix, index) => {
    // A mirrored copy would be inside out.
    const order = determinant(matrix) < 0 ? own.toReversed() : own
    for (let at = 0; at < own.length; at++) indices[index * own.length + at] = index * vertices + order[at]
  })
  setIndices(document, joined, indices)
  return joined
}

function repeatedList(accessor: Accessor, name: string, areOffsets: boolean, matrices: readonly Matrix[]): TypedArray {
  const own = floatsOf(accessor)
  const all = new Float32Array(matrices.length * own.length)
  const placed = (matrix: Matrix): ArrayLike<number> => {
    if (name === 'POSITION') return transformed(own, areOffsets ? withoutTranslation(matrix) : matrix)
    if (name !== 'NORMAL') return own
    const normals = transformed(own, forNormals(matrix))
    const length = (of: ArrayLike<number>, at: number): number => Math.hypot(of[at], of[at + 1], of[at + 2])
    return normals.map((part, at) => (part * length(own, at - (at % 3))) / (length(normals, at - (at % 3)) || 1))
  }
  matrices.forEach((matrix, index) => all.set(placed(matrix), index * own.length))
  return all
}
