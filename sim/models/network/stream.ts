// One end of an open stream. It is the alarm for the messages that it has sent.
import type { Host } from './host.js'
import type { Alarm } from '../../kernel/wheel.js'
import type { PeerStreams } from './streams.js'
import { nextRetryMs, type Path } from './paths.js'

/** A stream that has got nothing through for this long is given up, with all that waits in it. */
const GIVE_UP_MS = 12_000
const CLOSED = null
/** In place of a message's size: it is through the far peer's downlink. */
const LANDED = -1

export class StreamEnd implements Alarm {
  /** Until that end closes. */
  far: StreamEnd | undefined = undefined
  readonly farIndex: number
  isClosed = false
  usedAtMs: number
  /** What this end has sent and the other has not yet taken, oldest first. */
  private readonly outgoing: Array<Uint8Array | typeof CLOSED> = []
  /** How many of those are due, and wait behind a partition or for a frozen or crashed peer. */
  private due = 0
  private stalledSinceMs: number | undefined = undefined
  private lastArrivalMs = 0

  constructor(
    private readonly streams: PeerStreams,
    private readonly farPeer: Host,
    private readonly path: Path,
    readonly isDialled: boolean
  ) {
    this.farIndex = farPeer.index
    this.usedAtMs = streams.network.wheel.now
  }

  send(message: Uint8Array): void {
    const { peer, network } = this.streams
    peer.cpu?.spend('messageMs')
    peer.streamTraffic.sent += message.length
    peer.streamTraffic.messages++
    this.usedAtMs = network.wheel.now
    this.post(message)
  }

  /** The far end hears of it after the last message. What is on its way here is lost. */
  close(): void {
    if (this.isClosed) return
    this.post(CLOSED)
    this.abandon()
  }

  abandon(): void {
    this.isClosed = true
    this.streams.forget(this)
  }

  /** Takes what waited for this end. */
  resume(): void {
    this.far?.flush()
  }

  /** After a partition, stalled data arrives with the sender's next retransmission. */
  resumeAfterHealing(): void {
    const { wheel } = this.streams.network
    const sinceMs = this.far?.stalledSinceMs
    if (sinceMs === undefined) return
    wheel.after(nextRetryMs(this.path.latencyMs, sinceMs, wheel.now) - wheel.now, () => this.resume())
  }

  fire(bytes: number): void {
    const { network } = this.streams
    const { now } = network.wheel
    const landingMs = bytes === LANDED ? now : network.landingMs(this.farPeer, now, bytes)
    if (landingMs > now) return network.wheel.schedule(landingMs, this, LANDED)
    this.due++
    // A peer that has restarted answers with a reset, whenever a message reaches it.
    if (this.stalledSinceMs === undefined || !this.farPeer.isAlive) this.flush()
  }

  private post(message: Uint8Array | typeof CLOSED): void {
    const { peer, network } = this.streams
    const bytes = message?.length ?? 0
    const departureMs = network.departureMs(peer, bytes)
    const transitMs = network.paths.reliableTransitMs(this.path, undefined, network.retransmit(peer, this.path, bytes))
    if (transitMs > GIVE_UP_MS) network.wheel.after(departureMs - network.wheel.now + GIVE_UP_MS, () => this.giveUp())
    this.lastArrivalMs = Math.max(this.lastArrivalMs, departureMs + transitMs)
    this.outgoing.push(message)
    network.wheel.schedule(this.lastArrivalMs, this, bytes)
  }

  private flush(): void {
    const { peer, network } = this.streams
    const host = network.directory[this.farIndex]
    if (this.due === 0) return
    if (!host.isAlive || host.isFrozen || network.paths.isCut(peer.index, host.index)) return this.stall()
    this.stalledSinceMs = undefined
    const arrivals = this.outgoing.splice(0, this.due)
    this.due = 0
    for (const message of arrivals) {
      if (this.far?.isClosed === false) this.far.take(message)
      else if (!this.isClosed && !network.paths.isCut(host.index, peer.index))
        network.wheel.after(this.path.latencyMs, () => this.abandon())
    }
  }

  private stall(): void {
    const { wheel } = this.streams.network
    if (this.stalledSinceMs !== undefined) return
    const sinceMs = (this.stalledSinceMs = wheel.now)
    wheel.after(GIVE_UP_MS, () => {
      if (this.stalledSinceMs === sinceMs) this.giveUp()
    })
  }

  private giveUp(): void {
    this.far = undefined
    this.abandon()
  }

  take(message: Uint8Array | typeof CLOSED): void {
    const { peer, network, receive } = this.streams
    if (message === CLOSED) return this.abandon()
    peer.cpu?.spend('messageMs')
    peer.streamTraffic.received += message.length
    this.usedAtMs = network.wheel.now
    receive(this.farPeer.peerRecord.key, message)
  }
}
