// What a tree of meshes holds on the graphics card.
import type { BufferGeometry, InstancedMesh, Material, Mesh, Object3D, SkinnedMesh, Texture } from 'three'

export interface Resource {
  dispose(): void
}

type PlainMesh = Mesh<BufferGeometry, Material>

export function meshesOf(root: Object3D): PlainMesh[] {
  return root.getObjectsByProperty('isMesh', true) as PlainMesh[]
}

export function texturesOf(material: Material): Texture[] {
  return Object.values(material).filter((value: Partial<Texture> | null) => value?.isTexture) as Texture[]
}

export function resourcesOf(root: Object3D): Set<Resource> {
  const found = new Set<Resource>()
  root.traverse(part => {
    const {
      geometry,
      material = [],
      skeleton,
      isInstancedMesh
    } = part as Partial<SkinnedMesh> & Pick<Partial<InstancedMesh>, 'isInstancedMesh'>
    for (const one of [material].flat()) for (const held of [one, ...texturesOf(one)]) found.add(held)
    for (const held of [geometry, skeleton]) if (held) found.add(held)
    if (isInstancedMesh) found.add(part as InstancedMesh)
  })
  return found
}

export function disposeOf(root: Object3D): void {
  for (const resource of resourcesOf(root)) resource.dispose()
  root.removeFromParent()
}
