// VON, after Hu, Chen and Chen, "VON: a scalable peer-to-peer network for virtual environments" (2006), with the check
// of enclosing neighbours that its library VAST adds. A peer links to all in its radius and to those whose Voronoi cells
// enclose its own, and its boundary neighbours name the peers beyond them. docs/internals/baselines.md says what differs.
import { HEARTBEAT_MS, mix, star } from '../../overlay/index.js'
import type { Address, Agent, Host, Message, Protocol, State } from './protocol.js'
import { isDue, metresApart, View, xAt, zAt } from './reckoning.js'

const [QUERY, HELLO, ENCLOSING, MOVE, NOTICE, BYE] = [0, 1, 2, 3, 4, 5]
const kinds = ['queries', 'hellos', 'enclosing', 'poses', 'notices', 'goodbyes']
const REVIEW_MS = 200
/** A neighbour is let go only this much further out than it was taken on. */
const STICKINESS = 1.1
/** A query is lost if a peer on its way has crashed. */
const QUERY_EVERY_MS = 1500
/** A neighbour that is silent for this long may have crashed, so it has no cell, and is given no queries. */
const OVERDUE_MS = 1.25 * HEARTBEAT_MS
/** A link outlasts its need by as long, since those who took its place may have crashed. */
const GRACE_MS = OVERDUE_MS
const RADIUS_STEP = 1.05

const bordering = new Int32Array(64)

/**
 * `threshold` is the error allowed, in metres. `lookAhead` is the seconds for a notice, a dial and a hello: two who
 * close in at full speed link up that long before they see each other. With `links`, the radius shrinks to keep to so many.
 */
export const von: Protocol = {
  kinds,
  parameters: { tickMs: 50, threshold: 0.35, lookAhead: 0.5, links: Infinity },
  createPeer: host => new VonPeer(host)
}

export const vonShrinking: Protocol = { ...von, parameters: { ...von.parameters, links: 48 } }

interface Neighbour {
  radius: number
  wantedAt: number
  /** Those that it has listed or been told of, and that still concern it. */
  knows: Set<Address>
}

class VonPeer implements Agent {
  private readonly view = new View()
  private readonly neighbours = new Map<Address, Neighbour>()
  private readonly marginMetres: number
  private radius: number
  private sent: State | undefined
  private reviewedAt = 0
  private contact: Address | undefined
  private queriedAt = 0
  /** This peer's enclosing neighbours at the last review, and those who have come or gone since. */
  private enclosedBy: Address[] = []
  private readonly turnover = new Set<Address>()

  constructor(private readonly host: Host) {
    this.radius = host.world.aoi
    this.marginMetres = 2 * host.world.maxSpeed * host.parameters.lookAhead
  }

  join(contact: Address | undefined): void {
    const { host } = this
    ;[this.contact, this.queriedAt] = [contact, host.now]
    if (contact === undefined) host.placed(0)
    else host.send(contact, { type: QUERY, states: [host.avatar()], numbers: [1] })
  }

  tick(): void {
    const { host, neighbours } = this
    const [self, { now }] = [host.avatar(), host]
    const formerRadius = this.radius
    if (now - this.reviewedAt >= REVIEW_MS) this.review(self)
    if (neighbours.size === 0 && this.contact !== undefined && now - this.queriedAt > QUERY_EVERY_MS)
      this.join(this.contact)
    if (this.radius === formerRadius && !isDue(this.sent, self, now, host.parameters.threshold)) return
    this.sent = self
    const move = { type: MOVE, states: [self], numbers: this.radius === formerRadius ? [] : [Math.ceil(this.radius)] }
    for (const id of neighbours.keys()) host.send(id, move)
  }

  receive(from: Address, { type, states = [], numbers = [] }: Message): void {
    const { host, view, neighbours } = this
    if (type === QUERY) return this.route(states[0], numbers[0])
    if (type === NOTICE && numbers.length > 0) host.placed(numbers[0])
    if (type === BYE) this.drop(from)
    if (type === NOTICE || type === BYE) return this.consider(states)
    if (type === HELLO) this.greet(states[0])
    const neighbour = neighbours.get(from)
    if (!neighbour) return
    if (type === ENCLOSING) neighbour.knows = new Set(numbers)
    else {
      view.take(states[0], host.now)
      neighbour.radius = numbers.at(0) ?? neighbour.radius
    }
  }

  /** Those who enclose it are about to enclose each other. */
  leave(): void {
    const states = this.diagram().enclosing(this.host.avatar())
    for (const id of this.neighbours.keys())
      this.host.send(id, { type: BYE, states: states.some(one => one.id === id) ? states : [] })
  }

  look(): Iterable<State> {
    return this.view.states.values()
  }

  /** Greedy forwarding, to the peer in whose cell the joiner stands. That one names the joiner's first neighbours. */
  private route(joiner: State, hops: number): void {
    const { host } = this
    const self = host.avatar()
    const nearest = this.nearestTo(joiner, self)
    if (nearest !== self) return host.send(nearest.id, { type: QUERY, states: [joiner], numbers: [hops + 1] })
    const enclosing = this.diagram().enclosing(joiner)
    const states = [...this.view.states.values()].filter(
      one => one.id !== joiner.id && (enclosing.includes(one) || this.reaches(joiner, host.world.aoi, one))
    )
    this.greet(joiner)
    host.send(joiner.id, { type: NOTICE, states, numbers: [hops] })
  }

  /** Of the peers that a notice names, greets those in the radius and those that enclose this one. */
  private consider(named: readonly State[]): void {
    const { host, neighbours } = this
    const strangers = named.filter(({ id }) => id !== host.address && !neighbours.has(id))
    if (strangers.length === 0) return
    const [self, diagram] = [host.avatar(), this.diagram(strangers)]
    const enclosing = diagram.enclosing(self)
    for (const one of strangers) {
      if (!enclosing.includes(one) && !this.reaches(self, this.radius, one)) continue
      this.greet(one)
      this.askAbout(one, diagram.enclosing(one))
    }
  }

  private greet(state: State): void {
    const { host, neighbours } = this
    this.view.take(state, host.now)
    if (neighbours.has(state.id)) return
    neighbours.set(state.id, { radius: host.world.aoi, wantedAt: host.now, knows: new Set() })
    this.turnover.add(state.id)
    // Its next move is reckoned from what all the others have.
    host.send(state.id, { type: HELLO, states: [this.sent ?? host.avatar()], numbers: [Math.ceil(this.radius)] })
  }

  /** Lists a neighbour's enclosing neighbours as this peer knows them, so that it names those that are missing. */
  private askAbout(other: State, enclosing: readonly State[]): void {
    const numbers = enclosing.map(({ id }) => id).filter(id => id !== this.host.address)
    this.host.send(other.id, { type: ENCLOSING, numbers })
  }

  private drop(id: Address): void {
    this.neighbours.delete(id)
    this.view.drop(id)
    this.turnover.add(id)
    this.host.hangUp(id)
  }

  private review(self: State): void {
    const { host, neighbours, view } = this
    const { now, parameters, world } = host
    this.reviewedAt = now
    for (const id of view.expire(now)) this.drop(id)
    if (neighbours.size > parameters.links) this.radius = Math.max(world.aoi / 100, this.radius / RADIUS_STEP)
    else if (neighbours.size < 0.9 * parameters.links) this.radius = Math.min(world.aoi, this.radius * RADIUS_STEP)
    const diagram = this.diagram()
    const own = new Map(diagram.enclosing(self).map(one => [one, diagram.enclosing(one)]))
    this.checkEnclosing(own)
    for (const other of view.states.values()) {
      const neighbour = neighbours.get(other.id)!
      // A peer that has shrunk its radius would gain nothing if it still served all who can see it.
      const radius = parameters.links === Infinity ? Math.max(this.radius, neighbour.radius) : this.radius
      if (own.has(other) || isOverdue(other, now) || this.reaches(self, STICKINESS * radius, other))
        neighbour.wantedAt = now
      this.notify(self, other, neighbour, own)
      if (now - neighbour.wantedAt <= GRACE_MS) continue
      host.send(other.id, { type: BYE })
      this.drop(other.id)
    }
  }

  /** After a hello, a goodbye or a silence that has changed this peer's cell, each enclosing neighbour is asked. */
  private checkEnclosing(own: Enclosure): void {
    const ids = [...own.keys()].map(({ id }) => id)
    if ([...ids, ...this.enclosedBy].some(id => this.turnover.has(id)))
      for (const [one, around] of own) this.askAbout(one, around)
    this.enclosedBy = ids
    this.turnover.clear()
  }

  /** Neighbour discovery: names this peer's enclosing neighbours that have come to enclose the other, or into its radius. */
  private notify(self: State, other: State, neighbour: Neighbour, own: Enclosure): void {
    const { now } = this.host
    const [knows, states] = [new Set<Address>(), new Array<State>()]
    const tell = (one: State): void => {
      if (knows.has(one.id)) return
      knows.add(one.id)
      if (!neighbour.knows.has(one.id)) states.push(one)
    }
    const metres = metresApart(self, other, now)
    for (const [one, around] of own) {
      if (one === other) continue
      const isOnBoundary = neighbour.knows.has(one.id) || metresApart(one, other, now) > metres
      if (around.includes(other) || (isOnBoundary && this.reaches(other, neighbour.radius, one))) tell(one)
    }
    // A link that is about to close may be the other's only way to its true neighbours.
    const nearest = neighbour.wantedAt < now ? this.nearestTo(other, self) : self
    if (nearest !== self) tell(nearest)
    neighbour.knows = knows
    if (states.length > 0) this.host.send(other.id, { type: NOTICE, states })
  }

  private nearestTo(target: State, self: State): State {
    const { now } = this.host
    let [nearest, least] = [self, metresApart(self, target, now)]
    for (const one of this.view.states.values()) {
      const metres = metresApart(one, target, now)
      if (metres < least && one.id !== target.id && !isOverdue(one, now)) [nearest, least] = [one, metres]
    }
    return nearest
  }

  private reaches(centre: State, radius: number, other: State): boolean {
    return metresApart(centre, other, this.host.now) <= radius + (this.marginMetres * radius) / this.host.world.aoi
  }

  private diagram(more: readonly State[] = []): Diagram {
    const { now } = this.host
    const present = [...this.view.states.values()].filter(one => !isOverdue(one, now))
    return new Diagram([this.host.avatar(), ...present, ...more], now)
  }
}

const isOverdue = ({ at }: State, now: number): boolean => now - at > OVERDUE_MS

/** A peer's enclosing neighbours, each with its own. */
type Enclosure = ReadonlyMap<State, readonly State[]>

/** The Voronoi diagram of some avatars at one moment. */
class Diagram {
  private readonly sites: Float64Array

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

  enclosing(centre: State): State[] {
    const { states, sites } = this
    const count = star(this.xOf(centre), this.zOf(centre), sites, states.length, bordering)
    return Array.from(bordering.subarray(0, count), index => states[index])
  }

  // Avatars may stand on one point, or on one line, so each is moved a little.
  private xOf(state: State): number {
    return xAt(state, this.now) + mix(2 * state.id + 1) / 2 ** 41
  }

  private zOf(state: State): number {
    return zAt(state, this.now) + mix(2 * state.id + 2) / 2 ** 41
  }
}
