// Servers with an interest filter: one for the world, or after BrickNet, one for each square of a fixed grid.
import { tune } from '../../overlay/index.js'
import { Grid } from '../metrics/grid.js'
import type { Address, Agent, Host, Message, Protocol, Server, State } from './protocol.js'
import { isDue, metresApart, View, xAt, zAt } from './reckoning.js'

const [POSE, NEWS, HANDED_OVER, BYE] = [0, 1, 2, 3]
const kinds = ['poses', 'news', 'handovers', 'goodbyes']
/** As in Vorld: beyond the radius, the error may be this share of the way still to go. */
const OUTSIDE_SLOPE = 0.25
const LOOK_AHEAD_SECONDS = 0.45
/** A client stays with its server until it is this many radii beyond its square. */
const LOYALTY = 0.25

/** `side` counts the servers along one edge of the world. `looseness` scales the errors that Vorld allows. */
export const grid: Protocol = {
  kinds,
  parameters: { tickMs: 50, looseness: 0.5, side: 2 },
  limits: { looseness: { least: 1e-6 } },
  countServers: ({ side = 1 }) => Math.ceil(side) ** 2,
  createPeer: host => new Client(host),
  createServer: host => new Filter(host)
}

export const server: Protocol = { ...grid, parameters: { tickMs: 50, looseness: 0.5 } }

/** How far a point is from a server's square. The outer ones go on for ever. */
function metresFrom({ world: { area }, servers }: Host, server: Address, x: number, z: number): number {
  const [side, rank] = [Math.sqrt(servers.length), servers.indexOf(server)]
  const gap = (at: number, index: number): number =>
    Math.max(
      0,
      index > 0 ? (index * area.size) / side - at : 0,
      index < side - 1 ? at - ((index + 1) * area.size) / side : 0
    )
  return Math.hypot(gap(x - area.x, rank % side), gap(z - area.z, Math.floor(rank / side)))
}

class Client implements Agent {
  private readonly view = new View()
  private readonly thresholdMetres: number
  /** It writes to both until the next has answered. */
  private home: Address | undefined
  private next: Address | undefined
  private sent: State | undefined

  constructor(private readonly host: Host) {
    this.thresholdMetres = tune(host.world).nearErrorMetres
  }

  join(): void {
    this.tick()
  }

  tick(): void {
    const { host } = this
    const [self, { now }] = [host.avatar(), host]
    const current = this.next ?? this.home
    if (current === undefined || metresFrom(host, current, self.x, self.z) > LOYALTY * host.world.aoi) {
      this.next = host.servers.find(server => metresFrom(host, server, self.x, self.z) === 0)
      this.sent = undefined
    }
    this.view.expire(now)
    if (!isDue(this.sent, self, now, this.thresholdMetres)) return
    this.sent = self
    for (const server of new Set([this.home, this.next]))
      if (server !== undefined) host.send(server, { type: POSE, states: [self] })
  }

  receive(from: Address, { states, peers }: Required<Message>): void {
    const { host, home, view } = this
    if (from === this.next) {
      if (home !== undefined && home !== from) {
        host.send(home, { type: HANDED_OVER })
        host.hangUp(home)
      }
      ;[this.home, this.next] = [from, undefined]
      host.placed(1)
    }
    for (const state of states) view.take(state, host.now)
    if (from === this.home) for (const id of peers) view.drop(id)
  }

  leave(): void {
    if (this.home !== undefined) this.host.send(this.home, { type: BYE })
  }

  look(): Iterable<State> {
    return this.view.states.values()
  }
}

/** As Vorld does, it allows a larger error for an avatar that is further from the client. */
class Filter implements Server {
  private readonly view = new View()
  /** For each client, what it has been sent of whom; undefined before its first answer. */
  private readonly clients = new Map<Address, Map<Address, State> | undefined>()
  private readonly reachMetres: number
  private readonly allowedAt: (metres: number) => number
  private ticks = 0

  constructor(private readonly host: Host) {
    const { aoi, maxSpeed, nearErrorMetres: near, farErrorMetres: far } = tune(host.world)
    this.reachMetres = aoi + 2 * maxSpeed * LOOK_AHEAD_SECONDS
    this.allowedAt = metres =>
      host.parameters.looseness * (near + (far - near) * Math.min(1, metres / aoi)) +
      OUTSIDE_SLOPE * Math.max(0, metres - aoi)
  }

  receive(from: Address, message: Required<Message>): void {
    const { host, view, clients } = this
    const { type, states, peers } = message
    for (const state of states) view.take(state, host.now)
    for (const id of peers) view.drop(id)
    if (type === POSE && !clients.has(from)) clients.set(from, undefined)
    if (type === POSE) this.tellNeighbours(states[0], { type: NEWS, states })
    if (type === HANDED_OVER || type === BYE) clients.delete(from)
    if (type !== BYE) return
    this.tellNeighbours(view.states.get(from), { type: NEWS, peers: [from] })
    view.drop(from)
  }

  /** Clients are written to ten times a second, as Vorld's links are. */
  tick(): void {
    const { host, view, clients } = this
    const { now } = host
    if (++this.ticks % Math.ceil(100 / host.parameters.tickMs) !== 0) return
    for (const id of view.expire(now)) clients.delete(id)
    const states = [...view.states.values()]
    const [xs, zs] = [xAt, zAt].map(at => Float64Array.from(states, state => at(state, now)))
    const index = new Grid(xs, zs, this.reachMetres)
    for (const [rank, viewer] of states.entries()) {
      if (!clients.has(viewer.id)) continue
      const [former, sent] = [clients.get(viewer.id), new Map<Address, State>()]
      const due: State[] = []
      for (const other of index.near(xs[rank], zs[rank])) {
        if (other === rank) continue
        const state = states[other]
        const had = former?.get(state.id)
        const isNeeded = isDue(had, state, now, this.allowedAt(metresApart(viewer, state, now)))
        if (isNeeded) due.push(state)
        sent.set(state.id, isNeeded ? state : had!)
      }
      const gone = [...(former?.keys() ?? [])].filter(id => !sent.has(id))
      clients.set(viewer.id, sent)
      if (!former || due.length + gone.length > 0) host.send(viewer.id, { type: NEWS, states: due, peers: gone })
    }
  }

  private tellNeighbours(about: State | undefined, message: Message): void {
    const { host } = this
    const metres = this.reachMetres + (LOYALTY * host.world.aoi + 2 * host.world.maxSpeed)
    for (const server of about ? host.servers : [])
      if (server !== host.address && metresFrom(host, server, about!.x, about!.z) <= metres) host.send(server, message)
  }
}
