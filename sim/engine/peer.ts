// The driver of one overlay, and of the shared world beside it, for one incarnation.
import type {
  PeerRecord,
  CloseReason,
  Contact,
  Delivery,
  LinkId,
  Motion,
  Offence,
  Overlay,
  OverlayHost,
  Vector3
} from '../../overlay/index.js'
import type { ObjectEvent, SharedWorld, Behaviours } from '../../src/world/index.js'
import type { Random } from '../kernel/random.js'
import { drawClock, type Clock } from '../models/clock.js'
import { Cpu } from '../models/cpu.js'
import { sign, verify } from '../models/digest.js'
import type { Volume } from '../models/disk.js'
import type { Found } from '../models/dht/dht.js'
import type { Simulation } from './simulation.js'
import { record } from './log.js'
import { Member } from './member.js'
import { indexOfKey } from '../models/peer-records.js'
import { AccessLink } from '../models/network/access.js'
import { acksFor, headersFor } from '../models/network/headers.js'
import type { Host } from '../models/network/host.js'
import type { LinkEnd } from '../models/network/link.js'
import { WorldDriver } from './world-driver.js'
import { MAX_RUN_SECONDS } from '../kernel/settings.js'
import type { Alarm } from '../kernel/wheel.js'

const NEVER = 1000 * MAX_RUN_SECONDS + 1
const SHORTCUTS = 64

interface BehaviourFailure {
  /** The object's. */
  id: string
  behaviour: string
  error: unknown
}

export interface Entrance {
  /** Join through this peer and no other, or found a world. By default the simulation finds contacts. */
  via?: Peer | 'found'
  /** In place of the simulation's setting. */
  uploadBudget?: number
  /** In place of `objects.behaviours`. */
  behaviours?: Behaviours
  /** False for a peer that stores nothing from one start to the next. A restart inherits this and the next two. */
  hasLastingDisk?: boolean
  keepsAll?: boolean
  quotaBytes?: number
}

export class Peer extends Member implements Host, OverlayHost, Alarm {
  /** The application messages that reached it: the last 10,000. */
  readonly deliveries: Delivery[] = []
  /** What its world has told it, the last 10,000 of each: events, objects taken from it, and behaviours that threw. */
  readonly events: ObjectEvent[] = []
  readonly lost: string[] = []
  readonly failures: BehaviourFailure[] = []
  /** Bytes since its start: the overlay's frames, and gossip. */
  readonly traffic = { sent: 0, received: 0 }
  /** The same for streams, which are in no other figure: bytes, messages sent, and dials begun. */
  readonly streamTraffic = { sent: 0, received: 0, messages: 0, dials: 0 }
  readonly cpu: Cpu | undefined
  readonly storage: Pick<Entrance, 'hasLastingDisk' | 'keepsAll' | 'quotaBytes'>
  /** Only in a simulation with objects, and until the peer has gone. */
  objects: WorldDriver | undefined = undefined
  readonly ends = new Map<LinkId, LinkEnd>()
  readonly sockets = new Map<number, LinkEnd>()
  linkCount = 0
  /** What its join took, as `joins.hops` counts; NaN until it is placed. */
  joinHops = NaN
  /** Whether newcomers may be given it as their contact. */
  isListed = false
  /** How many of its links were closed for garbage, by either end. */
  garbageCloses = 0
  /** Whom it has dropped, and for what: the last 10,000. */
  readonly offences: Array<{ offence: Offence; peerRecord: PeerRecord | undefined; key: Uint8Array }> = []
  readonly access: AccessLink | undefined
  uplinkFreeMs = 0

  // What it has used since `meteredSinceMs`.
  meteredSinceMs: number
  bytes = 0
  bytesIn = 0
  headerBytes = 0
  headerBytesIn = 0
  frames = 0
  dials = 0
  gossipBytes = 0
  mostLinks = 0
  /** Shared by the peers of a thread. */
  readonly bytesByKind: Float64Array | undefined

  private running: Overlay | undefined
  readonly clock: Clock
  /** A cache of `ends`, indexed by the low bits of the id. Most writes thus avoid a map look-up. */
  private readonly shortcuts = new Array<LinkEnd | undefined>(SHORTCUTS).fill(undefined)
  private wakeAtMs = NEVER
  /** The overlay may write to an incoming link before `accept` has returned its id. */
  private admitting: LinkEnd | undefined = undefined
  private postponed: Array<(overlay: Overlay, now: number) => void> = []

  constructor(
    private readonly simulation: Simulation,
    index: number,
    id: string,
    public peerRecord: PeerRecord,
    position: Readonly<Vector3>,
    random: Random,
    readonly luck: Random,
    entrance: Entrance,
    readonly disk: Volume
  ) {
    super(simulation.wheel, index, id, peerRecord.addresses.length === 0, position)
    const { aoi, maxSpeed, clockSkew, dht, fadeMs, knobs, objects } = simulation.settings
    const uploadBudget = entrance.uploadBudget ?? simulation.settings.uploadBudget
    this.meteredSinceMs = simulation.wheel.now
    this.bytesByKind = this.isServer ? undefined : simulation.traffic.bytesByKind
    const linkClass = simulation.network.paths.classOf(index)
    this.access = linkClass && new AccessLink(simulation.wheel, linkClass)
    this.clock = drawClock(clockSkew, random)
    this.cpu = objects?.cpu && new Cpu(objects.cpu, simulation.wheel)
    this.storage = { hasLastingDisk: disk.isLasting, keepsAll: entrance.keepsAll, quotaBytes: entrance.quotaBytes }
    const tuning = { rules: { aoi, maxSpeed }, dht, uploadBudget, fadeMs, knobs }
    this.running = simulation.createOverlay({ ...tuning, peerRecord, position, host: this, random })
    if (objects !== undefined) this.objects = new WorldDriver(simulation, this, entrance.behaviours, random)
  }

  get overlay(): Overlay {
    if (this.running === undefined) throw new Error(`peer ${this.id} has gone`)
    return this.running
  }

  get world(): SharedWorld {
    if (this.objects !== undefined) return this.objects.world
    throw new Error(this.isAlive ? 'this simulation has no `objects` setting' : `peer ${this.id} has gone`)
  }

  /** A baseline protocol's server. It has no avatar and no upload cap, and is never blocked. */
  get isServer(): boolean {
    return this.index < this.simulation.network.paths.servers
  }

  /** It is awake, and has its place. */
  get isReady(): boolean {
    return this.isAlive && !this.isFrozen && this.overlay.isPlaced
  }

  /** The peer's own clock, which is the time to give to its overlay and its world. */
  get now(): number {
    return this.clock.read(this.wheel.now)
  }

  timeAt(trueMs: number): number {
    return this.clock.read(trueMs)
  }

  /** The ids at the far ends of the links that it holds, by the network's count. */
  get linked(): string[] {
    const { roster } = this.simulation.network
    return [...this.ends.values()].filter(end => end.isOpen).map(end => roster[end.farIndex].id)
  }

  /** Call before anything that calls the overlay while time runs. */
  catchUp(): void {
    this.simulation.network.catchUp(this.index)
  }

  /** `isStep` runs the tick that follows a move at once, while the peer is still in the processor's cache. */
  move(motion: Motion, isStep: boolean): void {
    this.catchUp()
    if (this.objects === undefined) this.overlay.move(this.now, motion)
    else this.world.moveAvatar(this.now, motion)
    if (isStep) this.advance()
    else this.arm()
  }

  /** Call after anything that may have moved a deadline. One that moved later costs nothing. */
  arm(earliestMs = 0): void {
    const { wheel } = this
    const { deadline } = this.overlay
    this.cpu?.catchUp()
    const soonest = this.objects === undefined ? deadline : Math.min(deadline, this.objects.world.deadline)
    const dueMs = Math.max(this.clock.reaches(soonest), wheel.now, earliestMs)
    if (!(dueMs < this.wakeAtMs)) return
    this.wakeAtMs = dueMs | 0
    wheel.schedule(this.wakeAtMs, this, this.wakeAtMs)
  }

  fire(dueMs: number): void {
    if (dueMs !== this.wakeAtMs) return
    this.catchUp()
    this.wakeAtMs = NEVER
    if (this.isAlive && !this.isFrozen) this.advance()
  }

  private advance(): void {
    const { overlay, objects, now } = this
    if (overlay.deadline <= now) {
      overlay.advance(now)
      this.simulation.joins.review(this, overlay.isPlaced)
    }
    if (objects !== undefined && objects.world.deadline <= now) objects.world.advance(now)
    this.arm(this.wheel.now + 1)
  }

  /** Calls the overlay now, or when the peer thaws, or never if it has gone. */
  whenAwake(call: (overlay: Overlay, now: number) => void): void {
    if (!this.isAlive) return
    if (this.isFrozen) return void this.postponed.push(call)
    this.catchUp()
    call(this.overlay, this.now)
    this.arm()
  }

  /** Overdue timers run before the frames that waited, as in an event loop: the harder order for the protocol. */
  override thaw(): void {
    this.catchUp()
    super.thaw()
    this.whenAwake(() => this.advance())
    for (const call of this.postponed.splice(0)) this.whenAwake(call)
    for (const end of this.sockets.values()) end.resume()
    for (const end of this.objects?.streams.ends ?? []) end.resume()
  }

  /** Lets go of the overlay, so that a run with much churn does not keep them all. */
  override stop(): void {
    super.stop()
    this.objects?.stop()
    this.objects = undefined
    for (const end of this.sockets.values()) end.abandon()
    this.running = undefined
    this.postponed = []
  }

  admit(end: LinkEnd, key: Uint8Array): boolean {
    this.admitting = end
    const link = this.overlay.accept(this.now, key)
    this.admitting = undefined
    if (link === undefined) return false
    end.id = link
    if (!end.isClosed) this.ends.set(link, end)
    this.count(end)
    return true
  }

  open(end: LinkEnd): void {
    this.simulation.dht?.connect(this)
    this.overlay.opened(this.now, end.id)
    this.count(end)
  }

  forget(end: LinkEnd): void {
    this.ends.delete(end.id)
    this.shortcuts[end.id & (SHORTCUTS - 1)] = undefined
    if (!end.isOpen) return
    end.isOpen = false
    this.objects?.gossip.unlinked(end)
    this.linkCount--
    if (!this.isServer) this.simulation.traffic.linksChanged(-1)
  }

  /** Call only after the overlay has handled the link, since it may drop one link to make room for another. */
  private count(end: LinkEnd): void {
    if (end.isClosed) return
    end.isOpen = true
    this.mostLinks = Math.max(this.mostLinks, ++this.linkCount)
    if (!this.isServer) this.simulation.traffic.linksChanged(1)
    this.simulation.dht?.connect(this)
    this.objects?.gossip.linked(end)
  }

  wrote(bytes: number, isMulticast = false): void {
    this.bytes += bytes
    this.headerBytes += headersFor(bytes, isMulticast)
    this.headerBytesIn += acksFor(bytes, isMulticast)
    this.traffic.sent += bytes
    this.frames++
  }

  read(bytes: number, isMulticast = false): void {
    this.bytesIn += bytes
    this.headerBytesIn += headersFor(bytes, isMulticast)
    this.headerBytes += acksFor(bytes, isMulticast)
    this.traffic.received += bytes
  }

  dial(link: LinkId, target: Contact, via: readonly LinkId[]): void {
    this.dials++
    this.ends.set(link, this.simulation.network.dial(this, link, target.key, via))
  }

  send(link: LinkId, frame: Uint8Array, reliable: boolean, isUrgent = reliable): boolean {
    this.wrote(frame.length)
    let end = this.shortcuts[link & (SHORTCUTS - 1)]
    if (end?.id !== link) end = this.shortcuts[link & (SHORTCUTS - 1)] = this.ends.get(link)
    return (end ?? this.admitting)?.send(frame, reliable, isUrgent) ?? true
  }

  close(link: LinkId, reason: CloseReason): void {
    if (reason === 'garbage') this.garbageCloses++
    ;(this.ends.get(link) ?? this.admitting)?.close()
  }

  offended(offence: Offence, peerRecord: PeerRecord | undefined, key: Uint8Array): void {
    record(this.offences, { offence, peerRecord, key })
  }

  readPeerRecord(bytes: Uint8Array): PeerRecord | undefined {
    return this.simulation.peerRecords.read(bytes)
  }

  revisePeerRecord(): PeerRecord {
    return (this.peerRecord = this.simulation.peerRecords.renamed(this.peerRecord, this.peerRecord.name))
  }

  signProps(body: Uint8Array): Uint8Array {
    this.cpu?.spend('signMs')
    return sign(this.peerRecord.person, body)
  }

  verifyProps(person: Uint8Array, body: Uint8Array, signature: Uint8Array): boolean {
    return verify(person, body, signature)
  }

  register(tile: string): void {
    this.simulation.dht?.register(this, tile)
  }

  lookUp(tile: string): void {
    const answer = ({ contacts, servers, rounds }: Found): void =>
      this.whenAwake((overlay, now) => {
        this.simulation.joins.lookedUp(this, rounds)
        overlay.lookedUp(now, tile, contacts, servers)
      })
    if (this.simulation.dht === undefined)
      this.simulation.wheel.after(1, () => answer({ contacts: [], servers: [], rounds: 0, requests: 0 }))
    else this.simulation.dht.lookUp(this, tile, answer)
  }

  placed(hops: number): void {
    this.simulation.joins.placed(this, hops)
  }

  joinRouted(joiner: PeerRecord, hops: number): void {
    this.simulation.joins.joinRouted(this, indexOfKey(joiner.key), hops)
  }

  deliver(message: Delivery): void {
    if (this.objects?.world.deliver(message)) return
    record(this.deliveries, { ...message, origin: [...message.origin], payload: message.payload.slice() })
  }
}
