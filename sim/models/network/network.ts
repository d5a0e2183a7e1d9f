// Who can be found under which key, how a dial becomes a link, and how letters reach their links.
import { equalBytes, type LinkId } from '../../../overlay/index.js'
import type { Rpc } from '../gossip/rpc.js'
import { indexOfKey } from '../peer-records.js'
import type { Host, Party } from './host.js'
import type { Random } from '../../kernel/random.js'
import type { Settings } from '../../kernel/settings.js'
import { ALONE, type Team } from '../../kernel/team.js'
import type { Alarm, Wheel } from '../../kernel/wheel.js'
import { Board } from './board.js'
import { Courier } from './courier.js'
import { acksFor, headersFor, upkeepFor } from './headers.js'
import { LinkEnd } from './link.js'
import { Paths, type Path } from './paths.js'
import { NONE, Post } from './post.js'
import { ACCEPT, CLOSED, DATAGRAM, FRAME, kindOf, numberOf, RPC, SIGNAL, SIGNALLED, withNumber } from './subjects.js'

/** An unanswered handshake starts again this often, until the overlay gives the dial up. */
export const REDIAL_MS = 1000
/** As many as a real peer tries. */
const SIGNALLERS = 2
/** How long a real peer keeps a connection that nothing uses. */
const IDLE_MS = 10_000
/** The id of an incoming link until `accept` has returned one. */
const UNNAMED = -1
/** More would gain threads little, and would delay notices. */
const MAX_LOOKAHEAD_MS = 40

export class Network<H extends Host = Host, P extends Party = Party> implements Alarm {
  readonly paths: Paths
  readonly post: Post
  readonly board: Board
  /** Nothing that a peer does reaches another sooner. */
  readonly lookaheadMs: number
  /** The latest start of each identity, by index, whether it still runs or not. */
  readonly roster: P[] = []
  /** The same, with holes for those on other threads. */
  readonly directory: H[] = []
  /** Gossip on its way, by its letter. It cannot cross between threads. */
  readonly rpcs = new Map<number, Rpc>()
  /**
   * Whether frames that are not urgent wait until their receiver next runs, which saves fetching it from memory for each. They
   * are handed over under their true times, so `catchUp` must come before any other call to an overlay.
   */
  isLazy = false
  /** For each peer, the one that it last connected to without a link. */
  private readonly connections = new WeakMap<Host, { target: Party; untilMs: number }>()
  private lastConnection: number

  constructor(
    readonly settings: Settings,
    readonly wheel: Wheel,
    readonly team: Team = ALONE
  ) {
    this.paths = new Paths(settings)
    this.lookaheadMs = Math.min(MAX_LOOKAHEAD_MS, this.paths.leastLatencyMs)
    this.lastConnection = team.rank
    const post = (this.post = new Post(wheel, team, this))
    const board = (this.board = new Board(wheel, team, this.roster, this.lookaheadMs))
    const courier = team.size > 1 ? new Courier(team, post, board, this.lookaheadMs) : undefined
    wheel.onMillisecond = now => {
      courier?.exchange(now)
      board.read(now)
      post.ring(now)
    }
  }

  /** Enters a peer that runs on this thread. */
  attach(peer: H & P): void {
    this.roster[peer.index] = this.directory[peer.index] = peer
  }

  isHere(index: number): boolean {
    return index % this.team.size === this.team.rank
  }

  peerAt(key: Uint8Array): P | undefined {
    const peer: P | undefined = this.roster[indexOfKey(key)]
    return peer !== undefined && equalBytes(peer.peerRecord.key, key) ? peer : undefined
  }

  /** Whether `target` would answer a handshake from `peer` now. */
  answers(target: Party, peer: Party): boolean {
    return target.isAlive && !target.isFrozen && this.paths.canConnect(peer.index, target.index)
  }

  /** When the last of these bytes leaves a peer, behind what its processor and its uplink have queued. */
  departureMs(peer: Host, bytes: number, isMulticast = false): number {
    const { settings, wheel } = this
    const { access, cpu } = peer
    let readyMs = cpu === undefined ? wheel.now : wheel.now + Math.round(cpu.backlogMs)
    if (settings.uploadCap !== Infinity && !peer.isServer) {
      peer.uplinkFreeMs = Math.max(peer.uplinkFreeMs, readyMs) + (1000 * bytes) / settings.uploadCap
      readyMs = Math.floor(peer.uplinkFreeMs)
    }
    if (access === undefined) return readyMs
    access.down.occupy(wheel.now, acksFor(bytes, isMulticast))
    return access.up.pass(readyMs, bytes + headersFor(bytes, isMulticast))
  }

  /** When the last of these bytes, which reached a peer's access link at `atMs`, is through it. */
  landingMs({ access }: Host, atMs: number, bytes: number, isMulticast = false): number {
    if (access === undefined) return atMs
    access.up.occupy(atMs, acksFor(bytes, isMulticast))
    return access.down.pass(atMs, bytes + headersFor(bytes, isMulticast))
  }

  /** How often a reliable write is sent again. The copies take their room at once. */
  retransmit(peer: Host, path: Path, bytes: number, random?: Random): number {
    const count = this.paths.retransmits(path, random)
    if (count === 0) return 0
    const copies = count * (bytes + headersFor(bytes, false))
    peer.headerBytes += copies
    peer.access?.up.occupy(this.wheel.now, copies)
    return count
  }

  /** One end's half of dials and of the DHT's messages takes room there, if that end is on this thread. */
  chargeUpkeep(index: number, { latencyMs }: Path, dials = 1, dhtMessages = 0): void {
    const { settings, wheel } = this
    const access = settings.access && this.directory[index]?.access
    if (access === undefined) return
    const flights = settings.dialRtts + 1
    const bytes = Math.round(upkeepFor(dials, dhtMessages) / 2 / flights)
    for (let flight = 0; flight < flights; flight++) wheel.schedule(wheel.now + 2 * latencyMs * flight, access, bytes)
  }

  /** The next dial from `peer` to `target` finds a connection open. */
  connect(peer: Host, target: Party): void {
    this.connections.set(peer, { target, untilMs: this.wheel.now + IDLE_MS })
  }

  /** Nothing ever says that a dial has failed: the overlay finds out by its own timeout. */
  dial(peer: Host, link: LinkId, key: Uint8Array, via: readonly LinkId[]): LinkEnd {
    const index = this.peerAt(key)?.index ?? peer.index
    const connection = (this.lastConnection = (this.lastConnection + this.team.size) | 0)
    const end = new LinkEnd(this, peer, link, connection, index, this.paths.between(peer.index, index), true)
    if (index === peer.index || this.paths.isBlocked(peer.index, index)) return end
    const open = this.connections.get(peer)
    if (open?.target === this.roster[index] && this.wheel.now < open.untilMs) this.beginHandshake(end, 1)
    else if (!this.roster[index].isBrowser) this.beginHandshake(end)
    else {
      end.signallers = via.slice(0, SIGNALLERS)
      this.askSignaller(end)
    }
    return end
  }

  /** Hands a peer the lazy frames that have arrived. */
  catchUp(index: number): void {
    if (this.isLazy) this.fire(index)
  }

  catchUpAll(): void {
    if (this.isLazy)
      for (let index = this.team.rank; index < this.roster.length; index += this.team.size) this.fire(index)
  }

  /** Hands a peer all its letters that have arrived. */
  fire(index: number): void {
    const { post } = this
    let letter = post.take(index)
    if (letter === NONE) return
    const peer = this.directory[index]
    for (; letter !== NONE; letter = post.take(index)) {
      const kind = kindOf(post.subjectOf(letter))
      if (peer.access !== undefined && !post.hasLanded(letter) && this.queueUp(peer, letter, kind)) continue
      const end = kind === ACCEPT ? this.answer(peer, letter) : peer.sockets.get(post.connectionOf(letter))
      if (kind >= SIGNAL) this.signal(peer, letter, end)
      else if (end === undefined) this.discard(letter)
      else end.receive(letter, kind)
    }
    if (peer.isAlive) peer.arm()
  }

  /** Of a frame, or of the gossip that a letter stands for. */
  sizeOf(letter: number): number {
    return this.post.frames.lengthOf(letter) + numberOf(this.post.subjectOf(letter))
  }

  discard(letter: number): void {
    if (kindOf(this.post.subjectOf(letter)) === RPC) this.rpcs.delete(letter)
    this.post.frames.release(letter)
  }

  /** Puts a letter into a peer's downlink. False if it need not wait there. */
  private queueUp(peer: Host, letter: number, kind: number): boolean {
    const { post } = this
    const { down } = peer.access!
    const atMs = post.timeOf(letter)
    if (kind === DATAGRAM && down.isFull(atMs)) {
      this.discard(letter)
      return true
    }
    const isData = kind === FRAME || kind === RPC || kind === DATAGRAM
    if (!isData && kind > CLOSED) return false
    const landingMs = isData ? this.landingMs(peer, atMs, this.sizeOf(letter)) : down.pass(atMs, 0)
    if (landingMs === atMs) return false
    peer.sockets.get(post.connectionOf(letter))?.heedDownlink(landingMs)
    post.land(letter, landingMs)
    return true
  }

  /** A browser is dialled through a common link, at the cost of an offer and an answer over both legs. */
  private askSignaller(end: LinkEnd): void {
    const { peer, signallers = [] } = end
    while (signallers.length > 0) {
      const near = peer.ends.get(signallers.shift()!)
      if (!near || !this.answers(this.roster[near.farIndex], peer)) continue
      const arrivalMs = this.wheel.now + this.paths.reliableTransitMs(near, peer.luck)
      this.post.send(peer.index, near.farIndex, end.connection, withNumber(SIGNAL, end.farIndex), arrivalMs)
      return
    }
  }

  private signal(peer: Host, letter: number, end: LinkEnd | undefined): void {
    const { post, paths } = this
    const [subject, from, connection] = [post.subjectOf(letter), post.senderOf(letter), post.connectionOf(letter)]
    this.discard(letter)
    if (kindOf(subject) === SIGNALLED) {
      if (end && numberOf(subject) === 1) this.beginHandshake(end)
      else if (end) this.askSignaller(end)
      return
    }
    const far = [...peer.ends.values()].find(({ isOpen, farIndex }) => isOpen && farIndex === numberOf(subject))
    const tookMs =
      (far ? paths.roundTripsMs(far, 1, peer.luck) : 0) +
      paths.reliableTransitMs(paths.between(peer.index, from), peer.luck)
    post.send(peer.index, from, connection, withNumber(SIGNALLED, far ? 1 : 0), this.wheel.now + tookMs)
  }

  private beginHandshake(end: LinkEnd, rtts = this.settings.dialRtts): void {
    const { wheel } = this
    const { peer } = end
    if (end.isClosed) return
    const target = this.roster[end.farIndex]
    const retry = (): void => wheel.after(REDIAL_MS, () => this.beginHandshake(end))
    if (!this.answers(target, peer)) return retry()
    this.chargeUpkeep(peer.index, end)
    const takesMs = Math.max(1, this.paths.roundTripsMs(end, rtts, peer.luck))
    const openMs = wheel.now + takesMs
    wheel.after(takesMs - end.latencyMs, () => {
      if (end.isClosed) return
      if (peer.isFrozen || !this.answers(target, peer)) retry()
      else end.connect(openMs)
    })
  }

  private answer(peer: Host, letter: number): LinkEnd | undefined {
    if (!peer.isAlive) return undefined
    const [from, connection] = [this.post.senderOf(letter), this.post.connectionOf(letter)]
    const path = this.paths.between(peer.index, from)
    this.chargeUpkeep(peer.index, path)
    return new LinkEnd(this, peer, UNNAMED, connection, from, path, false)
  }
}
