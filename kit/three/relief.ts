// Gives a mesh the shape of the land around the avatar. Changed land is drawn by child meshes, one for each tile, and cut out
// of the mesh itself. Where nothing was changed there are none, and level land is a plain disc.
import { CircleGeometry, Mesh, type BufferGeometry, type Intersection, type Material, type Raycaster } from 'three'
import type { GroundSquare, Peer } from '../../src/browser.js'
import { TILE, tileAt, type Surface } from './ground-tile.js'
import { FACET, Grid, MAX_PAGED_METRES } from './hills.js'

/** More wait for later frames, so that coming to much changed land does not stall the picture. */
const TILES_PER_FRAME = 12
/** Several times as many as are ever drawn. */
const MAX_STALE = 2048

export type ChangingSurface = Surface & Pick<Peer, 'on' | 'changedGround'>

interface Look {
  /** Metres. */
  radius: number
  /** Waves need facets too, but get their heights from a shader. */
  form: 'level' | 'waves' | 'hills'
  /** For changed land. Default: the mesh's own. */
  material?: Material
  /** Gets each geometry that is new, or has new heights, before it is drawn. */
  finish?: (shape: BufferGeometry) => void
}

class Tile extends Mesh {
  constructor(readonly square: GroundSquare) {
    super()
  }

  /** To those who cast rays, the ground is one mesh. */
  override raycast(raycaster: Raycaster, hits: Intersection[]): void {
    const before = hits.length
    super.raycast(raycaster, hits)
    for (const hit of hits.slice(before)) hit.object = this.parent!
  }
}

/** Adds the tiles that a change shows in, by their corners. It splits the edges of the facets beside it too. */
function addTilesAround({ x, z, size }: GroundSquare, tiles: Map<string, GroundSquare>): void {
  const first = (metres: number): number => TILE * Math.floor((metres - FACET) / TILE)
  for (let left = first(x); left < x + size + FACET; left += TILE)
    for (let top = first(z); top < z + size + FACET; top += TILE)
      tiles.set(`${left},${top}`, { x: left, z: top, size: TILE })
}

export class Relief {
  readonly #tiles = new Map<string, Tile>()
  /** The tiles that were changed since the last frame, or that had to wait in it. */
  readonly #stale = new Map<string, GroundSquare>()
  readonly #stopListening: () => void
  readonly #paged: number
  #disc?: BufferGeometry
  #grid?: Grid
  #centre = [NaN, NaN]

  constructor(
    private readonly mesh: Mesh,
    private readonly surface: ChangingSurface,
    private readonly look: Look
  ) {
    this.#paged = Math.min(look.radius, MAX_PAGED_METRES + 2 * FACET)
    this.#stopListening = surface.on('ground', square => {
      addTilesAround(square, this.#stale)
      // A hidden page draws no frames, but may be carried far.
      if (this.#stale.size > MAX_STALE) this.#forget()
    })
  }

  /** Call it before each frame. It puts the mesh at the facet's corner that is nearest to that place of the world. */
  centreOn(x: number, z: number): void {
    const [{ mesh }, column, row] = [this, Math.round(x / FACET), Math.round(z / FACET)]
    mesh.position.set(column * FACET, 0, row * FACET)
    if (this.#stale.size > 0 || column !== this.#centre[0] || row !== this.#centre[1]) this.#lay(column, row)
    const { name, castShadow, receiveShadow, renderOrder, layers } = mesh
    for (const tile of this.#tiles.values()) {
      const material = this.look.material ?? mesh.material
      Object.assign(tile, { name, material, castShadow, receiveShadow, renderOrder, layers })
    }
  }

  free(): void {
    this.#stopListening()
    this.#forget()
    this.#disc?.dispose()
  }

  /** The next frame begins anew. */
  #forget(): void {
    for (const key of this.#tiles.keys()) this.#drop(key)
    this.#stale.clear()
    this.#grid?.dispose()
    this.#grid = undefined
    this.#centre = [NaN, NaN]
  }

  #lay(column: number, row: number): void {
    const [{ form, radius, finish }, stale, hadHoles] = [this.look, [...this.#stale.values()], this.#tiles.size > 0]
    this.#centre = [column, row]
    this.#pageTiles(column * FACET, row * FACET)
    const holes = Array.from(this.#tiles.values(), tile => tile.square)
    const isDisc = form === 'level' && holes.length === 0
    const isNew = !(isDisc ? this.#disc : this.#grid)
    const shape = (this.mesh.geometry = isDisc
      ? (this.#disc ??= new CircleGeometry(radius, 64).rotateX(-Math.PI / 2))
      : (this.#grid ??= new Grid(this.#paged, form === 'level' ? radius : undefined)))
    if (hadHoles || holes.length > 0) this.#grid?.cut(column, row, holes)
    if (form === 'hills') this.#grid?.page(column, row, stale, (x, z) => this.surface.groundAt(x, z))
    if (isNew || form === 'hills') finish?.(shape)
  }

  #pageTiles(x: number, z: number): void {
    const wanted = new Map<string, GroundSquare>()
    for (const square of this.surface.changedGround()) addTilesAround(square, wanted)
    const distanceTo = (tile: GroundSquare): number => Math.hypot(tile.x + TILE / 2 - x, tile.z + TILE / 2 - z)
    for (const [key, tile] of wanted) if (distanceTo(tile) > this.#paged + TILE) wanted.delete(key)
    for (const key of this.#tiles.keys()) if (!wanted.has(key)) this.#drop(key)

    const due = [...wanted].filter(([key]) => this.#stale.has(key) || !this.#tiles.has(key))
    due.sort(([, one], [, other]) => distanceTo(one) - distanceTo(other))
    this.#stale.clear()
    for (const [key, square] of due.splice(TILES_PER_FRAME)) this.#stale.set(key, square)
    for (const [key, square] of due) {
      const tile = this.#tiles.get(key) ?? new Tile(square)
      tile.geometry.dispose()
      tile.geometry = tileAt(this.surface, square.x, square.z)
      this.look.finish?.(tile.geometry)
      this.#tiles.set(key, tile)
      this.mesh.add(tile)
    }
    for (const { position, square } of this.#tiles.values()) position.set(square.x - x, 0, square.z - z)
  }

  #drop(key: string): void {
    this.#tiles.get(key)?.removeFromParent().geometry.dispose()
    this.#tiles.delete(key)
  }
}
