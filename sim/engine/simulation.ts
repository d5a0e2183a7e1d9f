// Peers on a model network in virtual time, which is in whole milliseconds from 0.
import {
  createOverlay as createRealOverlay,
  seededRandom,
  type PeerRecord,
  type Motion,
  type Overlay,
  type OverlayOptions,
  type Vector3,
  type Sighting
} from '../../overlay/index.js'
import { createSharedWorld, ProofCache, type SharedWorld, type SharedWorldOptions } from '../../src/world/index.js'
import { PeerRecords, indexOfKey } from '../models/peer-records.js'
import { streamFor, type Random } from '../kernel/random.js'
import { Dht } from '../models/dht/dht.js'
import { Volume } from '../models/disk.js'
import { Relay } from '../models/relay.js'
import { Member, Remote } from './member.js'
import { ALONE, share, type Team } from '../kernel/team.js'
import { Joins } from './joins.js'
import { Traffic, type Usage } from '../metrics/traffic.js'
import { Network } from '../models/network/network.js'
import { Peer, type Entrance } from './peer.js'
import { RendezvousDriver } from './rendezvous-driver.js'
import { MAX_PEERS, MAX_RUN_SECONDS, withDefaults, type Conditions, type Settings } from '../kernel/settings.js'
import { Wheel } from '../kernel/wheel.js'

export type OverlayFactory = (options: OverlayOptions) => Overlay
export type WorldFactory = (options: SharedWorldOptions) => SharedWorld

interface Reentrance extends Entrance {
  position?: Readonly<Vector3>
  /** It starts with an empty disk. */
  wipe?: boolean
  /** It starts with this on its disk: a copy of an earlier `disk.stored`. */
  backup?: ReadonlyMap<string, Uint8Array>
}

const STILL: Readonly<Vector3> = [0, 0, 0]
/** As long as a real peer waits for others to take over its replicas. */
const RETIRE_MS = 1500

export const createSimulation = (...given: ConstructorParameters<typeof Simulation>): Simulation =>
  new Simulation(...given)

export class Simulation {
  readonly settings: Settings
  readonly wheel = new Wheel()
  readonly network: Network<Peer, Member>
  readonly peerRecords: PeerRecords
  readonly dht: Dht | undefined
  readonly relay: Relay | undefined
  readonly joins: Joins
  readonly traffic: Traffic
  readonly proofs: ProofCache | undefined
  /** Decides which writes survive a crash. */
  readonly diskRandom: Random
  /** These two hold only those on this thread. */
  readonly servers: Peer[] = []
  private readonly alive = new Set<Peer>()
  private readonly everyone = new Set<Member>()
  private readonly ids = new Set<string>()
  private readonly seeds: Random
  private readonly kinds: Random

  /** Each factory puts another protocol, or a wrapped one, in the place of the real one. */
  constructor(
    settings: Partial<Settings> = {},
    readonly createOverlay: OverlayFactory = createRealOverlay,
    readonly createWorld: WorldFactory = createSharedWorld,
    team: Team = ALONE
  ) {
    this.settings = withDefaults(settings)
    const { seed, dht } = this.settings
    this.seeds = streamFor(seed, 'peers')
    this.kinds = streamFor(seed, 'kinds')
    this.diskRandom = streamFor(seed, 'disks')
    this.network = new Network(this.settings, this.wheel, team)
    // A world and a rendezvous call the overlay at times of their own.
    this.network.isLazy = !this.settings.objects && !this.settings.rendezvous
    this.peerRecords = new PeerRecords(streamFor(seed, 'cards'))
    this.dht = dht ? new Dht(this.network) : undefined
    this.relay = this.settings.rendezvous ? new Relay(this.wheel) : undefined
    this.joins = new Joins(this.network)
    this.traffic = new Traffic(this.wheel, team, this.alive, this.servers)
    this.proofs = this.settings.objects && new ProofCache()
  }

  get now(): number {
    return this.wheel.now
  }

  /** Those alive, frozen ones included, oldest first. */
  get peers(): Peer[] {
    return [...this.alive]
  }

  /** The same, with those on other threads. */
  get members(): Member[] {
    return [...this.everyone]
  }

  /** Asks each on its own thread. The first `listeners` threads get the answers, and the rest none. */
  collect<T>(members: readonly Member[], ask: (peer: Peer) => T, listeners?: number): T[] {
    const { team } = this.network
    const own = members.filter(member => member instanceof Peer).map(ask)
    const parts = share(team, own, listeners).map(part => part.values())
    return parts.length === 0 ? [] : members.map(({ index }) => parts[index % team.size].next().value!)
  }

  runUntil(timeMs: number): void {
    if (!(timeMs <= 1000 * MAX_RUN_SECONDS)) throw new RangeError(`a run lasts at most ${MAX_RUN_SECONDS} s`)
    // A script may have called any overlay or world behind the driver's back.
    for (const peer of this.alive) peer.arm()
    this.wheel.runUntil(Math.round(timeMs))
    this.network.catchUpAll()
  }

  runFor(durationMs: number): void {
    this.runUntil(this.now + durationMs)
  }

  /** The id defaults to the number of peers added before. */
  add(
    position: Readonly<Vector3>,
    options: Entrance & { id?: string; isBrowser?: boolean; hasAvatar?: boolean } = {}
  ): Peer {
    const { index, id, isBrowser } = this.enrol(options)
    return this.start(index, id, this.firstRecord({ index, isBrowser }, options.hasAvatar), position, options)
  }

  /** Adds a peer on the thread whose turn it is. */
  enter(position: Readonly<Vector3>, name: string): Member {
    if (this.network.isHere(this.network.roster.length)) return this.add(position, { id: name })
    const { index, id, isBrowser } = this.enrol({ id: name })
    return this.startRemote(new Remote(this.firstRecord, this.wheel, index, id, isBrowser, position))
  }

  /** Like `restart`, for one that has gone, on whichever thread it runs. */
  reenter(former: Member, position: Readonly<Vector3>): Member {
    const { index, id, isBrowser } = former
    const random = streamFor(this.settings.seed, `return of ${index} at ${this.now}`)
    const issue = (): PeerRecord => this.peerRecords.restarted(this.firstRecord({ index, isBrowser }), random)
    if (former instanceof Peer) return this.start(index, id, issue(), position, former.storage, former.disk)
    return this.startRemote(new Remote(issue, this.wheel, index, id, isBrowser, position))
  }

  /** Before any peer. It never fails, and is in none of the peers' figures. */
  addServer(): void {
    const { network, wheel } = this
    const index = network.paths.servers++
    const name = `Server ${index}`
    const [random, luck] = [name, `luck of ${name}`].map(purpose => streamFor(this.settings.seed, purpose))
    const peerRecord = this.peerRecords.first(index, name)
    network.roster[index] = new Remote(() => peerRecord, wheel, index, name, false, STILL)
    if (!network.isHere(index)) return
    const server = new Peer(this, index, name, peerRecord, STILL, random, luck, {}, new Volume(false))
    network.attach(server)
    this.servers.push(server)
    server.whenAwake((overlay, now) => overlay.found(now))
  }

  /** The avatar glides on at the velocity. A frozen peer learns of it when it thaws. */
  move(peer: Member, motion: Motion, isStep = false): void {
    peer.setCourse(motion.position, motion.velocity ?? STILL)
    if (peer instanceof Peer && peer.isAlive && !peer.isFrozen) peer.move(motion, isStep)
  }

  teleport(peer: Peer, position: Readonly<Vector3>): void {
    peer.setCourse(position, STILL)
    if (!peer.isFrozen) peer.whenAwake((overlay, now) => overlay.teleport(now, position))
  }

  /** Gives the peer a peer record of the next revision. */
  rename(peer: Peer, name: string): void {
    const peerRecord = (peer.peerRecord = this.peerRecords.renamed(peer.peerRecord, name))
    peer.whenAwake((overlay, now) => overlay.setPeerRecord(now, peerRecord))
  }

  /** All that it was writing reaches its disk. */
  leave(peer: Member): void {
    if (peer instanceof Peer && peer.isAlive && !peer.isFrozen) {
      peer.catchUp()
      peer.objects?.leave()
      peer.overlay.leave(peer.now)
    }
    this.crash(peer)
  }

  /** It hands its replicas to others, and leaves when that is done or after 1.5 s: so time must run. */
  retire(peer: Peer): void {
    if (peer.objects === undefined || peer.isFrozen) return this.leave(peer)
    const leaveAfter = (delayMs: number): void => this.wheel.after(delayMs, () => this.leave(peer))
    leaveAfter(RETIRE_MS)
    peer.whenAwake((_, now) => peer.world.keeping.retire(now, () => leaveAfter(0)))
  }

  /** Nobody is told. */
  crash(peer: Member): void {
    if (!this.everyone.delete(peer)) return
    this.network.catchUp(peer.index)
    peer.stop()
    if (peer instanceof Peer && this.alive.delete(peer)) this.traffic.retire(peer)
    this.joins.gone(peer)
    this.dht?.gone(peer)
  }

  /** The same keys and disk under a new incarnation, as a new object. A peer that still runs is crashed first. */
  restart(peer: Peer, options: Reentrance = {}): Peer {
    const latest = this.network.directory[peer.index]
    this.crash(latest)
    const peerRecord = this.peerRecords.restarted(latest.peerRecord)
    const entrance = { ...latest.storage, ...options }
    const keepsDisk = latest.disk.isLasting && entrance.hasLastingDisk !== false && !options.wipe
    const disk =
      keepsDisk && !options.backup ? latest.disk : new Volume(!!options.backup || (entrance.hasLastingDisk ?? true))
    if (options.backup) disk.apply(options.backup)
    return this.start(peer.index, peer.id, peerRecord, options.position ?? latest.position, entrance, disk)
  }

  /** Without a duration, until `thaw`. */
  freeze(peer: Member, durationMs?: number): void {
    if (!peer.isAlive || peer.isFrozen) return
    this.network.catchUp(peer.index)
    const frozenAtMs = (peer.stoppedAtMs = this.now)
    peer.isFrozen = true
    if (durationMs === undefined) return
    this.wheel.after(durationMs, () => {
      if (peer.stoppedAtMs === frozenAtMs) this.thaw(peer)
    })
  }

  thaw(peer: Member): void {
    if (!peer.isFrozen) return
    peer.thaw()
    if (peer.movedAtMs < peer.stoppedAtMs) return
    this.move(peer, { position: peer.position, velocity: peer.velocity })
  }

  /** Cuts `inside`, or a random half, from the rest. One way: the inside still hears, but is not heard. */
  partition({ inside, oneWay = false }: { inside?: readonly Peer[]; oneWay?: boolean } = {}): void {
    this.heal()
    this.network.paths.split(oneWay, inside && new Set(inside.map(peer => peer.index)))
  }

  heal(): void {
    this.network.catchUpAll()
    this.network.paths.heal()
    for (const peer of [...this.alive, ...this.servers]) {
      for (const end of peer.sockets.values()) end.resumeAfterHealing()
      for (const end of peer.objects?.streams.ends ?? []) end.resumeAfterHealing()
    }
  }

  /** No dial between the two succeeds from now on. */
  block(a: Peer, b: Peer): void {
    this.network.paths.block(a.index, b.index)
  }

  canConnect(a: Peer, b: Peer): boolean {
    return this.network.paths.canConnect(a.index, b.index)
  }

  setConditions(conditions: Partial<Conditions>): void {
    Object.assign(this.settings, conditions)
  }

  /** The overlay's `look`, under the script's ids. */
  look(peer: Peer): Array<Pick<Sighting, 'peerRecord' | 'position' | 'linked'> & { id: string }> {
    return this.viewOf(peer).map(({ peer: { id }, peerRecord, position, linked }) => ({
      id,
      peerRecord,
      position,
      linked
    }))
  }

  viewOf(watcher: Peer): Array<Sighting & { peer: Member }> {
    watcher.catchUp()
    const sightings = watcher.overlay.look(watcher.now)
    watcher.arm()
    const { roster } = this.network
    return sightings.map(sighting => Object.assign(sighting, { peer: roster[indexOfKey(sighting.peerRecord.key)] }))
  }

  /** The latest start of the identity on a peer record. */
  ownerOf(peerRecord: PeerRecord): Peer {
    return this.network.directory[indexOfKey(peerRecord.key)]
  }

  /** Counts `usage` and `mostLinks` afresh from now. */
  startMeasuring(): void {
    this.network.catchUpAll()
    this.traffic.reset()
    this.dht?.resetCounts()
    this.relay?.resetCounts()
  }

  usage(): Usage {
    return {
      ...this.traffic.usage(this.joins.figures(), this.dht?.totals()),
      ...(this.relay && { relay: this.relay.usage() })
    }
  }

  private enrol(options: { id?: string; isBrowser?: boolean }): Pick<Member, 'index' | 'id' | 'isBrowser'> {
    const index = this.network.roster.length
    const id = options.id ?? String(index)
    if (index === MAX_PEERS) throw new RangeError(`a run has at most ${MAX_PEERS} peers`)
    if (this.ids.has(id)) throw new RangeError(`there already is a peer ${id}`)
    this.ids.add(id)
    const isBrowser = options.isBrowser ?? ((index > 0 || !!this.relay) && this.kinds() < this.settings.browsers)
    return { index, id, isBrowser }
  }

  /** From a stream of its own, so that any thread can make it when it first needs it. */
  private readonly firstRecord = (
    { index, isBrowser }: Pick<Member, 'index' | 'isBrowser'>,
    hasAvatar?: boolean
  ): PeerRecord => {
    const name = `Peer ${index}`
    return this.peerRecords.first(index, name, isBrowser, hasAvatar, streamFor(this.settings.seed, name))
  }

  private startRemote(remote: Remote): Remote {
    this.network.roster[remote.index] = remote
    this.seeds()
    this.everyone.add(remote)
    this.joins.begin(remote, undefined)
    return remote
  }

  private start(
    index: number,
    id: string,
    peerRecord: PeerRecord,
    position: Readonly<Vector3>,
    entrance: Entrance,
    disk = new Volume(entrance.hasLastingDisk ?? true)
  ): Peer {
    const seed = Math.floor(this.seeds() * 2 ** 32)
    const [random, luck] = [seededRandom(seed), seededRandom(seed + 2 ** 32)]
    const peer = new Peer(this, index, id, peerRecord, position, random, luck, entrance, disk)
    this.network.attach(peer)
    this.alive.add(peer)
    this.everyone.add(peer)
    const { network, relay, joins } = this
    joins.begin(peer, entrance.via)
    if (relay) new RendezvousDriver(network, relay, peer, random, entrance.via !== undefined, () => joins.found(peer))
    return peer
  }
}
