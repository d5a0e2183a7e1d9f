// Leaves in a document only what a world shows: one scene of indexed triangles, with colours, skins and clips.
import { Animation, Node, Primitive, type Document, type Property, type Scene } from '@gltf-transform/core'
import { badModel, checkLimit, MAX_INPUT_TRIANGLES } from './limits.js'
import { mergeMaterials } from './materials.js'
import { accessorOf } from './pose.js'

const { TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN } = Primitive.Mode

const sceneOf = (document: Document): Scene => document.getRoot().getDefaultScene()!

export function nodesOf(document: Document): Node[] {
  const nodes: Node[] = []
  sceneOf(document).traverse(node => nodes.push(node))
  return nodes
}

/** A new node that holds the whole scene. */
export function addRoot(document: Document): Node {
  const [scene, root] = [sceneOf(document), document.createNode()]
  for (const node of scene.listChildren()) root.addChild(node)
  scene.addChild(root)
  return root
}

export function primitivesOf(document: Document): Primitive[] {
  const meshes = document.getRoot().listMeshes()
  return meshes.flatMap(mesh => mesh.listPrimitives())
}

/** A mesh counts as often as it is shown. */
export function countTriangles(document: Document): number {
  const shown = nodesOf(document).flatMap(node => node.getMesh()?.listPrimitives() ?? [])
  return shown.reduce((sum, primitive) => sum + primitive.getIndices()!.getCount() / 3, 0)
}

export function tidy(document: Document, notes: Set<string>): void {
  const root = document.getRoot()
  const scene = root.getDefaultScene() ?? root.listScenes().at(0) ?? document.createScene()
  if (scene.listChildren().length === 0)
    for (const node of root.listNodes()) if (!node.getParentNode()) scene.addChild(node)
  root.setDefaultScene(scene)
  const kept = new Set<Property>([scene, ...nodesOf(document), ...root.listSkins().flatMap(skin => skin.listJoints())])
  if (root.listNodes().some(node => node.getMesh() && !kept.has(node)))
    notes.add('Meshes outside its main scene are left out.')
  for (const part of [...root.listScenes(), ...root.listNodes()]) if (!kept.has(part)) part.dispose()
  for (const animation of root.listAnimations()) {
    for (const channel of animation.listChannels()) if (!channel.getTargetNode()) channel.dispose()
    if (animation.listChannels().length === 0) animation.dispose()
  }
  for (const primitive of primitivesOf(document))
    if (!toTriangles(document, primitive)) notes.add('Lines and points are left out.')
  prune(document)
  checkLimit(countTriangles(document), MAX_INPUT_TRIANGLES, 'triangles')
  mergeMaterials(document, primitivesOf(document), notes)
}

/** Drops what nothing uses, and puts all data into the one buffer that a GLB has. */
export function prune(document: Document): void {
  const root = document.getRoot()
  for (const mesh of root.listMeshes()) if (mesh.listPrimitives().length === 0) mesh.dispose()
  const isShown = (part: Property): boolean => part instanceof Animation || part instanceof Node
  const isUsed = (part: Property): boolean =>
    part.listParents().some(parent => (parent === root ? isShown(part) : isUsed(parent)))
  const parts = [root.listMeshes(), root.listSkins(), root.listMaterials(), root.listTextures(), root.listAccessors()]
  for (const part of parts.flat()) if (!isUsed(part)) part.dispose()
  for (const buffer of root.listBuffers()) buffer.dispose()
  const buffer = document.createBuffer()
  for (const accessor of root.listAccessors()) accessor.setBuffer(buffer)
}

export function setIndices(document: Document, primitive: Primitive, indices: Uint32Array): void {
  const isShort = primitive.getAttribute('POSITION')!.getCount() < 0xffff
  primitive.setIndices(accessorOf(document, 'SCALAR', (isShort ? Uint16Array : Uint32Array).from(indices)))
}

/** False for lines and points, which it removes. */
function toTriangles(document: Document, primitive: Primitive): boolean {
  const [mode, vertices] = [primitive.getMode(), primitive.getAttribute('POSITION')?.getCount() ?? 0]
  const order = primitive.getIndices()?.getArray() ?? Uint32Array.from({ length: vertices }, (_, at) => at)
  const isSurface = [TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN].includes(mode)
  if (!isSurface || order.length < 3 || vertices === 0) {
    primitive.dispose()
    return isSurface
  }
  const indices = new Uint32Array(3 * (mode === TRIANGLES ? Math.floor(order.length / 3) : order.length - 2))
  for (let at = 0; at < indices.length; at++) {
    const [triangle, corner] = [Math.floor(at / 3), at % 3]
    const inStrip = triangle + (triangle % 2 === 1 && corner < 2 ? 1 - corner : corner)
    indices[at] = order[mode === TRIANGLES ? at : mode === TRIANGLE_STRIP ? inStrip : corner && triangle + corner]
    if (indices[at] >= vertices) throw badModel('The model is damaged: a triangle has a corner that is no vertex.')
  }
  setIndices(document, primitive.setMode(TRIANGLES), indices)
  return true
}
