// VON, after Hu, Chen and Chen, "VON: a scalable peer-to-peer network for virtual environments" (2006), with the check
// of enclosing neighbours that its library VAST adds. A peer links to all in its radius and to those whose Voronoi cells
// enclose its own, and its boundary neighbours name the peers beyond them. docs/internals/baselines.md says what differs.
import { KINDS, METRICS, MutualPeer, OWN, type Neighbour, type Survey } from './mutual.js'
import type { Address, Protocol, State } from './protocol.js'
import { metresApart } from './reckoning.js'
import { Voronoi } from './voronoi.js'

const RADIUS_STEP = 1.05

/**
 * `threshold` is the error allowed, in metres. `lookAhead` is the seconds for a notice, a dial and a hello: two who
 * close in at full speed link up that long before they see each other. With `links`, the radius shrinks to keep to so many.
 */
export const von: Protocol = {
  parameters: { tickMs: 50, threshold: 0.35, lookAhead: 0.5, links: Infinity },
  kinds: [...KINDS, 'enclosing'],
  metrics: METRICS,
  createPeer: host => new VonPeer(host)
}

export const vonShrinking: Protocol = { ...von, parameters: { ...von.parameters, links: 48 } }

class VonPeer extends MutualPeer {
  /** This peer's enclosing neighbours at the last review, and those who have come or gone since. */
  private enclosedBy: Address[] = []
  private readonly turnover = new Set<Address>()
  /** What neighbours have listed since the last review. */
  private readonly asked = new WeakMap<Neighbour, readonly Address[]>()
  /** Several cells are asked for in each diagram. */
  private last: { among: readonly State[]; diagram: Voronoi } | undefined

  protected anchorsOf(centre: State, among: readonly State[]): State[] {
    if (this.last?.among !== among) this.last = { among, diagram: new Voronoi(among, this.host.now) }
    return this.last.diagram.enclosing(centre)
  }

  /** Names this peer's enclosing neighbours that have come to enclose the other, or into its radius. */
  protected discover({ self, everyone, anchors }: Survey): (other: State, neighbour: Neighbour) => State[] {
    const { now } = this.host
    const around = anchors.map(one => this.anchorsOf(one, everyone))
    this.resize()
    this.checkEnclosing(anchors, around)
    return (other, neighbour) => {
      const { knows, radius } = neighbour
      const listed = this.asked.get(neighbour)
      this.asked.delete(neighbour)
      const metres = metresApart(self, other, now)
      return anchors.filter((one, rank) => {
        if (one === other) return false
        if (around[rank].includes(other)) {
          if (listed?.includes(one.id) === false) knows.delete(one.id)
          return true
        }
        return (knows.has(one.id) || metresApart(one, other, now) > metres) && this.reaches(other, radius, one)
      })
    }
  }

  protected override receiveOwn(neighbour: Neighbour, enclosing: readonly Address[]): void {
    this.asked.set(neighbour, enclosing)
    for (const id of enclosing) neighbour.knows.set(id, this.host.now)
  }

  protected override introduced(one: State, among: readonly State[]): void {
    this.askAbout(one, this.anchorsOf(one, among))
  }

  protected override changed(id: Address): void {
    this.turnover.add(id)
  }

  private resize(): void {
    const [{ size }, { parameters, world }] = [this.neighbours, this.host]
    if (size > parameters.links) this.radius = Math.max(world.aoi / 100, this.radius / RADIUS_STEP)
    else if (size < 0.9 * parameters.links) this.radius = Math.min(world.aoi, this.radius * RADIUS_STEP)
  }

  /** After a hello, a goodbye or a silence that has changed this peer's cell, each enclosing neighbour is asked. */
  private checkEnclosing(enclosing: readonly State[], around: readonly State[][]): void {
    const ids = enclosing.map(({ id }) => id)
    if ([...ids, ...this.enclosedBy].some(id => this.turnover.has(id)))
      for (const [rank, one] of enclosing.entries()) this.askAbout(one, around[rank])
    this.enclosedBy = ids
    this.turnover.clear()
  }

  /** Lists a neighbour's enclosing neighbours as this peer knows them, so that it names those that are missing. */
  private askAbout(other: State, enclosing: readonly State[]): void {
    const numbers = enclosing.map(({ id }) => id).filter(id => id !== this.host.address)
    this.host.send(other.id, { type: OWN, numbers })
  }
}
