// The Voronoi diagram of some avatars at one moment.
import { mix, star } from '../../overlay/index.js'
import type { State, World } from './protocol.js'
import { nearestTo, xAt, zAt } from './reckoning.js'

type Point = [x: number, z: number]

/** A cell's neighbours beyond so many are left out. */
const bordering = new Int32Array(64)

export class Voronoi {
  private readonly sites: Float64Array

  /** Each avatar is taken where its velocity has led it by `now`. */
  constructor(
    private readonly states: readonly State[],
    private readonly now: number
  ) {
    this.sites = new Float64Array(2 * states.length)
    for (const [index, state] of states.entries()) {
      this.sites[2 * index] = this.xOf(state)
      this.sites[2 * index + 1] = this.zOf(state)
    }
  }

  /** Those whose cells border that of `centre`, which need not be in the diagram. */
  enclosing(centre: State): State[] {
    const { states, sites } = this
    // Another state of the same avatar is no neighbour.
    const own = states.findIndex(({ id }) => id === centre.id)
    const x = sites[2 * own]
    if (own >= 0) sites[2 * own] = NaN
    const count = star(this.xOf(centre), this.zOf(centre), sites, states.length, bordering)
    if (own >= 0) sites[2 * own] = x
    const enclosing: State[] = []
    for (let rank = 0; rank < count; rank++) enclosing.push(states[bordering[rank]])
    return enclosing
  }

  /** The corners of the cell of `centre`, in order, within a square such as the world's. */
  cell(centre: State, { x, z, size }: World['area']): Point[] {
    let corners: Point[] = [
      [x, z],
      [x + size, z],
      [x + size, z + size],
      [x, z + size]
    ]
    const [cx, cz] = [this.xOf(centre), this.zOf(centre)]
    for (const other of this.enclosing(centre)) {
      const [ox, oz] = [this.xOf(other), this.zOf(other)]
      corners = clipped(corners, ([px, pz]) => (px - (cx + ox) / 2) * (ox - cx) + (pz - (cz + oz) / 2) * (oz - cz))
    }
    return corners
  }

  /** The one in whose cell a point lies. */
  ownerOf(x: number, z: number): State | undefined {
    const point = { id: -1, at: this.now, x, z, vx: 0, vz: 0 }
    return nearestTo(point, this.states, this.now)
  }

  // Avatars may stand on one point, or on one line, so each is moved a little.
  private xOf(state: State): number {
    return xAt(state, this.now) + mix(2 * state.id + 1) / 2 ** 41
  }

  private zOf(state: State): number {
    return zAt(state, this.now) + mix(2 * state.id + 2) / 2 ** 41
  }
}

/** The part of a convex polygon where a linear function is not above 0. */
function clipped(corners: readonly Point[], beyond: (point: Point) => number): Point[] {
  return corners.flatMap((from, rank) => {
    const to = corners[(rank + 1) % corners.length]
    const [a, b] = [beyond(from), beyond(to)]
    const share = a / (a - b)
    const crossing: Point = [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])]
    return [...(a <= 0 ? [from] : []), ...(a * b < 0 ? [crossing] : [])]
  })
}
