// Which layers count, and where. Every receiver judges this for itself, so a writer gains nothing by skipping its own checks.
import { ensure, groupBy } from '../../model/lists.js'
import { distance } from '../../model/maths.js'
import type { LiveObject } from '../objects/live-object.js'
import { gridsIn, type Grids, type Masked } from './grids.js'
import { MAX_LAYERS, MAX_LAYERS_PER_PERSON } from './limits.js'
import type { Needs } from './needs.js'
import type { Patch } from './patch.js'

/** A point tilts the ground for just under a metre around it. */
const TILT_METRES = 0.999
const MIN_TOP_RANK = 2 ** 24

export interface Counted extends Masked {
  readonly layer: LiveObject
}

export class Standing {
  private readonly decoded = new WeakMap<object, Partial<Grids>>()

  constructor(private readonly parts: Needs<'host' | 'plots' | 'sculpting'>) {}

  /**
   * The highest that counts: the seconds since 1970. Under a fixed bound, a stroke that covered a forged rank would take it
   * over, and could never be outranked. Honest ranks are so low that a wrong clock does not hide them.
   */
  get topRank(): number {
    return Math.max(MIN_TOP_RANK, Math.floor(this.parts.host.wallTime() / 1000))
  }

  layersOn(patch: Patch): Counted[] {
    if (!this.parts.sculpting) return []
    const { plots } = this.parts
    const homes = this.homesOn(patch)
    const sound = [...patch.layers.values()].filter(layer => isSound(layer, patch))
    const byPerson = [
      ...groupBy(
        sound.sort((a, b) => (a.id < b.id ? -1 : 1)),
        ({ owner }) => owner
      )
    ]
    // No crowd of strangers can use up the places of those who live here.
    const isGuest = (person: string): number => Number(homes.some(plot => !plots.isClosed(plot, person)))
    return byPerson
      .sort(([a], [b]) => isGuest(b) - isGuest(a))
      .flatMap(([, layers]) => layers.slice(0, MAX_LAYERS_PER_PERSON))
      .slice(0, MAX_LAYERS)
      .map(layer => {
        const closed = homes.filter(plot => plots.isClosed(plot, layer.owner) && plots.isProven(plot))
        return { layer, grids: this.gridsOf(layer, patch), isBarred: this.pointsIn(closed, patch) }
      })
  }

  gridsOf({ props }: LiveObject, { side }: Patch): Partial<Grids> {
    return ensure(this.decoded, props, () => gridsIn(props, side))
  }

  /** The points at which this peer's person may change nothing, if there are any. */
  closedPoints(patch: Patch): boolean[] | undefined {
    const { plots, person } = this.parts
    const closed = this.homesOn(patch).filter(plot => plots.isClosed(plot, person))
    // The keepers may know it for a false claim.
    for (const plot of closed) plots.isProven(plot)
    return this.pointsIn(closed, patch)
  }

  /** Whether a new layer of this peer's person would count. */
  hasRoomOn(patch: Patch): boolean {
    const { plots, person } = this.parts
    return this.layersOn(patch).length < MAX_LAYERS || this.homesOn(patch).some(plot => !plots.isClosed(plot, person))
  }

  /** The plots that its points reach into. */
  plotsOf({ x, z, side }: Patch): string[] {
    return this.plotsBetween(x, z, x + side - 1, z + side - 1)
  }

  private homesOn(patch: Patch): string[] {
    return this.plotsOf(patch).filter(plot => this.parts.plots.markerOf(plot))
  }

  private pointsIn(plots: readonly string[], patch: Patch): boolean[] | undefined {
    if (plots.length === 0) return undefined
    return patch.points.map(([x, z]) => this.plotsBetween(x, z, x, z).some(plot => plots.includes(plot)))
  }

  private plotsBetween(west: number, north: number, east: number, south: number): string[] {
    const tileOf = (metres: number): number => Math.floor(metres / this.parts.tileMetres) + 0
    const plots: string[] = []
    for (let x = tileOf(west - TILT_METRES); x <= tileOf(east + TILT_METRES); x++)
      for (let z = tileOf(north - TILT_METRES); z <= tileOf(south + TILT_METRES); z++) plots.push(`${x},${z}`)
    return plots
  }
}

/** One that lay elsewhere would reach only some of those who see the patch, and a gift would put a stranger's work in a home. */
function isSound(layer: LiveObject, { centre }: Patch): boolean {
  return !layer.isDead && !layer.ownership.latest && layer.zone === 0 && distance(layer.anchor.position, centre) === 0
}
