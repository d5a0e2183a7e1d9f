// The world's land in a user's scene: a mesh that keeps under the avatar, faintly chequered so that motion shows.
import {
  BufferAttribute,
  CircleGeometry,
  DataTexture,
  LinearMipmapLinearFilter,
  Mesh,
  MeshLambertMaterial,
  RepeatWrapping,
  type BufferGeometry
} from 'three'
import type { Land, Peer, Vector3 } from '../../src/browser.js'
import { FACET, gridOf, MAX_PAGED_METRES, pageHills } from './hills.js'

const COLOURS: Record<Land, string> = {
  meadow: '#72b47e',
  ocean: '#2a9db8',
  snow: '#f4f7ff',
  city: '#9a9ca8',
  glass: '#9eb8d6'
}
const GLASS_OPACITY = 0.35

function chequer(): DataTexture {
  const texels = Uint8Array.from([255, 232, 232, 255].flatMap(shade => [shade, shade, shade, 255]))
  const tiling = { wrapS: RepeatWrapping, wrapT: RepeatWrapping, minFilter: LinearMipmapLinearFilter }
  return Object.assign(new DataTexture(texels, 2, 2), { ...tiling, generateMipmaps: true, needsUpdate: true })
}

/** A texture repeats with each facet, and so stays put while the mesh moves by whole facets. */
function withTiling(shape: BufferGeometry): BufferGeometry {
  const corners = shape.getAttribute('position')
  const uv = new BufferAttribute(new Float32Array(2 * corners.count), 2)
  for (let at = 0; at < corners.count; at++) uv.setXY(at, corners.getX(at) / FACET, -corners.getZ(at) / FACET)
  return shape.setAttribute('uv', uv)
}

export class Ground {
  // Its depth is set back, so that floors flush with it do not flicker.
  readonly #paint = new MeshLambertMaterial({
    map: chequer(),
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 4
  })
  readonly mesh: Mesh = Object.assign(new Mesh(undefined, this.#paint), { name: 'ground', receiveShadow: true })
  #land?: Land
  #page?: (column: number, row: number) => void

  constructor(
    private readonly peer: Pick<Peer, 'world' | 'groundAt'>,
    private readonly sight: number
  ) {}

  centreOn([x, , z]: Readonly<Vector3>): void {
    // A revision of the world may bring another land.
    if (this.#land !== this.peer.world.land) this.#lay(this.peer.world.land)
    const [column, row] = [Math.round(x / FACET), Math.round(z / FACET)]
    const [{ position, geometry }, isNew] = [this.mesh, !this.mesh.geometry.hasAttribute('normal')]
    if (!isNew && position.x === column * FACET && position.z === row * FACET) return
    position.set(column * FACET, 0, row * FACET)
    this.#page?.(column, row)
    if (isNew || this.#page) geometry.computeVertexNormals()
  }

  free(): void {
    for (const resource of [this.mesh.geometry, this.#paint, this.#paint.map]) resource?.dispose()
  }

  #lay(land: Land): void {
    const radius = this.sight + FACET
    const reach = Math.ceil(Math.min(radius, MAX_PAGED_METRES) / FACET)
    const shape =
      land === 'snow' ? gridOf(reach) : new CircleGeometry(radius, 64).rotateX(-Math.PI / 2).deleteAttribute('normal')
    this.#page = land === 'snow' ? pageHills(shape, reach, (x, z) => this.peer.groundAt(x, z)) : undefined
    this.#land = land
    this.mesh.geometry.dispose()
    this.mesh.geometry = withTiling(shape)
    const isGlass = land === 'glass'
    this.#paint.setValues({
      color: COLOURS[land],
      transparent: isGlass,
      opacity: isGlass ? GLASS_OPACITY : 1,
      depthWrite: !isGlass
    })
    this.#paint.needsUpdate = true
  }
}
