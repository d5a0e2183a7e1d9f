// The world's land in a user's scene: a mesh that keeps under the avatar, faintly chequered so that motion shows.
import {
  BufferAttribute,
  Color,
  DataTexture,
  LinearMipmapLinearFilter,
  Mesh,
  MeshLambertMaterial,
  RepeatWrapping,
  SRGBColorSpace,
  type BufferGeometry
} from 'three'
import type { Land, Peer, Vector3 } from '../../src/browser.js'
import { FACET, Grid } from './hills.js'
import { Relief, type ChangingSurface } from './relief.js'

const COLOURS: Record<Land, string> = {
  meadow: '#72b47e',
  ocean: '#2a9db8',
  snow: '#f4f7ff',
  city: '#9a9ca8',
  glass: '#9eb8d6'
}
/** Land that was raised out of the ocean. */
const SAND = new Color('#f0dcae')
const GLASS_OPACITY = 0.35

function chequer(): DataTexture {
  const texels = Uint8Array.from([255, 232, 232, 255].flatMap(shade => [shade, shade, shade, 255]))
  const tiling = { wrapS: RepeatWrapping, wrapT: RepeatWrapping, minFilter: LinearMipmapLinearFilter }
  return Object.assign(new DataTexture(texels, 2, 2), { ...tiling, generateMipmaps: true, needsUpdate: true })
}

/** A texture repeats with each facet, and so stays put while the mesh moves by whole facets. */
function tile(shape: BufferGeometry): void {
  const corners = shape.getAttribute('position')
  const uv = new BufferAttribute(new Float32Array(2 * corners.count), 2)
  for (let at = 0; at < corners.count; at++) uv.setXY(at, corners.getX(at) / FACET, -corners.getZ(at) / FACET)
  shape.setAttribute('uv', uv)
}

/** The colours are the corners', so that a user's own material can show the paint too. */
function colour(shape: BufferGeometry, land: Land): void {
  const corners = shape.getAttribute('position')
  const paint = shape.hasAttribute('paint') ? shape.getAttribute('paint') : undefined
  const [colours, bare, shown] = [new Float32Array(3 * corners.count), new Color(COLOURS[land]), new Color()]
  for (let at = 0; at < corners.count; at++) {
    if (paint?.getW(at)) shown.setRGB(paint.getX(at), paint.getY(at), paint.getZ(at), SRGBColorSpace)
    else shown.set(land === 'ocean' && corners.getY(at) > 0 ? SAND : bare)
    shown.toArray(colours, 3 * at)
  }
  shape.setAttribute('color', new BufferAttribute(colours, 3))
}

export class Ground {
  // Its depth is set back, so that floors flush with it do not flicker.
  readonly #paint = new MeshLambertMaterial({
    map: chequer(),
    vertexColors: true,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 4
  })
  readonly mesh: Mesh = Object.assign(new Mesh(undefined, this.#paint), { name: 'ground', receiveShadow: true })
  #land?: Land
  #relief?: Relief

  constructor(
    private readonly peer: Pick<Peer, 'world'> & ChangingSurface,
    private readonly sight: number
  ) {}

  centreOn([x, , z]: Readonly<Vector3>): void {
    // A revision of the world may bring another land.
    if (this.#land !== this.peer.world.land) this.#lay(this.peer.world.land)
    this.#relief?.centreOn(x, z)
  }

  free(): void {
    this.#relief?.free()
    for (const resource of [this.#paint, this.#paint.map]) resource?.dispose()
  }

  #lay(land: Land): void {
    const finish = (shape: BufferGeometry): void => {
      if (shape instanceof Grid) shape.computeVertexNormals()
      if (shape.hasAttribute('color')) return
      tile(shape)
      colour(shape, land)
    }
    const form = land === 'snow' ? 'hills' : 'level'
    this.#relief?.free()
    this.#relief = new Relief(this.mesh, this.peer, { radius: this.sight + FACET, form, finish })
    this.#land = land
    const isGlass = land === 'glass'
    this.#paint.setValues({ transparent: isGlass, opacity: isGlass ? GLASS_OPACITY : 1, depthWrite: !isGlass })
    this.#paint.needsUpdate = true
  }
}
