// What VON, QuON and pSense share. Peers find each other by mutual notification: each links to all in its radius, and to a
// few anchors that keep the overlay connected, and its neighbours name those whom it lacks.
import { HEARTBEAT_MS } from '../../overlay/index.js'
import { latest } from '../../src/model/lists.js'
import type { Address, Agent, Host, Message, Protocol, State } from './protocol.js'
import { isDue, metresApart, nearestTo, View } from './reckoning.js'

const [QUERY, HELLO, ANSWER, MOVE, NOTICE, BYE, HOLD] = [0, 1, 2, 3, 4, 5, 6]
/** The type of a protocol's own message. */
export const OWN = 7
export const KINDS = ['queries', 'hellos', 'hellos', 'poses', 'notices', 'goodbyes', 'holds']
export const METRICS: Protocol['metrics'] = { rejoins: 'sum' }

const REVIEW_MS = 200
/** A neighbour is let go only this much further out than it was taken on. */
const STICKINESS = 1.1
/** A query is lost if a peer on its way has crashed. */
const QUERY_EVERY_MS = 1500
/** A neighbour that is silent for this long may have crashed, so it is no anchor, and is not named to others. */
const OVERDUE_MS = 1.25 * HEARTBEAT_MS
/** A link outlasts its need by as long, since those who took its place may have crashed. */
const GRACE_MS = OVERDUE_MS
/** A peer is not named again within this time, since it has not been dropped yet. */
const MEMORY_MS = GRACE_MS - 500
/** Those last met, through whom a peer that is left alone joins again. */
const STOCK = 20

export interface Neighbour {
  readonly metAt: number
  radius: number
  wantedAt: number
  /** Those that it has been told of, and when each last concerned it. */
  readonly knows: Map<Address, number>
  hasGreeted: boolean
  /** Bits that say what it holds this peer as, and what this peer has told it that it is held as. */
  holds: number
  held: number
}

/** One peer's surroundings at a review. `present` is without those who are overdue, and `everyone` adds itself. */
export interface Survey {
  readonly self: State
  readonly present: readonly State[]
  readonly everyone: readonly State[]
  readonly anchors: readonly State[]
}

export abstract class MutualPeer implements Agent {
  protected readonly view = new View()
  protected readonly neighbours = new Map<Address, Neighbour>()
  protected radius: number
  private readonly marginMetres: number
  private sent: State | undefined
  private sentRadius: number
  /** Those whose links could not take the last move. They get the latest when they can. */
  private readonly behind = new Set<Address>()
  private reviewedAt = 0
  private stock: Address[] = []
  private queriedAt = 0
  private isPlaced = false

  constructor(protected readonly host: Host) {
    this.radius = this.sentRadius = host.world.aoi
    this.marginMetres = 2 * host.world.maxSpeed * host.parameters.lookAhead
  }

  /** Those among these that `centre` keeps links to, however far away they are. */
  protected abstract anchorsOf(centre: State, among: readonly State[]): State[]
  /** Begins a review. The result says whom a neighbour should know of; it is told of each once. */
  protected abstract discover(survey: Survey): (other: State, neighbour: Neighbour) => State[]
  protected receiveOwn?(neighbour: Neighbour, numbers: readonly number[]): void
  /** May add to a frame that goes out anyway. */
  protected withMove?(id: Address, neighbour: Neighbour): void
  /** A peer has been greeted on another's word. */
  protected introduced?(one: State, among: readonly State[]): void
  /** A neighbour has come or gone. */
  protected changed?(id: Address): void

  join(contact: Address | undefined): void {
    if (contact === undefined) return this.place(0)
    this.stock = [contact]
    this.query()
  }

  tick(): void {
    const { host, neighbours, behind } = this
    const [self, { now }] = [host.avatar(), host]
    if (now - this.reviewedAt >= REVIEW_MS) this.review(self)
    if ((neighbours.size === 0 || !this.isPlaced) && now - this.queriedAt > QUERY_EVERY_MS) this.query()
    const isResized = this.radius !== this.sentRadius
    if (isResized || isDue(this.sent, self, now, host.parameters.threshold)) {
      ;[this.sent, this.sentRadius] = [self, this.radius]
      for (const id of neighbours.keys()) behind.add(id)
    }
    if (behind.size === 0) return
    const numbers = isResized || this.radius < host.world.aoi ? [Math.ceil(this.radius)] : []
    const move = { type: MOVE, states: [this.sent!], numbers }
    for (const id of behind) {
      if (!host.isWritable(id)) continue
      behind.delete(id)
      host.send(id, move)
      this.withMove?.(id, neighbours.get(id)!)
    }
  }

  receive(from: Address, { type, states, numbers }: Required<Message>): void {
    const { host, view, neighbours } = this
    if (type === QUERY) return this.route(states[0], numbers[0])
    if (type === NOTICE && numbers.length > 0) this.place(numbers[0])
    if (type === BYE) this.drop(from)
    if (type === NOTICE || type === BYE) return this.consider(states)
    // A second hello means that the other has lost what it knew.
    if (type === HELLO && neighbours.get(from)?.hasGreeted !== false) this.greet(states[0], ANSWER)
    else if (type === MOVE && !neighbours.has(from)) this.greet(states[0], HELLO)
    const neighbour = neighbours.get(from)
    if (!neighbour) return
    if (type === HOLD) neighbour.holds = numbers.at(0) ?? 0
    else if (type === OWN) this.receiveOwn?.(neighbour, numbers)
    else {
      view.take(states[0], host.now)
      neighbour.radius = numbers.at(0) ?? neighbour.radius
      neighbour.hasGreeted ||= type !== MOVE
    }
  }

  linkLost(to: Address): void {
    const state = this.view.states.get(to)
    if (state) this.greet(state, HELLO)
  }

  /** Those who have this peer as an anchor are told of the next best. */
  leave(): void {
    const [self, present] = [this.host.avatar(), this.present()]
    const anchors = this.anchorsOf(self, present)
    for (const other of this.view.states.values()) {
      const isBound = anchors.includes(other) || this.neighbours.get(other.id)!.holds !== 0
      this.host.send(other.id, { type: BYE, states: isBound ? this.anchorsOf(other, present) : [] })
    }
  }

  look(): Iterable<State> {
    return this.view.states.values()
  }

  protected hold(id: Address, neighbour: Neighbour, bits: number): void {
    if (bits !== neighbour.held) this.host.send(id, { type: HOLD, numbers: bits === 0 ? [] : [bits] })
    neighbour.held = bits
  }

  protected reachOf(radius: number): number {
    return radius + (this.marginMetres * radius) / this.host.world.aoi
  }

  protected reaches(centre: State, radius: number, other: State): boolean {
    return metresApart(centre, other, this.host.now) <= this.reachOf(radius)
  }

  private place(hops: number): void {
    this.isPlaced = true
    this.host.placed(hops)
  }

  private query(): void {
    const { host, stock } = this
    const contact = stock.pop()
    if (contact === undefined) return
    stock.unshift(contact)
    this.queriedAt = host.now
    if (this.isPlaced) host.record('rejoins')
    host.send(contact, { type: QUERY, states: [host.avatar()], numbers: [1] })
  }

  /** Greedy forwarding, to the peer that is nearest to the joiner. That one names the joiner's first neighbours. */
  private route(joiner: State, hops: number): void {
    const { host } = this
    if (joiner.id === host.address) return
    const [self, present] = [host.avatar(), this.present()]
    const nearest = nearestTo(joiner, [self, ...present.filter(({ id }) => host.isWritable(id))], host.now)!
    if (nearest !== self) return host.send(nearest.id, { type: QUERY, states: [joiner], numbers: [hops + 1] })
    const anchors = this.anchorsOf(joiner, [self, ...present])
    const states = present.filter(
      one => one.id !== joiner.id && (anchors.includes(one) || this.reaches(joiner, host.world.aoi, one))
    )
    if (!this.neighbours.has(joiner.id)) this.greet(joiner, HELLO)
    host.send(joiner.id, { type: NOTICE, states, numbers: [hops] })
  }

  /** Of the peers that a notice names, greets those in the radius and those that would be anchors. */
  private consider(named: readonly State[]): void {
    const { host, neighbours, view } = this
    const strangers: State[] = []
    for (const one of named) {
      if (!neighbours.has(one.id)) strangers.push(one)
      else if (!host.isWritable(one.id)) view.take(one, host.now)
    }
    if (strangers.length === 0) return
    const self = host.avatar()
    const among = [self, ...this.present(), ...strangers]
    const anchors = this.anchorsOf(self, among)
    for (const one of strangers) {
      if (one.id === self.id || !(anchors.includes(one) || this.reaches(self, this.radius, one))) continue
      this.greet(one, HELLO)
      this.introduced?.(one, among)
    }
  }

  private greet(state: State, type: number): void {
    const { host } = this
    const { id } = state
    this.view.take(state, host.now)
    const { aoi } = host.world
    this.neighbours.set(id, {
      metAt: host.now,
      radius: aoi,
      wantedAt: host.now,
      knows: new Map(),
      hasGreeted: false,
      holds: 0,
      held: 0
    })
    this.stock = latest(
      this.stock.filter(other => other !== id),
      id,
      STOCK
    )
    this.changed?.(id)
    // Its next move is reckoned from what all the others have.
    const numbers = this.radius < aoi ? [Math.ceil(this.radius)] : []
    host.send(id, { type, states: [this.sent ?? host.avatar()], numbers })
  }

  private drop(id: Address): void {
    this.neighbours.delete(id)
    this.behind.delete(id)
    this.view.drop(id)
    this.changed?.(id)
    this.host.hangUp(id)
  }

  private review(self: State): void {
    const { host, neighbours, view } = this
    const { now } = host
    this.reviewedAt = now
    for (const id of view.expire(now)) this.drop(id)
    const present = this.present()
    const everyone = [self, ...present]
    const anchors = this.anchorsOf(self, everyone)
    const concerning = this.discover({ self, present, everyone, anchors })
    for (const other of view.states.values()) {
      const neighbour = neighbours.get(other.id)!
      const isBound = neighbour.holds !== 0 || anchors.includes(other) || isOverdue(other, now)
      if (isBound || this.reaches(self, STICKINESS * this.radius, other)) neighbour.wantedAt = now
      const named = concerning(other, neighbour)
      // A link that is about to close may be the other's only way to its true neighbours.
      const nearest = neighbour.wantedAt < now ? nearestTo(other, everyone, now)! : self
      this.notify(other.id, neighbour, nearest === self ? named : [...named, nearest])
      if (now - neighbour.wantedAt <= GRACE_MS) continue
      host.send(other.id, { type: BYE })
      this.drop(other.id)
    }
  }

  private notify(to: Address, { knows }: Neighbour, named: readonly State[]): void {
    const { now } = this.host
    const states: State[] = []
    for (const one of named) {
      if (!knows.has(one.id)) states.push(one)
      knows.set(one.id, now)
    }
    if (knows.size > named.length) for (const [id, at] of knows) if (now - at > MEMORY_MS) knows.delete(id)
    if (states.length > 0) this.host.send(to, { type: NOTICE, states })
  }

  private present(): State[] {
    const { now } = this.host
    return [...this.view.states.values()].filter(one => !isOverdue(one, now))
  }
}

const isOverdue = ({ at }: State, now: number): boolean => now - at > OVERDUE_MS
