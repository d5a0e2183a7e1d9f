// Who can be found under which key, and how a dial becomes a link.
import { equalBytes, type LinkId } from '../../../overlay/index.js'
import { indexOfKey } from '../peer-records.js'
import type { Host } from './host.js'
import type { Settings } from '../../kernel/settings.js'
import type { Wheel } from '../../kernel/wheel.js'
import { FramePool } from './frames.js'
import { LinkEnd } from './link.js'
import { Paths } from './paths.js'

/** An unanswered handshake starts again this often, until the overlay gives the dial up. */
export const REDIAL_MS = 1000
/** As many as a real peer tries. */
const SIGNALLERS = 2
/** How long a real peer keeps a connection that nothing uses. */
const IDLE_MS = 10_000
/** The id of an incoming link until `accept` has returned one. */
const UNNAMED = -1

export class Network<H extends Host = Host> {
  readonly frames = new FramePool()
  readonly paths: Paths
  /** The latest start of each identity, by index, whether it still runs or not. */
  readonly directory: H[] = []
  /** For each peer, the one that it last connected to without a link. */
  private readonly connections = new WeakMap<Host, { target: Host; untilMs: number }>()

  constructor(
    readonly settings: Settings,
    readonly wheel: Wheel
  ) {
    this.paths = new Paths(settings)
  }

  peerAt(key: Uint8Array): H | undefined {
    const peer: H | undefined = this.directory[indexOfKey(key)]
    return peer !== undefined && equalBytes(peer.peerRecord.key, key) ? peer : undefined
  }

  /** Whether `target` would answer a handshake from `peer` now. */
  answers(target: Host, peer: Host): boolean {
    return target.isAlive && !target.isFrozen && this.paths.canConnect(peer.index, target.index)
  }

  /** When the last of these bytes leaves a peer, behind what its processor and its uplink have queued. */
  departureMs(peer: Host, bytes: number): number {
    const { settings, wheel } = this
    const readyMs = peer.cpu === undefined ? wheel.now : wheel.now + Math.round(peer.cpu.backlogMs)
    if (settings.uploadCap === Infinity || peer.isServer) return readyMs
    peer.uplinkFreeMs = Math.max(peer.uplinkFreeMs, readyMs) + (1000 * bytes) / settings.uploadCap
    return Math.floor(peer.uplinkFreeMs)
  }

  /** The next dial from `peer` to `target` finds a connection open. */
  connect(peer: Host, target: Host): void {
    this.connections.set(peer, { target, untilMs: this.wheel.now + IDLE_MS })
  }

  /** Nothing ever says that a dial has failed: the overlay finds out by its own timeout. */
  dial(peer: Host, link: LinkId, key: Uint8Array, via: readonly LinkId[]): LinkEnd {
    const index = this.peerAt(key)?.index ?? peer.index
    const end = new LinkEnd(this, peer, link, index, this.paths.latencyMs(peer.index, index), true)
    if (index === peer.index || this.paths.isBlocked(peer.index, index)) return end
    const open = this.connections.get(peer)
    if (open?.target === this.directory[index] && this.wheel.now < open.untilMs) this.beginHandshake(end, 1)
    else if (!this.directory[index].isBrowser) this.beginHandshake(end)
    else this.signal(end, via)
    return end
  }

  /** A browser is dialled through a common link, at the cost of an offer and an answer over both legs. */
  private signal(end: LinkEnd, via: readonly LinkId[]): void {
    for (const link of via.slice(0, SIGNALLERS)) {
      const near = end.peer.ends.get(link)
      const signaller = near && this.directory[near.farIndex]
      if (!near || !signaller || !this.answers(signaller, end.peer)) continue
      const far = [...signaller.ends.values()].find(({ isOpen, farIndex }) => isOpen && farIndex === end.farIndex)
      if (!far) continue
      const signallingMs = this.paths.roundTripsMs(near.latencyMs + far.latencyMs, 1)
      return this.wheel.after(signallingMs, () => this.beginHandshake(end))
    }
  }

  private beginHandshake(end: LinkEnd, rtts = this.settings.dialRtts): void {
    if (end.isClosed) return
    const target = this.directory[end.farIndex]
    if (!this.answers(target, end.peer)) return this.wheel.after(REDIAL_MS, () => this.beginHandshake(end))
    const takesMs = Math.max(1, this.paths.roundTripsMs(end.latencyMs, rtts))
    this.wheel.after(takesMs, () => this.finishHandshake(end, target))
  }

  private finishHandshake(end: LinkEnd, target: Host): void {
    const { peer } = end
    if (end.isClosed) return
    if (peer.isFrozen || !this.answers(target, peer)) return this.wheel.after(REDIAL_MS, () => this.beginHandshake(end))
    const far = new LinkEnd(this, target, UNNAMED, peer.index, end.latencyMs, false)
    far.far = end
    end.far = far
    if (!target.admit(far, peer.peerRecord.key)) {
      end.far = undefined
      end.turnAway()
    }
    peer.open(end)
  }
}
