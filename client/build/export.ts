// An object with its parts, saved as one GLB or as a zipped scene fragment.
import { zipSync } from 'fflate'
import { Box3, Color, Group, Mesh, MeshStandardMaterial, Vector3, type Object3D } from 'three'
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js'
import type { Peer, WorldObject } from '../../src/browser.js'
import { familyOf } from '../objects/family.js'
import { checkGlb } from '../../kit/three/glb-check.js'
import { openGlb } from '../../kit/three/glb.js'
import { FACETS, SHAPES } from '../../kit/three/shapes.js'
import { pieceOf, type Piece } from '../../kit/three/survey.js'
import { titleOf } from '../objects/title.js'
import { make } from '../ui/element.js'

function save(object: WorldObject, ending: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes.slice()]))
  make('a', { href, download: `${titleOf(object).replace(/[^\p{L}\p{N}-]+/gu, '-')}.${ending}` }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

function meshOf({ shape, size, appearance: { colour, opacity, glows } }: Piece): Mesh {
  const color = new Color(...colour).convertSRGBToLinear()
  const paint = { color, opacity, transparent: opacity < 1, metalness: 0, emissive: glows ? color : 0 }
  return new Mesh(SHAPES[shape](FACETS.saved).scale(...size), new MeshStandardMaterial(paint))
}

function fitted(model: Object3D, size: Piece['size']): Object3D {
  const bounds = new Box3().setFromObject(model, true)
  const sides = bounds.getSize(new Vector3())
  const factor = Math.min(size[0] / sides.x, size[1] / sides.y, size[2] / sides.z)
  const fit = new Group().add(model)
  fit.scale.setScalar(factor)
  bounds.getCenter(fit.position).multiplyScalar(-factor)
  return fit
}

export async function saveGlb(peer: Peer, root: WorldObject): Promise<void> {
  const family = familyOf(peer, [root])
  const [whole, origin] = [new Group(), new Vector3(...root.worldPosition)]
  const animations = []
  for (const piece of family.map(pieceOf).filter(({ appearance }) => appearance.opacity > 0)) {
    const asset = piece.appearance.model
    const model = asset === '' ? undefined : await openGlb(checkGlb(await peer.readAsset(asset)))
    const part = new Group().add(model ? fitted(model.scene, piece.size) : meshOf(piece))
    if (model && animations.length === 0) animations.push(...model.animations)
    part.name = piece.object.name
    part.position.fromArray(piece.position).sub(origin)
    part.quaternion.fromArray(piece.rotation)
    whole.add(part)
  }
  if (whole.children.length === 0) throw new Error('nothing of it is drawn.')
  const glb = await new GLTFExporter().parseAsync(whole, { binary: true, animations })
  save(root, 'glb', new Uint8Array(glb as ArrayBuffer))
}

export async function saveFragment(peer: Peer, root: WorldObject): Promise<void> {
  save(root, 'zip', zipSync(await peer.exportScene(root.id)))
}
