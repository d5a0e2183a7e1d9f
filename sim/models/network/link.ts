// One end of a link, from its dial to its close. It knows of the other end only by letters.
import type { LinkId } from '../../../overlay/index.js'
import type { Neighbour } from '../gossip/router.js'
import { bytesOf, type Rpc } from '../gossip/rpc.js'
import type { Host } from './host.js'
import type { Network } from './network.js'
import { nextRetryMs, retransmitMs, type Path } from './paths.js'
import { LAZY } from './post.js'
import * as subjects from './subjects.js'

/** An uplink or a downlink with more than this queued pushes back, until it is down to the second figure. */
const HIGH_BACKLOG_MS = 200
const LOW_BACKLOG_MS = 50
/** A stalled link pushes back once this much waits in it, as a full send buffer does. */
const STALL_BUFFER_BYTES = 65_536
/** Unreliable frames are duplicated this often for each one that is lost, and reordered as often. */
const MISHAPS_PER_LOSS = 0.25

/** Letters that wait, in order, behind a partition or for a frozen peer. */
interface Stall {
  sinceMs: number
  letters: number[]
  bytes: number
}

export class LinkEnd implements Neighbour, Path {
  readonly latencyMs: number
  readonly loss: number
  /** There is another end, or will be by the time that a letter gets there. */
  isConnected: boolean
  isOpen = false
  isClosed = false
  private lastArrivalMs = 0
  private awaitsUplink = false
  private awaitsDownlink = false
  /** The far end's stall has outgrown the send buffer, or its downlink is behind. */
  private isBackedUp = false
  private stall: Stall | undefined = undefined
  /** Of a dial to a browser: the common links that are yet to be asked. */
  signallers: LinkId[] | undefined = undefined

  /** Both ends have the same `connection`. */
  constructor(
    private readonly network: Network,
    readonly peer: Host,
    public id: LinkId,
    readonly connection: number,
    readonly farIndex: number,
    path: Path,
    readonly isOutbound: boolean
  ) {
    this.latencyMs = path.latencyMs
    this.loss = path.loss
    this.isConnected = !isOutbound
    peer.sockets.set(connection, this)
  }

  /** False when the link is backed up. An urgent frame is one that its receiver may act on before its next tick. */
  send(frame: Uint8Array, reliable: boolean, isUrgent = reliable): boolean {
    const { settings, wheel, isLazy } = this.network
    const departureMs = this.network.departureMs(this.peer, frame.length)
    if (this.isConnected) {
      const haste = isLazy && !isUrgent ? LAZY : 0
      if (!reliable && settings.transport === 'webrtc')
        this.sendUnreliably(subjects.DATAGRAM | haste, departureMs, frame)
      else this.sendInOrder(subjects.FRAME | haste, departureMs, frame.length, frame)
    }
    if (this.isBackedUp) return false
    if (departureMs - wheel.now <= HIGH_BACKLOG_MS) return true
    if (!this.awaitsUplink) this.awaitUplink(departureMs - LOW_BACKLOG_MS)
    return false
  }

  /** Gossip shares the uplink and the order of reliable frames, but nothing pushes back on it. */
  sendRpc(rpc: Rpc): void {
    const bytes = bytesOf(rpc)
    const departureMs = this.network.departureMs(this.peer, bytes)
    this.peer.wrote(bytes)
    this.peer.gossipBytes += bytes
    if (!this.isConnected) return
    this.network.rpcs.set(this.sendInOrder(subjects.withNumber(subjects.RPC, bytes), departureMs, bytes), rpc)
  }

  /** The last leg of the handshake sets out. This end opens at `openMs`. */
  connect(openMs: number): void {
    const { index } = this.peer
    this.isConnected = true
    this.tell(subjects.ACCEPT)
    this.network.post.send(index, index, this.connection, subjects.OPENED, openMs)
  }

  /** The far end hears of it after the last frame. */
  close(): void {
    if (this.isConnected) this.sendInOrder(subjects.CLOSED, this.network.wheel.now, 0)
    this.abandon()
  }

  /** Closes without telling the far end. */
  abandon(): void {
    this.isClosed = true
    this.isConnected = false
    this.peer.sockets.delete(this.connection)
    this.peer.forget(this)
    if (this.stall !== undefined) this.flush()
  }

  /** After a partition, stalled data arrives with the sender's next retransmission. */
  resumeAfterHealing(): void {
    const { network, stall } = this
    if (stall === undefined) return
    const { now } = network.wheel
    network.wheel.after(nextRetryMs(this.latencyMs, stall.sinceMs, now) - now, () => {
      network.catchUp(this.peer.index)
      this.resume()
    })
  }

  resume(): void {
    if (this.stall === undefined || this.isObstructed()) return
    this.flush()
    if (this.peer.isAlive) this.peer.arm()
  }

  /** What has just come is through the downlink at `landingMs`. If that is long, the sender is held back, as by TCP. */
  heedDownlink(landingMs: number): void {
    const { wheel } = this.network
    if (this.awaitsDownlink || !this.isConnected || landingMs - wheel.now <= HIGH_BACKLOG_MS) return
    this.awaitsDownlink = true
    this.tell(subjects.BACKED_UP)
    wheel.after(landingMs - LOW_BACKLOG_MS - wheel.now, () => {
      this.awaitsDownlink = false
      if (this.isConnected && (this.stall?.bytes ?? 0) <= STALL_BUFFER_BYTES) this.tell(subjects.DRAINED)
    })
  }

  /** The caller arms the peer. */
  receive(letter: number, kind: number): void {
    const { network } = this
    if (kind <= subjects.CLOSED) {
      if (this.stall !== undefined || this.isObstructed()) this.hold(letter)
      else this.take(letter, network.post.timeOf(letter))
    } else if (kind === subjects.DATAGRAM && !this.isObstructed()) this.take(letter, network.post.timeOf(letter))
    else {
      network.discard(letter)
      if (kind !== subjects.DATAGRAM) this.isBackedUp = kind === subjects.BACKED_UP
      if (kind === subjects.DRAINED) this.drained()
    }
  }

  private post(subject: number, timeMs: number, frame?: Uint8Array): number {
    return this.network.post.send(this.peer.index, this.farIndex, this.connection, subject, timeMs, frame)
  }

  /** For the transport's own business, which neither queues nor is lost. */
  private tell(subject: number): void {
    this.post(subject, this.network.wheel.now + this.latencyMs)
  }

  private sendInOrder(subject: number, departureMs: number, bytes: number, frame?: Uint8Array): number {
    const { network, peer } = this
    const retransmits = network.retransmit(peer, this, bytes, peer.luck)
    const arrivalMs = departureMs + network.paths.reliableTransitMs(this, peer.luck, retransmits)
    this.lastArrivalMs = Math.max(this.lastArrivalMs, arrivalMs)
    return this.post(subject, this.lastArrivalMs, frame)
  }

  private sendUnreliably(subject: number, departureMs: number, frame: Uint8Array): void {
    const { paths } = this.network
    const { luck } = this.peer
    if (paths.isLost(this, luck)) return
    const mishap = paths.lossOn(this) * MISHAPS_PER_LOSS
    for (let copies = mishap > 0 && luck() < mishap ? 2 : 1; copies > 0; copies--) {
      const isLate = copies === 2 || (mishap > 0 && luck() < mishap)
      const detourMs = isLate ? Math.ceil(luck() * retransmitMs(this.latencyMs, 0)) : 0
      this.post(subject, departureMs + paths.transitMs(this, luck) + detourMs, frame)
    }
  }

  private isObstructed(): boolean {
    return this.peer.isFrozen || this.network.paths.isCut(this.farIndex, this.peer.index)
  }

  private take(letter: number, atMs: number): void {
    const { peer, network } = this
    const { post } = network
    const kind = subjects.kindOf(post.subjectOf(letter))
    if (this.isClosed) return network.discard(letter)
    if (kind === subjects.FRAME || kind === subjects.DATAGRAM) {
      peer.read(post.frames.lengthOf(letter))
      peer.overlay.receive(peer.timeAt(atMs), this.id, post.frames.view(letter))
    } else if (kind === subjects.RPC) {
      peer.read(network.sizeOf(letter))
      peer.objects?.gossip.receive(this, network.rpcs.get(letter)!)
    } else if (kind === subjects.OPENED) peer.open(this)
    else if (kind === subjects.CLOSED) {
      this.abandon()
      peer.overlay.closed(peer.now, this.id)
    } else if (!peer.admit(this, network.roster[this.farIndex].peerRecord.key)) this.close()
    network.discard(letter)
  }

  private hold(letter: number): void {
    const stall = (this.stall ??= { sinceMs: this.network.post.timeOf(letter), letters: [], bytes: 0 })
    const hadRoom = stall.bytes <= STALL_BUFFER_BYTES
    stall.letters.push(letter)
    stall.bytes += this.network.sizeOf(letter)
    if (hadRoom && stall.bytes > STALL_BUFFER_BYTES) this.tell(subjects.BACKED_UP)
  }

  private flush(): void {
    const { letters, bytes } = this.stall!
    this.stall = undefined
    if (bytes > STALL_BUFFER_BYTES && this.isConnected) this.tell(subjects.DRAINED)
    for (const letter of letters) this.take(letter, this.network.wheel.now)
  }

  private awaitUplink(untilMs: number): void {
    const { wheel } = this.network
    this.awaitsUplink = true
    wheel.after(untilMs - wheel.now, () => {
      this.awaitsUplink = false
      this.drained()
    })
  }

  private drained(): void {
    this.peer.whenAwake(() => {
      if (!this.isClosed) this.peer.overlay.drained(this.peer.now, this.id)
    })
  }
}
