// The classic Voronoi overlay network: a link to everyone in the radius and to every enclosing neighbour. Those at the
// boundary name the peers beyond them. With a limit on links, the radius shrinks to keep to it.
import { HEARTBEAT_MS, mix, star } from '../../overlay/index.js'
import type { Address, Agent, Host, Message, Protocol, State } from './protocol.js'
import { isDue, metresApart, View, xAt, zAt } from './reckoning.js'

const [QUERY, HELLO, MOVE, NOTICE, BYE, LEAVE] = [0, 1, 2, 3, 4, 5]
const REVIEW_MS = 200
/** A notice, a dial and a hello, for two who are closing in. */
const LOOK_AHEAD_SECONDS = 1
/** A neighbour is let go only this much further out than it was taken on, and after this long. */
const STICKINESS = 1.1
const YOUTH_MS = 2000
const QUERY_EVERY_MS = 2500
const RADIUS_STEP = 1.05

const bordering = new Int32Array(64)

/** `threshold` is the error allowed, in metres. */
export const von: Protocol = {
  parameters: { tickMs: 50, threshold: 0.35, links: Infinity },
  createPeer: host => new VonPeer(host)
}

export const vonShrinking: Protocol = { ...von, parameters: { ...von.parameters, links: 48 } }

interface Neighbour {
  radius: number
  wantedAt: number
  /** Those that it has been told of, and that still concern it. */
  told: Set<Address>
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

  constructor(private readonly host: Host) {
    this.radius = host.world.aoi
    this.marginMetres = 2 * host.world.maxSpeed * LOOK_AHEAD_SECONDS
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
    const { host, neighbours } = this
    if (type === QUERY) return this.route(states[0], numbers[0])
    if (type === HELLO || (type === MOVE && neighbours.has(from))) {
      this.greet(states[0])
      neighbours.get(from)!.radius = numbers.at(0) ?? neighbours.get(from)!.radius
    }
    if (type === BYE || type === LEAVE) this.drop(from)
    if (type !== NOTICE && type !== LEAVE) return
    if (numbers.length > 0) host.placed(numbers[0])
    const strangers = states.filter(({ id }) => id !== host.address && !neighbours.has(id))
    const self = host.avatar()
    const enclosing = this.enclosing(self, [...this.view.states.values(), ...strangers])
    for (const one of strangers) if (enclosing.includes(one) || this.reaches(self, this.radius, one)) this.greet(one)
  }

  leave(): void {
    const states = this.enclosing(this.host.avatar(), [...this.view.states.values()])
    for (const id of this.neighbours.keys())
      this.host.send(id, { type: LEAVE, states: states.some(one => one.id === id) ? states : [] })
  }

  look(): Iterable<State> {
    return this.view.states.values()
  }

  private route(joiner: State, hops: number): void {
    const { host } = this
    const others = [...this.view.states.values()].filter(({ id }) => id !== joiner.id)
    const self = host.avatar()
    const nearest = others.reduce(
      (a, b) => (metresApart(b, joiner, host.now) < metresApart(a, joiner, host.now) ? b : a),
      self
    )
    if (nearest !== self) host.send(nearest.id, { type: QUERY, states: [joiner], numbers: [hops + 1] })
    else host.send(joiner.id, { type: NOTICE, states: [self, ...others], numbers: [hops] })
  }

  private greet(state: State): void {
    const { host, neighbours } = this
    this.view.take(state, host.now)
    if (neighbours.has(state.id)) return
    neighbours.set(state.id, { radius: host.world.aoi, wantedAt: host.now, told: new Set() })
    // Its next move is reckoned from what all the others have.
    host.send(state.id, { type: HELLO, states: [this.sent ?? host.avatar()], numbers: [Math.ceil(this.radius)] })
  }

  private drop(id: Address): void {
    this.neighbours.delete(id)
    this.view.drop(id)
    this.host.hangUp(id)
  }

  private review(self: State): void {
    const { host, neighbours, view } = this
    const { now, parameters, world } = host
    this.reviewedAt = now
    for (const id of view.expire(now)) this.drop(id)
    if (neighbours.size > parameters.links) this.radius = Math.max(world.aoi / 100, this.radius / RADIUS_STEP)
    else if (neighbours.size < 0.9 * parameters.links) this.radius = Math.min(world.aoi, this.radius * RADIUS_STEP)
    const all = [...view.states.values()]
    const own = this.enclosing(self, all)
    for (const other of all) {
      const neighbour = neighbours.get(other.id)!
      // A peer that has shrunk its radius would gain nothing if it still served all who can see it.
      const radius = parameters.links === Infinity ? Math.max(this.radius, neighbour.radius) : this.radius
      if (own.includes(other) || this.reaches(self, STICKINESS * radius, other)) neighbour.wantedAt = now
      if (now - neighbour.wantedAt <= YOUTH_MS) this.notify(self, other, neighbour, own)
      else {
        host.send(other.id, { type: BYE })
        this.drop(other.id)
      }
    }
  }

  /** Of this peer's enclosing neighbours: those beyond it that have come into the other's radius, and those that enclose it. */
  private notify(self: State, other: State, neighbour: Neighbour, own: readonly State[]): void {
    const { now } = this.host
    const fresh = own.filter(one => one !== other && now - one.at < 1.5 * HEARTBEAT_MS)
    const enclosing = own.includes(other) ? this.enclosing(other, [self, ...fresh]) : []
    const isBeyond = (one: State): boolean => metresApart(one, other, now) > metresApart(self, other, now)
    const concerning = fresh.filter(
      one => enclosing.includes(one) || (isBeyond(one) && this.reaches(other, neighbour.radius, one))
    )
    const states = concerning.filter(({ id }) => !neighbour.told.has(id))
    neighbour.told = new Set(concerning.map(({ id }) => id))
    if (states.length > 0) this.host.send(other.id, { type: NOTICE, states })
  }

  private reaches(centre: State, radius: number, other: State): boolean {
    return metresApart(centre, other, this.host.now) <= radius + (this.marginMetres * radius) / this.host.world.aoi
  }

  private enclosing(centre: State, others: readonly State[]): State[] {
    const { now } = this.host
    // Avatars may stand on one point, or on one line.
    const site = (state: State): number[] => [
      xAt(state, now) + mix(2 * state.id + 1) / 2 ** 41,
      zAt(state, now) + mix(2 * state.id + 2) / 2 ** 41
    ]
    const [x, z] = site(centre)
    const count = star(x, z, Float64Array.from(others.flatMap(site)), others.length, bordering)
    return Array.from(bordering.subarray(0, count), index => others[index])
  }
}
