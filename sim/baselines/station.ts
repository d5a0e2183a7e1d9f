// Runs one peer or server of a protocol on the simulator's links, where Vorld's overlay would be.
import {
  LOOK_REACH,
  Reader,
  Writer,
  type Contact,
  type LinkId,
  type Motion,
  type OverlayOptions,
  type Sighting,
  type Vector3,
  type Overlay
} from '../../overlay/index.js'
import { indexOfKey } from '../models/peer-records.js'
import type { Network } from '../models/network/network.js'
import type { Peer } from '../engine/peer.js'
import { InputError } from '../kernel/errors.js'
import { MAX_RUN_SECONDS } from '../kernel/settings.js'
import { Channels, type Channel } from './channels.js'
import type { Encoding } from './encoding.js'
import type { Groups, Subscriber } from './groups.js'
import { FIRST_TYPE, FRAMING } from './kinds.js'
import { checkedCopy, misuse, shown } from './misuse.js'
import type { OwnMetrics } from './own-metrics.js'
import type { Address, Agent, Host, LinkLoss, Message, Parameters, Protocol, Server, State, World } from './protocol.js'
import { metresApart, xAt, zAt } from './reckoning.js'

const DEFAULT_TICK_MS = 100
const SWEEP_MS = 500
/** Messages that wait for one dial, or for one link to drain. The oldest go first. */
const MAX_WAITING = 256
const MAX_FRAME_BYTES = 2 ** 24
const NO_ANIMATION = { orientation: null, animation: 0, animationSeconds: 0, props: {} }

/** What the stations of one run share. */
export interface RunContext {
  readonly protocol: Protocol
  readonly parameters: Parameters
  readonly world: World
  readonly servers: readonly Address[]
  readonly network: Network<Peer>
  readonly encoding: Encoding
  readonly groups: Groups
  readonly metrics: OwnMetrics
  /** Adds to the upload of the peer at that address, for `receiver`. */
  readonly charge: (receiver: Peer, bill: [sender: Address, bytes: number]) => void
}

interface Outbox {
  messages: Array<Required<Message>>
  isReliable: boolean
}

const writer = new Writer(MAX_FRAME_BYTES)
const reader = new Reader()

export class Station implements Partial<Overlay>, Host, Subscriber {
  deadline = Infinity
  isPlaced = false
  readonly peer: Peer
  readonly random: () => number
  readonly world: World
  readonly parameters: Parameters
  readonly servers: readonly Address[]
  private readonly channels: Channels
  private readonly outboxes = new Map<Address, Outbox>()
  /** Those whose peer records it has. */
  private readonly known = new Set<Address>()
  private course: State
  private running: Server | undefined = undefined
  private sweepAt = 0

  constructor(
    private readonly context: RunContext,
    { host, position, random }: OverlayOptions
  ) {
    this.peer = host as Peer
    this.random = random
    this.world = context.world
    this.parameters = context.parameters
    this.servers = context.servers
    this.channels = new Channels(this.peer, context.network.roster, (to, cause) => this.lose(to, cause))
    this.course = { id: this.address, at: this.now, x: position[0], z: position[2], vx: 0, vz: 0 }
  }

  get address(): Address {
    return this.peer.index
  }

  get now(): number {
    return this.context.network.wheel.now
  }

  avatar(): State {
    const { course, now } = this
    const seconds = (now - course.at) / 1000
    return { ...course, at: now, x: course.x + course.vx * seconds, z: course.z + course.vz * seconds }
  }

  send(to: Address, message: Message, isReliable = true): void {
    if (to === this.address || !(this.known.has(to) || this.servers.includes(to)))
      throw misuse(`${this.address} writes to ${shown(to)}, which is itself or which it has not heard of`)
    const copy = checkedCopy(message, this.context.network.roster.length)
    const outbox = this.outboxes.get(to) ?? { messages: [], isReliable }
    this.outboxes.set(to, outbox)
    outbox.isReliable ||= isReliable
    if (outbox.messages.push(copy) > MAX_WAITING && !this.isWritable(to)) outbox.messages.shift()
    if (!this.channels.get(to)) this.channels.dial(to, this.now)
  }

  isWritable(to: Address): boolean {
    const channel = this.channels.get(to)
    return channel !== undefined && channel.isOpen && !channel.isBackedUp
  }

  hangUp(to: Address): void {
    const channel = this.channels.get(to)
    if (!channel) return
    this.flush(to)
    this.outboxes.delete(to)
    this.channels.close(channel)
  }

  subscribe(group: number): void {
    this.context.groups.add(group, this)
  }

  unsubscribe(group: number): void {
    this.context.groups.delete(group, this)
  }

  multicast(group: number, message: Message): void {
    const { groups, network } = this.context
    groups.cast(group, this.peer, this.frameOf([checkedCopy(message, network.roster.length)]).slice())
  }

  placed(hops: number): void {
    this.isPlaced = true
    this.peer.placed(hops)
  }

  after(delayMs: number, call: () => void): () => void {
    if (!(typeof delayMs === 'number' && delayMs >= 0 && typeof call === 'function'))
      throw misuse(`after takes milliseconds from 0 up and a function, not ${shown(delayMs)} and ${shown(call)}`)
    let isCancelled = false
    const ring = (): void => {
      if (!isCancelled) call()
      this.flushAll()
    }
    if (delayMs <= 1000 * MAX_RUN_SECONDS)
      this.context.network.wheel.after(Math.max(1, delayMs), () => this.peer.whenAwake(ring))
    return () => void (isCancelled = true)
  }

  record(metric: string, value = 1): void {
    this.context.metrics.record(this.address, metric, value)
  }

  found(): void {
    this.begin(undefined)
  }

  join(_: number, [contact]: readonly Contact[]): void {
    this.known.add(indexOfKey(contact.key))
    this.begin(indexOfKey(contact.key))
  }

  advance(): void {
    const { now, parameters } = this
    this.deadline = now + (parameters.tickMs ?? DEFAULT_TICK_MS)
    this.running!.tick?.()
    this.flushAll()
    if (now < this.sweepAt) return
    this.sweepAt = now + SWEEP_MS
    for (const channel of this.channels.sweep(now)) if (!channel.isBackedUp) this.write(channel, [], true)
    for (const to of this.outboxes.keys()) if (!this.channels.get(to)) this.outboxes.delete(to)
    this.flushAll()
  }

  leave(): void {
    this.agent?.leave?.()
    this.flushAll()
    for (const channel of this.channels.byId.values()) this.channels.close(channel)
  }

  move(_: number, { position: [x, , z], velocity: [vx, , vz] = [0, 0, 0] }: Motion): void {
    this.course = { id: this.address, at: this.now, x, z, vx, vz }
  }

  look(): Sighting[] {
    const { now, world, address } = this
    const { roster } = this.context.network
    const self = this.avatar()
    const sightings: Sighting[] = []
    for (const state of this.agent?.look() ?? []) {
      if (!(state?.id in roster)) throw new InputError(`look must give the states of peers, not ${shown(state)}`)
      if (state.id === address || metresApart(self, state, now) > LOOK_REACH * world.aoi) continue
      const position: Vector3 = [xAt(state, now), 0, zAt(state, now)]
      const { peerRecord } = roster[state.id]
      const motion = { position, velocity: [state.vx, 0, state.vz] as Vector3, ageMs: now - state.at }
      sightings.push({ peerRecord, linked: this.isWritable(state.id), ...motion, ...NO_ANIMATION })
    }
    return sightings
  }

  accept(_: number, key: Uint8Array): LinkId {
    return this.channels.accept(indexOfKey(key), this.now).id
  }

  opened(_: number, link: LinkId): void {
    const channel = this.channels.byId.get(link)
    if (channel) this.flush(this.channels.open(channel, this.now).address)
  }

  closed(_: number, link: LinkId): void {
    const channel = this.channels.byId.get(link)
    if (channel) this.channels.forget(channel, 'closed')
    this.flushAll()
  }

  drained(_: number, link: LinkId): void {
    const channel = this.channels.byId.get(link)
    if (channel) this.flush(Object.assign(channel, { isBackedUp: false }).address)
  }

  receive(_: number, link: LinkId, frame: Uint8Array): void {
    const channel = this.channels.byId.get(link)
    if (!channel) return
    channel.heardAt = this.now
    if (this.hearCast(channel.address, frame)) channel.usedAt = this.now
  }

  /** Says whether the frame held a message. */
  hearCast(from: Address, frame: Uint8Array): boolean {
    const { now } = this
    reader.reset(frame)
    const sentAt = now - ((now - reader.u16()) & 0xffff)
    const messages: Array<Required<Message>> = []
    while (!reader.isDone) messages.push(this.context.encoding.read(reader, sentAt))
    this.introduce(from, from)
    for (const message of messages) {
      for (const { id } of message.states) this.introduce(id, from)
      for (const id of message.peers) this.introduce(id, from)
      this.running?.receive(from, message)
    }
    this.flushAll()
    return messages.length > 0
  }

  private get agent(): Agent | undefined {
    return this.peer.isServer ? undefined : (this.running as Agent | undefined)
  }

  private begin(contact: Address | undefined): void {
    const { protocol } = this.context
    this.running ??= this.peer.isServer ? protocol.createServer!(this) : protocol.createPeer(this)
    this.deadline = Math.min(this.deadline, this.now + 1)
    this.agent?.join(contact)
    this.flushAll()
  }

  /** Whoever first names a peer sends its peer record along. That is charged, and takes no time. */
  private introduce(id: Address, from: Address): void {
    if (id === this.address || this.known.has(id)) return
    const bytes = this.context.network.roster[id].peerRecord.bytes.length
    this.known.add(id)
    this.peer.bytesIn += bytes
    this.context.charge(this.peer, [from, bytes])
  }

  private lose(to: Address, cause: LinkLoss): void {
    this.outboxes.delete(to)
    this.running?.linkLost?.(to, cause)
  }

  private flushAll(): void {
    for (const to of this.outboxes.keys()) this.flush(to)
  }

  private flush(to: Address): void {
    const outbox = this.outboxes.get(to)
    if (!outbox || !this.isWritable(to)) return
    const channel = this.channels.get(to)!
    this.outboxes.delete(to)
    channel.usedAt = this.now
    this.write(channel, outbox.messages, outbox.isReliable)
  }

  private write(channel: Channel, messages: ReadonlyArray<Required<Message>>, isReliable: boolean): void {
    channel.sentAt = this.now
    channel.isBackedUp = !this.peer.send(channel.id, this.frameOf(messages), isReliable)
  }

  private frameOf(messages: ReadonlyArray<Required<Message>>): Uint8Array {
    writer.length = 0
    writer.u16(this.now)
    const { bytesByKind } = this.peer
    if (bytesByKind) bytesByKind[FRAMING] += writer.length
    for (const message of messages) {
      const start = writer.length
      this.context.encoding.write(writer, this.now, message)
      if (bytesByKind) bytesByKind[FIRST_TYPE + message.type] += writer.length - start
    }
    if (writer.length > MAX_FRAME_BYTES)
      throw new InputError(
        `${this.address} sends a frame of ${writer.length} bytes, and the most is ${MAX_FRAME_BYTES}`
      )
    return writer.view()
  }
}
