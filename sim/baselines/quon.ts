// QuON, after Backhaus and Krause (2010) and their implementation in OverSim. A peer links to all in its radius, and to the
// nearest in each quadrant: its binding neighbours. Those keep it as a soft-state neighbour, and name better ones.
import { KINDS, METRICS, MutualPeer, type Neighbour, type Survey } from './mutual.js'
import type { Address, Protocol, State } from './protocol.js'
import { metresApart } from './reckoning.js'
import { nearestBySector } from './sectors.js'

/** A peer counts as entering a radius while it is within so much time of its rim, at full speed. */
const RIM_MS = 400
/** A link's age until which its peer is taken to have entered every radius that it is in. */
const NEW_MS = 2000

/**
 * `threshold` and `lookAhead` are as in VON. `backups` more are bound in each quadrant. With `bindingOnly` at 0, every
 * neighbour says who has entered the radius.
 */
export const quon: Protocol = {
  parameters: { tickMs: 50, threshold: 0.35, lookAhead: 0.5, backups: 1, bindingOnly: 1 },
  limits: { backups: { most: 8, isWhole: true }, bindingOnly: { most: 1, isWhole: true } },
  kinds: KINDS,
  metrics: METRICS,
  createPeer: host => new QuonPeer(host)
}

class QuonPeer extends MutualPeer {
  private bound = new Set<Address>()

  protected anchorsOf(centre: State, among: readonly State[]): State[] {
    const { now, parameters } = this.host
    const anchors: State[] = []
    for (let rank = 0; rank <= parameters.backups && among.length > 0; rank++) {
      anchors.push(...nearestBySector(centre, among, now, 4).filter(one => one !== undefined))
      among = among.filter(one => one.id !== centre.id && !anchors.includes(one))
    }
    return anchors
  }

  protected discover({ self, present, everyone, anchors }: Survey): (other: State, neighbour: Neighbour) => State[] {
    const { now, parameters, world } = this.host
    const rim = (2 * world.maxSpeed * RIM_MS) / 1000
    this.bound = new Set(anchors.map(({ id }) => id))
    for (const id of this.bound) this.hold(id, this.neighbours.get(id)!, 1)
    const isNew = (neighbour: Neighbour): boolean => now - neighbour.metAt < NEW_MS
    const newcomers = present.filter(({ id }) => isNew(this.neighbours.get(id)!))
    return (other, neighbour) => {
      const isBound = neighbour.holds !== 0
      if (!isBound && parameters.bindingOnly) return []
      const reach = this.reachOf(neighbour.radius)
      const entering = present.filter(one => {
        const depth = reach - metresApart(one, other, now)
        if (one === other || depth < 0) return false
        return depth < rim || (isBound && (isNew(neighbour) || newcomers.includes(one)))
      })
      return isBound ? [...entering, ...this.anchorsOf(other, everyone).filter(one => one !== self)] : entering
    }
  }

  protected override withMove(id: Address, neighbour: Neighbour): void {
    if (!this.bound.has(id)) this.hold(id, neighbour, 0)
  }
}
