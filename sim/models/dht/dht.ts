// A model of Kademlia. Queries take rounds of dials to peers that may be dead or out of reach, and records live on
// the peers that were closest to their key when they were written. Routing tables are taken to be full. Every thread
// runs all queries. Each begins a lookahead late, and makes that up in its last wait.
import { DHT_MAX_ANSWERS, DHT_RECORD_MS, DHT_REPLICAS, mix, type Contact } from '../../../overlay/index.js'
import { saltFor, someOf, streamFor, type Random } from '../../kernel/random.js'
import { share } from '../../kernel/team.js'
import type { Network } from '../network/network.js'
import type { Party } from '../network/host.js'
import { Keyspace, TRIE_DEPTH } from './keyspace.js'

/** Kademlia's alpha: the nodes asked at once on the way. */
const PARALLEL = 3
/** The best of a bucket of 8 shares about three more bits with the key. */
const BITS_PER_ROUND = 3
const MAX_ROUNDS = 12
/** The last round passes over dead and unreachable nodes, but tries no more than this many. */
const MAX_TRIED = 5 * DHT_REPLICAS
export const TIMEOUT_MS = 2000
/** A dead node stays in routing tables, and costs timeouts, for this long. */
const EVICTION_MS = 60_000
/** Beyond these, a node forgets the oldest. */
const MAX_PROVIDERS_PER_TILE = 64
const MAX_TILES_PER_NODE = 4096

interface Node {
  readonly id: number
  readonly peer: Party
  /** Others know of it, and it of them, from its first link on. */
  isConnected: boolean
  /** By tile, each provider and when it was listed. One that has moved away or gone stays until that lapses. */
  readonly providers: Map<string, Map<Party, number>>
}

/** The end of a query: the closest nodes that answered. */
interface Arrival {
  holders: Node[]
  rounds: number
  requests: number
  /** Until the slowest of them has answered. */
  answersMs: number
  /** Until the silent ones have been given up too. */
  completeMs: number
}

export interface Found {
  contacts: Contact[]
  /** The last few that answered. */
  servers: Contact[]
  rounds: number
  requests: number
}

type Answer = (found: Found) => void

export class Dht {
  /** `dials` are those of this thread's peers, since only it knows their links. */
  counts = { lookUps: 0, registrations: 0, messages: 0, dials: 0 }
  private readonly nodes = new Map<Party, Node>()
  private readonly keyspace = new Keyspace<Node>()
  private readonly random: Random
  /** Those on this thread that have told of their first link. */
  private readonly linked = new Set<Party>()
  /** Of look-ups that have yet to begin, by ticket. */
  private readonly answers = new Map<number, Answer>()
  private tickets = 0
  private readonly tellLinked: (peer: Party, _: void) => void
  private readonly tellLookUp: (peer: Party, query: [tile: string, ticket: number]) => void
  /** A provider also keeps its own record, which is all that a peer with no link so far can do. */
  readonly register: (peer: Party, tile: string) => void

  constructor(private readonly network: Network) {
    const { board, settings } = network
    this.random = streamFor(settings.seed, 'dht')
    this.tellLinked = board.open(peer => this.addNode(peer))
    this.register = board.open((peer, tile) => this.provide(peer, tile))
    this.tellLookUp = board.open((peer, [tile, ticket]) => {
      const answer = network.isHere(peer.index) ? this.answers.get(ticket) : undefined
      if (answer) this.answers.delete(ticket)
      this.findProviders(peer, tile, answer)
    })
  }

  /** Of all threads. */
  totals(): Dht['counts'] {
    return { ...this.counts, dials: share(this.network.team, this.counts.dials).reduce((sum, dials) => sum + dials) }
  }

  resetCounts(): void {
    this.counts = { lookUps: 0, registrations: 0, messages: 0, dials: 0 }
  }

  connect(peer: Party): void {
    if (this.linked.has(peer)) return
    this.linked.add(peer)
    this.tellLinked(peer)
  }

  lookUp(peer: Party, tile: string, answer: Answer): void {
    this.answers.set(++this.tickets, answer)
    this.tellLookUp(peer, [tile, this.tickets])
  }

  gone(peer: Party): void {
    this.linked.delete(peer)
    const node = this.nodes.get(peer)
    this.nodes.delete(peer)
    node?.providers.clear()
    if (node?.isConnected && !peer.isBrowser) this.network.wheel.after(EVICTION_MS, () => this.keyspace.remove(node))
  }

  private addNode(peer: Party): void {
    if (!peer.isAlive) return
    const node = this.nodeOf(peer)
    node.isConnected = true
    if (!peer.isBrowser) this.keyspace.add(node)
  }

  private provide(peer: Party, tile: string): void {
    if (!peer.isAlive) return
    this.counts.registrations++
    const node = this.nodeOf(peer)
    store(node, tile, peer, this.network.wheel.now)
    this.query(node, tile, ({ holders, completeMs }) =>
      this.network.wheel.after(completeMs - this.network.lookaheadMs, () => {
        if (!peer.isAlive) return
        this.counts.messages += holders.length
        for (const holder of holders)
          if (this.network.answers(holder.peer, peer)) store(holder, tile, peer, this.network.wheel.now)
      })
    )
  }

  private findProviders(peer: Party, tile: string, answer: Answer | undefined): void {
    if (!peer.isAlive) return
    this.counts.lookUps++
    const node = this.nodeOf(peer)
    this.query(node, tile, ({ holders, rounds, requests, answersMs, completeMs }, passed) => {
      const found = new Map<number, Party>()
      for (const holder of [...holders, node]) {
        if (found.size > MAX_PROVIDERS_PER_TILE) break
        for (const [provider, listedAtMs] of holder.providers.get(tile) ?? []) {
          if (provider.index !== peer.index && this.network.wheel.now - listedAtMs < DHT_RECORD_MS)
            found.set(provider.index, provider)
        }
      }
      const providers = someOf(this.random, [...found.values()], DHT_MAX_ANSWERS)
      if (answer === undefined) return
      const contacts = providers.map(contactOf)
      const servers = [...new Set([...passed, ...holders])].slice(-DHT_REPLICAS).map(({ peer }) => contactOf(peer))
      // With all the contacts it wants, a look-up does not wait for silent nodes.
      const waitMs = contacts.length === DHT_MAX_ANSWERS ? answersMs : completeMs
      this.network.wheel.after(Math.max(1, waitMs - this.network.lookaheadMs), () =>
        answer({ contacts, servers, rounds, requests })
      )
    })
  }

  private nodeOf(peer: Party): Node {
    let node = this.nodes.get(peer)
    if (node === undefined) {
      const id = mix(saltFor(this.network.settings.seed, 'node') + peer.index)
      this.nodes.set(peer, (node = { id, peer, isConnected: false, providers: new Map() }))
    }
    return node
  }

  /** `passed` are the nodes that answered on the way. */
  private query(asker: Node, tile: string, arrive: (arrival: Arrival, passed: readonly Node[]) => void): void {
    const key = saltFor(this.network.settings.seed, tile)
    const passed: Node[] = []
    let requests = 0
    const round = (bits: number, rounds: number): void => {
      if (!asker.peer.isAlive) return
      if (!asker.isConnected || rounds === MAX_ROUNDS)
        return arrive({ holders: [], rounds, requests, answersMs: 0, completeMs: 0 }, passed)
      if (asker.peer.isFrozen) return this.network.wheel.after(TIMEOUT_MS, () => round(bits, rounds))
      if (bits > TRIE_DEPTH || this.keyspace.countNear(key, bits) <= DHT_REPLICAS) {
        return arrive(this.askClosest(asker, key, rounds + 1, requests), passed)
      }
      let fastestMs = Infinity
      for (let i = 0; i < PARALLEL; i++) {
        const node = this.keyspace.drawNear(key, bits, this.random)
        if (node === asker) continue
        requests++
        const tookMs = this.ask(asker, node)
        if (tookMs !== Infinity) passed.push(node)
        fastestMs = Math.min(fastestMs, tookMs)
      }
      if (fastestMs === Infinity) this.network.wheel.after(TIMEOUT_MS, () => round(bits, rounds + 1))
      else this.network.wheel.after(fastestMs, () => round(bits + BITS_PER_ROUND, rounds + 1))
    }
    round(0, 0)
  }

  private askClosest(asker: Node, key: number, rounds: number, requests: number): Arrival {
    const arrival: Arrival = { holders: [], rounds, requests, answersMs: 0, completeMs: 0 }
    let tried = 0
    this.keyspace.walkOutward(key, node => {
      if (node === asker) return true
      arrival.requests++
      const tookMs = this.ask(asker, node)
      if (tookMs !== Infinity) {
        arrival.holders.push(node)
        arrival.answersMs = Math.max(arrival.answersMs, tookMs)
      }
      arrival.completeMs = Math.max(arrival.completeMs, tookMs === Infinity ? TIMEOUT_MS : tookMs)
      return arrival.holders.length < DHT_REPLICAS && ++tried < MAX_TRIED
    })
    return arrival
  }

  /** How long a dial and a request take; infinite when no answer comes. */
  private ask({ peer }: Node, node: Node): number {
    const { network } = this
    const { paths, settings } = network
    const dials = Number(this.needsDial(peer, node.peer))
    this.counts.dials += dials
    if (!network.answers(node.peer, peer)) return Infinity
    this.counts.messages += 2
    const path = paths.between(peer.index, node.peer.index)
    network.chargeUpkeep(peer.index, path, dials, 2)
    if (settings.access) network.chargeUpkeep(node.peer.index, path, Number(this.needsDial(node.peer, peer)), 2)
    return paths.roundTripsMs(path, settings.dialRtts + 1)
  }

  /** A link's connection serves the DHT too. That saves a dial's bytes but not its time, on which all threads must agree. */
  private needsDial(near: Party, far: Party): boolean {
    if (!this.network.isHere(near.index)) return false
    for (const { isOpen, farIndex } of this.network.directory[near.index].ends.values())
      if (isOpen && farIndex === far.index) return false
    return true
  }
}

const contactOf = ({ peerRecord: { key, addresses } }: Party): Contact => ({ key, addresses })

function store({ providers }: Node, tile: string, provider: Party, nowMs: number): void {
  let listed = providers.get(tile)
  if (listed === undefined) {
    if (providers.size === MAX_TILES_PER_NODE) providers.delete(providers.keys().next().value!)
    providers.set(tile, (listed = new Map()))
  }
  listed.delete(provider)
  if (listed.size === MAX_PROVIDERS_PER_TILE) listed.delete(listed.keys().next().value!)
  listed.set(provider, nowMs)
}
