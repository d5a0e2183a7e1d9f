// Finds what is near what, among bounding spheres.
import { ensure } from '../../model/lists.js'
import { distance } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'

export interface Sphere<T> {
  readonly item: T
  readonly centre: Readonly<Vector3>
  readonly radius: number
}

/** Larger spheres are few, and are simply all looked at. */
const MAX_GRID_RADIUS = 2
const MIN_CELL_METRES = 0.5

export class Spheres<T> {
  private readonly cells = new Map<number, Array<Sphere<T>>>()
  private readonly large: Array<Sphere<T>> = []
  private readonly reach: number
  private readonly cellMetres: number

  constructor(readonly all: ReadonlyArray<Sphere<T>>) {
    this.reach = all.reduce((most, { radius }) => (radius <= MAX_GRID_RADIUS ? Math.max(most, radius) : most), 0)
    this.cellMetres = Math.max(MIN_CELL_METRES, 2 * this.reach)
    for (const sphere of all) {
      const [x, y, z] = sphere.centre.map(part => Math.floor(part / this.cellMetres))
      if (sphere.radius > MAX_GRID_RADIUS) this.large.push(sphere)
      else ensure(this.cells, cellKey(x, y, z), () => []).push(sphere)
    }
  }

  touching(centre: Readonly<Vector3>, radius: number): Array<Sphere<T>> {
    const touches = (sphere: Sphere<T>): boolean => distance(sphere.centre, centre) <= radius + sphere.radius
    const span = (radius + this.reach) / this.cellMetres
    if ((2 * span + 1) ** 3 > this.all.length) return this.all.filter(touches)
    const found = this.large.filter(touches)
    const [cx, cy, cz] = centre.map(part => part / this.cellMetres)
    for (let x = Math.floor(cx - span); x <= cx + span; x++) {
      for (let y = Math.floor(cy - span); y <= cy + span; y++) {
        for (let z = Math.floor(cz - span); z <= cz + span; z++) {
          for (const sphere of this.cells.get(cellKey(x, y, z)) ?? []) if (touches(sphere)) found.push(sphere)
        }
      }
    }
    return found
  }

  /** All that a chain of touching spheres joins to these, but for those already `taken`, to which they are added. */
  chain(seeds: ReadonlyArray<Sphere<T>>, taken: Set<Sphere<T>>): Array<Sphere<T>> {
    const chained: Array<Sphere<T>> = []
    const take = (sphere: Sphere<T>): void => {
      if (taken.has(sphere)) return
      taken.add(sphere)
      chained.push(sphere)
    }
    seeds.forEach(take)
    for (const { centre, radius } of chained) this.touching(centre, radius).forEach(take)
    return chained
  }
}

/** Cells that are far apart may share a key, which costs only a few more distances. */
function cellKey(x: number, y: number, z: number): number {
  return ((x & 1023) << 20) | ((y & 1023) << 10) | (z & 1023)
}
