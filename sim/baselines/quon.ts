// QuON, after Backhaus and Krause (2010) and their implementation in OverSim. A peer links to all in its radius, and to the
// nearest in each quadrant: its binding neighbours. Those keep it as a soft-state neighbour, and name better ones.
import { KINDS, METRICS, MutualPeer, REVIEW_MS, type Neighbour, type Survey } from './mutual.js'
import type { Address, Protocol, State } from './protocol.js'
import { metresApart } from './reckoning.js'
import { nearestBySector } from './sectors.js'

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

  protected discover({ self, present, anchors }: Survey): (other: State, neighbour: Neighbour) => State[] {
    const { now, parameters } = this.host
    const everyone = [self, ...present]
    this.bound = new Set(anchors.map(({ id }) => id))
    for (const id of this.bound) this.hold(id, this.neighbours.get(id)!, 1)
    return (other, { holds, radius }) => {
      if (holds === 0 && parameters.bindingOnly) return []
      const reach = this.reachOf(radius)
      const inside = present.filter(one => one !== other && metresApart(one, other, now) <= reach)
      if (holds === 0) return inside.filter(one => metresApart(one, other, now - REVIEW_MS) > reach)
      return [...inside, ...this.anchorsOf(other, everyone).filter(one => one !== self)]
    }
  }

  protected override withMove(id: Address, neighbour: Neighbour): void {
    if (!this.bound.has(id)) this.hold(id, neighbour, 0)
  }
}
