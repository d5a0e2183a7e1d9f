// pSense, after Schmieg et al. (2008) as PeerfactSim.KOM implements it. A peer links to all in its radius, and to a sensor
// in each sector: the nearest peer beyond the radius. Its moves list their receivers, who forward them to those it has missed.
import { ensure } from '../../src/model/lists.js'
import { KINDS, METRICS, MutualPeer, OWN, type Neighbour, type Survey } from './mutual.js'
import type { Address, Protocol, State } from './protocol.js'
import { nearestTo, xAt, zAt } from './reckoning.js'
import { nearestBySector } from './sectors.js'

/** `threshold` and `lookAhead` are as in VON. */
export const psense: Protocol = {
  parameters: { tickMs: 50, threshold: 0.35, lookAhead: 0.5, sectors: 8 },
  limits: { sectors: { least: 3, most: 30, isWhole: true } },
  kinds: [...KINDS, 'receivers'],
  metrics: METRICS,
  createPeer: host => new PsensePeer(host)
}

type List = ReadonlySet<Address>
const NOBODY: List = new Set()

class PsensePeer extends MutualPeer {
  /** For each of this peer's sensors, its sectors as bits. */
  private sectorsOf = new Map<Address, number>()
  /** This peer's receivers; undefined after a change. */
  private receivers: { list: List; changesSince: Map<List, number[]> } | undefined
  /** For each neighbour, the list that it has been sent, and its own. */
  private readonly sentLists = new WeakMap<Neighbour, List>()
  private readonly lists = new WeakMap<Neighbour, Set<Address>>()

  protected anchorsOf(centre: State, among: readonly State[]): State[] {
    return [...new Set(this.sensorsOf(centre, among))].filter(one => one !== undefined)
  }

  protected discover({ self, present, everyone }: Survey): (other: State, neighbour: Neighbour) => State[] {
    const { neighbours, lists } = this
    this.sectorsOf = new Map()
    for (const [sector, one] of this.sensorsOf(self, present).entries())
      if (one) this.sectorsOf.set(one.id, (this.sectorsOf.get(one.id) ?? 0) | (1 << sector))
    for (const [id, neighbour] of neighbours) {
      const sectors = this.sectorsOf.get(id) ?? 0
      if (sectors & ~neighbour.held) this.hold(id, neighbour, sectors)
      if (!this.sentLists.has(neighbour)) this.sendList(id, neighbour)
    }
    const missed = this.missedBy(present)
    return (other, neighbour) => {
      const { holds } = neighbour
      const forwarded = missed.get(other) ?? []
      if (holds === 0) return forwarded
      const suggested = this.sensorsOf(other, everyone).filter(
        (one, sector): one is State => !!one && one !== self && (holds & (1 << sector)) !== 0
      )
      return [...forwarded, ...suggested.filter(({ id }) => !lists.get(neighbour)?.has(id))]
    }
  }

  protected override withMove(id: Address, neighbour: Neighbour): void {
    this.hold(id, neighbour, this.sectorsOf.get(id) ?? 0)
    this.sendList(id, neighbour)
  }

  protected override receiveOwn(neighbour: Neighbour, changes: readonly number[]): void {
    const list = this.lists.get(neighbour) ?? new Set()
    this.lists.set(neighbour, list)
    for (const id of changes) {
      if (id < 0) list.delete(~id)
      else list.add(id)
    }
  }

  protected override changed(): void {
    this.receivers = undefined
  }

  /** For each neighbour, those in whose radius it is, and who do not list it. */
  private missedBy(present: readonly State[]): Map<State, State[]> {
    const { now } = this.host
    const missed = new Map<State, State[]>()
    const [xs, zs] = [xAt, zAt].map(at => present.map(one => at(one, now)))
    const square = this.reachOf(this.radius) ** 2
    present.forEach((sender, from) => {
      const list = this.lists.get(this.neighbours.get(sender.id)!)
      for (let to = 0; list && to < present.length; to++) {
        if (to === from || (xs[to] - xs[from]) ** 2 + (zs[to] - zs[from]) ** 2 > square || list.has(present[to].id))
          continue
        ensure(missed, present[to], () => []).push(sender)
      }
    })
    return missed
  }

  /** Only what has changed. The complement of an address takes it off the list. */
  private sendList(to: Address, neighbour: Neighbour): void {
    const { list, changesSince } = (this.receivers ??= {
      list: new Set(this.neighbours.keys()),
      changesSince: new Map()
    })
    const sent = this.sentLists.get(neighbour) ?? NOBODY
    if (sent === list) return
    if (!changesSince.has(sent)) {
      const gone = [...sent].filter(id => !list.has(id))
      changesSince.set(sent, [...[...list].filter(id => !sent.has(id)), ...gone.map(id => ~id)])
    }
    this.sentLists.set(neighbour, list)
    this.host.send(to, { type: OWN, numbers: changesSince.get(sent) })
  }

  /** For an empty sector, the peer that is nearest to the middle of its arc stands in. */
  private sensorsOf(centre: State, among: readonly State[]): Array<State | undefined> {
    const { now, parameters } = this.host
    const reach = this.reachOf(this.radius)
    return nearestBySector(centre, among, now, parameters.sectors, reach).map((sensor, sector) => {
      if (sensor) return sensor
      const angle = (2 * Math.PI * (sector + 0.5)) / parameters.sectors
      const [x, z] = [xAt(centre, now) + reach * Math.cos(angle), zAt(centre, now) + reach * Math.sin(angle)]
      return nearestTo({ ...centre, at: now, x, z }, among, now)
    })
  }
}
