// One end of a link, from its dial to its close. It is the alarm for everything that arrives at it.
import type { LinkId } from '../../../overlay/index.js'
import type { Neighbour } from '../gossip/router.js'
import { bytesOf, type Rpc } from '../gossip/rpc.js'
import type { Host } from './host.js'
import type { Alarm } from '../../kernel/wheel.js'
import type { Network } from './network.js'
import { nextRetryMs, retransmitMs } from './paths.js'

// An alarm's argument is one of these, or a frame's handle, plus 1 if the frame is unreliable.
const CLOSED = -1
const DRAINED = -2
const RESUME = -3
/** Or this minus the size of the gossip RPC that is next in `rpcs`. */
const RPC = -4

/** An uplink with more than this queued pushes back, until it is down to the second figure. */
const HIGH_BACKLOG_MS = 200
const LOW_BACKLOG_MS = 50
/** A stalled link pushes back once this much waits in it, as a full send buffer does. */
const STALL_BUFFER_BYTES = 65_536
/** Unreliable frames are duplicated this often for each one that is lost, and reordered as often. */
const MISHAPS_PER_LOSS = 0.25

/** Reliable frames that wait, in order, behind a partition or for a frozen peer. */
interface Stall {
  sinceMs: number
  arrivals: number[]
  bytes: number
}

export class LinkEnd implements Alarm, Neighbour {
  /** Set only while both ends are there. */
  far: LinkEnd | undefined = undefined
  isOpen = false
  isClosed = false
  private lastArrivalMs = 0
  private awaitsUplink = false
  /** The far end's stall has outgrown the send buffer. */
  private isBackedUp = false
  private stall: Stall | undefined = undefined
  /** Gossip on its way to this end, oldest first. */
  private rpcs: Rpc[] | undefined = undefined

  constructor(
    private readonly network: Network,
    readonly peer: Host,
    public id: LinkId,
    readonly farIndex: number,
    readonly latencyMs: number,
    readonly isOutbound: boolean
  ) {}

  /** False when the link is backed up. */
  send(frame: Uint8Array, reliable: boolean): boolean {
    const { settings, wheel, frames, paths } = this.network
    const { far } = this
    const departureMs = this.network.departureMs(this.peer, frame.length)
    if (far !== undefined) {
      if (!reliable && settings.transport === 'webrtc') this.sendUnreliably(far, frame, departureMs)
      else this.sendInOrder(far, frames.store(frame), departureMs + paths.reliableTransitMs(this.latencyMs))
    }
    if (this.isBackedUp) return false
    if (departureMs - wheel.now <= HIGH_BACKLOG_MS) return true
    if (!this.awaitsUplink) wheel.schedule(departureMs - LOW_BACKLOG_MS, this, DRAINED)
    this.awaitsUplink = true
    return false
  }

  /** Gossip shares the uplink and the order of reliable frames, but nothing pushes back on it. */
  sendRpc(rpc: Rpc): void {
    const { far } = this
    const bytes = bytesOf(rpc)
    const departureMs = this.network.departureMs(this.peer, bytes)
    this.peer.wrote(bytes)
    this.peer.gossipBytes += bytes
    if (far === undefined) return
    ;(far.rpcs ??= []).push(rpc)
    this.sendInOrder(far, RPC - bytes, departureMs + this.network.paths.reliableTransitMs(this.latencyMs))
  }

  /** The far end hears of it after the last frame. */
  close(): void {
    const { far, network } = this
    this.abandon()
    if (far === undefined) return
    this.sendInOrder(far, CLOSED, network.wheel.now + network.paths.reliableTransitMs(this.latencyMs))
  }

  /** Closes without telling the far end. */
  abandon(): void {
    this.isClosed = true
    if (this.far !== undefined) this.far.far = undefined
    this.far = undefined
    this.peer.forget(this)
    if (this.stall !== undefined) this.flush()
  }

  /** The far end took the connection and dropped it. */
  turnAway(): void {
    this.network.wheel.schedule(this.network.wheel.now + this.latencyMs, this, CLOSED)
  }

  /** After a partition, stalled data arrives with the sender's next retransmission. */
  resumeAfterHealing(): void {
    const { wheel } = this.network
    if (this.stall) wheel.schedule(nextRetryMs(this.latencyMs, this.stall.sinceMs, wheel.now), this, RESUME)
  }

  resume(): void {
    if (this.stall !== undefined && !this.isObstructed()) this.flush()
  }

  fire(argument: number): void {
    if (argument === DRAINED) this.drained()
    else if (argument === RESUME) this.resume()
    else if (argument >= 0 && (argument & 1) === 1) {
      if (this.isObstructed()) this.network.frames.release(argument - 1)
      else this.take(argument - 1)
    } else if (this.stall !== undefined || (!this.isClosed && this.isObstructed())) this.hold(argument)
    else this.take(argument)
  }

  private sendInOrder(far: LinkEnd, arrival: number, earliestMs: number): void {
    this.lastArrivalMs = Math.max(this.lastArrivalMs, earliestMs)
    this.network.wheel.schedule(this.lastArrivalMs, far, arrival)
  }

  private sendUnreliably(far: LinkEnd, frame: Uint8Array, departureMs: number): void {
    const { settings, wheel, frames, paths } = this.network
    if (paths.isLost()) return
    const mishap = settings.loss * MISHAPS_PER_LOSS
    for (let copies = mishap > 0 && paths.random() < mishap ? 2 : 1; copies > 0; copies--) {
      const isLate = copies === 2 || (mishap > 0 && paths.random() < mishap)
      const detourMs = isLate ? Math.ceil(paths.random() * retransmitMs(this.latencyMs, 0)) : 0
      wheel.schedule(departureMs + paths.transitMs(this.latencyMs) + detourMs, far, frames.store(frame) + 1)
    }
  }

  private isObstructed(): boolean {
    return this.peer.isFrozen || this.network.paths.isCut(this.farIndex, this.peer.index)
  }

  private take(arrival: number): void {
    const { peer } = this
    const { frames } = this.network
    if (!this.isClosed) {
      if (arrival !== CLOSED) peer.read(this.sizeOf(arrival))
      if (arrival === CLOSED) {
        this.abandon()
        peer.overlay.closed(peer.now, this.id)
      } else if (arrival <= RPC) peer.objects?.gossip.receive(this, this.rpcs!.shift()!)
      else peer.overlay.receive(peer.now, this.id, frames.view(arrival))
      peer.arm()
    }
    if (arrival >= 0) frames.release(arrival)
  }

  private sizeOf(arrival: number): number {
    if (arrival >= 0) return this.network.frames.lengthOf(arrival)
    return arrival === CLOSED ? 0 : RPC - arrival
  }

  private hold(arrival: number): void {
    this.stall ??= { sinceMs: this.network.wheel.now, arrivals: [], bytes: 0 }
    this.stall.arrivals.push(arrival)
    this.stall.bytes += this.sizeOf(arrival)
    if (this.stall.bytes > STALL_BUFFER_BYTES && this.far !== undefined) this.far.isBackedUp = true
  }

  private flush(): void {
    const { arrivals } = this.stall!
    const { wheel } = this.network
    this.stall = undefined
    if (this.far?.isBackedUp) {
      this.far.isBackedUp = false
      wheel.schedule(wheel.now + this.latencyMs, this.far, DRAINED)
    }
    for (const arrival of arrivals) this.take(arrival)
  }

  private drained(): void {
    this.awaitsUplink = false
    this.peer.whenAwake(() => {
      if (!this.isClosed) this.peer.overlay.drained(this.peer.now, this.id)
    })
  }
}
