// The Voronoi diagram of some avatars at one moment.
import { mix, star } from '../../overlay/index.js'
import type { State } from './protocol.js'
import { nearestTo, xAt, zAt } from './reckoning.js'

/** A cell with more neighbours is cut short. */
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
