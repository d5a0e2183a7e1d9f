// Counts the connected components of the link graph.
import { share, type Team } from '../kernel/team.js'
import { isAwake, settledOf, type Watched } from './consistency.js'
import { Histogram } from './histogram.js'

interface Node extends Watched {
  readonly index: number
}

interface Linked extends Node {
  readonly ends: ReadonlyMap<unknown, { readonly isOpen: boolean; readonly farIndex: number }>
}

/** What the count reads of the simulation. `peers` and `servers` are those on this thread. */
interface Source {
  readonly now: number
  readonly members: readonly Node[]
  readonly peers: readonly Linked[]
  readonly servers: readonly Linked[]
  readonly network: {
    readonly team: Team
    readonly roster: readonly Node[]
    readonly paths: { readonly servers: number; isCut(from: number, to: number): boolean }
  }
}

export class Islands {
  private readonly counts = new Histogram()

  constructor(private readonly simulation: Source) {}

  get spread(): { mean: number | null; max: number | null } {
    return { mean: this.counts.mean, max: this.counts.quantile(1) }
  }

  /** Those that hold a peer who must see and be seen. Null without any link, as under multicast. */
  sample(isMeasured: boolean): number | null {
    const { now, members, network } = this.simulation
    const whole = new DisjointSets(network.roster.length)
    let isLinked = false
    for (const parents of share(network.team, this.ownForest().parents)) {
      parents.forEach((parent, index) => {
        isLinked ||= parent !== index
        whole.unite(parent, index)
      })
    }
    // Servers reach each other at will, and so need hold no link.
    for (let a = 0; a < network.paths.servers; a++) if (this.carries(0, a)) whole.unite(0, a)
    const count = new Set(settledOf({ now, peers: members }).map(({ index }) => whole.rootOf(index))).size
    if (!isLinked || count === 0) return null
    if (isMeasured) this.counts.add(count)
    return count
  }

  private ownForest(): DisjointSets {
    const { peers, servers, network } = this.simulation
    const forest = new DisjointSets(network.roster.length)
    for (const { index, ends } of [...peers, ...servers])
      for (const { isOpen, farIndex } of ends.values())
        if (isOpen && this.carries(index, farIndex)) forest.unite(index, farIndex)
    return forest
  }

  /** A link stays open for a while after a crash, a freeze or a cut. */
  private carries(a: number, b: number): boolean {
    const { roster, paths } = this.simulation.network
    return isAwake(roster[a]) && isAwake(roster[b]) && !paths.isCut(a, b) && !paths.isCut(b, a)
  }
}

class DisjointSets {
  readonly parents: Int32Array

  constructor(size: number) {
    this.parents = new Int32Array(size).map((_, index) => index)
  }

  rootOf(index: number): number {
    const { parents } = this
    while (parents[index] !== index) index = parents[index] = parents[parents[index]]
    return index
  }

  unite(a: number, b: number): void {
    this.parents[this.rootOf(b)] = this.rootOf(a)
  }
}
