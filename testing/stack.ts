// The real driver's network, on the simulator's models of links, gossipsub, streams and the DHT.
import type { LinkId, Overlay, PeerRecord } from '../overlay/index.js'
import { ignore } from '../src/async/signals.js'
import type { Welcome } from '../src/net/entry/welcome.js'
import type { NetworkStack, StackInputs } from '../src/peer/driver/stack.js'
import type { Dht, Found } from '../sim/models/dht/dht.js'
import { Router } from '../sim/models/gossip/router.js'
import type { Host } from '../sim/models/network/host.js'
import type { LinkEnd } from '../sim/models/network/link.js'
import { REDIAL_MS, type Network } from '../sim/models/network/network.js'
import { PeerStreams } from '../sim/models/network/streams.js'
import type { Random } from '../sim/kernel/random.js'
import type { ModelDoor } from './door.js'

/** Something that the founder revises. Real peers tell their latest on each new connection, and at each change. */
interface Revised {
  readonly current: { bytes: Uint8Array } | undefined
  take(bytes: Uint8Array): void
  onChange(listener: () => void): unknown
}

interface StackParts {
  network: Network<ModelStack, ModelStack>
  dht: Dht
  index: number
  /** Only its key and addresses count. */
  peerRecord: PeerRecord
  random: Random
  door: ModelDoor
  /** In the same order at every peer. */
  revised: readonly Revised[]
}

export class ModelStack implements NetworkStack, Host {
  isAlive = true
  readonly isFrozen = false
  readonly isBrowser = false
  readonly isServer = false
  readonly cpu = undefined
  readonly index: number
  readonly peerRecord: PeerRecord
  readonly ends = new Map<LinkId, LinkEnd>()
  readonly sockets = new Map<number, LinkEnd>()
  readonly luck: Random
  readonly streamTraffic = { sent: 0, received: 0, messages: 0, dials: 0 }
  readonly access = undefined
  uplinkFreeMs = 0
  headerBytes = 0
  gossipBytes = 0
  readonly gossip: Router
  readonly streams: PeerStreams
  readonly objects: Host['objects']
  readonly overlay: Host['overlay']
  readonly links: Omit<NetworkStack['links'], 'sender'> & { sender: Uint8Array | undefined }
  readonly tiles: NetworkStack['tiles']
  /** Set once it lets newcomers in. */
  offered: (() => Welcome) | undefined = undefined
  /** The overlay may write to an incoming link before `accept` has returned its id. */
  private admitting: LinkEnd | undefined = undefined
  private readonly counts = { received: 0, rejected: 0, lookUps: 0, answered: 0, registrations: 0 }

  constructor(
    readonly parts: StackParts,
    private readonly inputs: StackInputs
  ) {
    const { network, dht } = parts
    const { drive } = inputs
    const { counts, ends } = this
    this.index = parts.index
    this.luck = parts.random
    this.peerRecord = parts.peerRecord
    this.streams = new PeerStreams(network, this, inputs.received)
    this.gossip = new Router(this)
    this.objects = { gossip: this.gossip, streams: this.streams }
    const receive = (overlay: Overlay, now: number, link: LinkId, frame: Uint8Array): void => {
      this.links.sender = network.directory[ends.get(link)!.farIndex].peerRecord.key
      overlay.receive(now, link, frame)
      this.links.sender = undefined
    }
    this.overlay = {
      receive: (_, link, frame) => drive((overlay, now) => receive(overlay, now, link, frame)),
      closed: (_, link) => drive((overlay, now) => overlay.closed(now, link)),
      drained: (_, link) => drive((overlay, now) => overlay.drained(now, link))
    }
    this.links = {
      sender: undefined,
      dial: (link, { key }, via) => {
        if (this.isAlive) ends.set(link, network.dial(this, link, key, via))
      },
      send: (link, frame, reliable) => (ends.get(link) ?? this.admitting)?.send(frame, reliable) ?? true,
      close: link => (ends.get(link) ?? this.admitting)?.close()
    }
    this.tiles = {
      register: tile => {
        counts.registrations++
        dht.register(this, tile)
      },
      lookUp: async tile => {
        counts.lookUps++
        const found = await new Promise<Found>(resolve => dht.lookUp(this, tile, resolve))
        if (found.contacts.length > 0) counts.answered++
        return found
      }
    }
    for (const revised of parts.revised) revised.onChange(() => ends.forEach(end => this.tellRevisions(end)))
    parts.door.serve(this)
    network.attach(this)
  }

  // What the driver calls.

  readonly met = ignore

  async listen(): Promise<void> {}

  async welcome(current: () => Welcome): Promise<void> {
    this.offered = current
  }

  stats(): ReturnType<NetworkStack['stats']> {
    const { received, rejected, ...dht } = this.counts
    const simulated = [...this.ends.values()].filter(({ isOpen }) => isOpen).length
    const gossip = { ...this.gossip.stats, received, rejected }
    return { transports: { simulated }, unreliableFramesSent: 0, dht, gossip, lines: this.streams.ends.size }
  }

  /** What was sent still arrives. */
  halt(): void {
    for (const end of this.streams.ends) end.close()
    this.cut()
  }

  async stop(): Promise<void> {}

  /** Nobody is told. */
  cut(): void {
    if (this.isAlive) this.parts.dht.gone(this)
    this.isAlive = false
    this.streams.abandon()
    for (const end of this.sockets.values()) end.abandon()
  }

  /** For an exchange beside a link: its far peer after a round trip and any partition, or undefined once the link is gone. */
  reach(end: LinkEnd): Promise<ModelStack | undefined> {
    const { paths, wheel, directory } = this.parts.network
    return new Promise(resolve => {
      const arrive = (): void => {
        if (end.isClosed || !directory[end.farIndex].sockets.has(end.connection)) resolve(undefined)
        else if (paths.isCut(this.index, end.farIndex)) wheel.after(REDIAL_MS, arrive)
        else resolve(directory[end.farIndex])
      }
      wheel.after(paths.roundTripsMs(end, 1), arrive)
    })
  }

  hangUp(end: LinkEnd): void {
    end.close()
    this.overlay.closed(this.now, end.id)
  }

  // What the models call.

  readonly wrote = ignore
  readonly read = ignore
  /** Each input has been through `drive`, which sets the timer. */
  readonly arm = ignore

  get now(): number {
    return this.parts.network.wheel.now
  }

  timeAt(trueMs: number): number {
    return trueMs
  }

  whenAwake(call: () => void): void {
    if (this.isAlive) call()
  }

  at(dueMs: number, call: () => void): void {
    this.parts.network.wheel.after(dueMs - this.now, () => this.whenAwake(call))
  }

  validate(topic: string, data: Uint8Array): ReturnType<StackInputs['gossiped']> {
    const verdict = this.inputs.gossiped(topic, data)
    this.counts.received++
    if (verdict === 'reject') this.counts.rejected++
    return verdict
  }

  admit(end: LinkEnd, key: Uint8Array): boolean {
    this.parts.door.connectedTo(this.parts.network.directory[end.farIndex])
    return this.inputs.drive((overlay, now) => {
      this.admitting = end
      const link = overlay.accept(now, key)
      this.admitting = undefined
      if (link === undefined) return false
      end.id = link
      if (!end.isClosed) this.ends.set(link, end)
      this.linked(end)
      return true
    })
  }

  open(end: LinkEnd): void {
    this.inputs.drive((overlay, now) => {
      this.parts.dht.connect(this)
      overlay.opened(now, end.id)
      this.linked(end)
    })
  }

  forget(end: LinkEnd): void {
    this.ends.delete(end.id)
    if (end.isOpen) this.gossip.unlinked(end)
    end.isOpen = false
  }

  private linked(end: LinkEnd): void {
    if (end.isClosed) return
    end.isOpen = true
    this.parts.dht.connect(this)
    this.gossip.linked(end)
    this.tellRevisions(end)
    this.parts.door.meet(end)
  }

  private tellRevisions(end: LinkEnd): void {
    const latest = this.parts.revised.map(({ current }) => current?.bytes)
    if (!latest.some(Boolean)) return
    void this.reach(end).then(far => latest.forEach((bytes, kind) => bytes && far?.parts.revised[kind].take(bytes)))
  }
}
