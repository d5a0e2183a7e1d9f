// One end of an open line. It is the alarm for the messages that it has sent.
import type { Peer } from '../../engine/peer.js'
import type { Alarm } from '../../kernel/wheel.js'
import type { PeerLines } from './streams.js'
import { retransmitMs } from './paths.js'

/** A line that has got nothing through for this long is given up, with all that waits in it. */
const GIVE_UP_MS = 12_000
const CLOSED = null

export class LineEnd implements Alarm {
  /** Until that end closes. */
  far: LineEnd | undefined = undefined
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
    private readonly lines: PeerLines,
    private readonly farPeer: Peer,
    private readonly latencyMs: number,
    readonly isDialled: boolean
  ) {
    this.farIndex = farPeer.index
    this.usedAtMs = lines.network.wheel.now
  }

  send(message: Uint8Array): void {
    const { peer, network } = this.lines
    peer.cpu?.spend('messageMs')
    peer.lineTraffic.sent += message.length
    peer.lineTraffic.messages++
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
    this.lines.forget(this)
  }

  /** Takes what waited for this end. */
  resume(): void {
    this.far?.flush()
  }

  /** After a partition, what waited comes with the sender's next try, and tries have been backing off. */
  resumeAfterHealing(): void {
    const { wheel } = this.lines.network
    let tryMs = this.far?.stalledSinceMs
    if (tryMs === undefined) return
    for (let tries = 0; tryMs < wheel.now; tries++) tryMs += retransmitMs(this.latencyMs, tries)
    wheel.after(tryMs - wheel.now, () => this.resume())
  }

  fire(): void {
    this.due++
    // A peer that has restarted answers with a reset, whenever a message reaches it.
    if (this.stalledSinceMs === undefined || !this.farPeer.isAlive) this.flush()
  }

  private post(message: Uint8Array | typeof CLOSED): void {
    const { peer, network } = this.lines
    const departureMs = network.departureMs(peer, message?.length ?? 0)
    const transitMs = network.paths.reliableTransitMs(this.latencyMs)
    if (transitMs > GIVE_UP_MS) network.wheel.after(departureMs - network.wheel.now + GIVE_UP_MS, () => this.giveUp())
    this.lastArrivalMs = Math.max(this.lastArrivalMs, departureMs + transitMs)
    this.outgoing.push(message)
    network.wheel.schedule(this.lastArrivalMs, this, 0)
  }

  private flush(): void {
    const { peer, network } = this.lines
    const host = network.directory[this.farIndex]
    if (this.due === 0) return
    if (!host.isAlive || host.isFrozen || network.paths.isCut(peer.index, host.index)) return this.stall()
    this.stalledSinceMs = undefined
    const arrivals = this.outgoing.splice(0, this.due)
    this.due = 0
    for (const message of arrivals) {
      if (this.far?.isClosed === false) this.far.take(message)
      else if (!this.isClosed && !network.paths.isCut(host.index, peer.index))
        network.wheel.after(this.latencyMs, () => this.abandon())
    }
  }

  private stall(): void {
    const { wheel } = this.lines.network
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
    const { peer, network, receive } = this.lines
    if (message === CLOSED) return this.abandon()
    peer.cpu?.spend('messageMs')
    peer.lineTraffic.received += message.length
    this.usedAtMs = network.wheel.now
    receive(this.farPeer.peerRecord.key, message)
  }
}
