// One peer's streams: connections to keepers anywhere, which open on demand and close when idle.
import type { Contact } from '../../../overlay/index.js'
import {
  STREAM_IDLE_MS,
  MAX_ACCEPTED_STREAMS,
  MAX_DIALLED_STREAMS,
  MAX_STREAM_MESSAGE_BYTES,
  type Streams
} from '../../../src/world/index.js'
import type { Host } from './host.js'
import { StreamEnd } from './stream.js'
import { REDIAL_MS, type Network } from './network.js'

const DIAL_TIMEOUT_MS = 8000
const MAX_WAITING_BYTES = 2 * MAX_STREAM_MESSAGE_BYTES

interface Dial {
  readonly index: number
  readonly untilMs: number
  readonly waiting: Uint8Array[]
  bytes: number
}

export class PeerStreams implements Streams {
  readonly ends = new Set<StreamEnd>()
  /** The end that is sent on, by the far peer's index. A peer that has lost its end opens a second stream. */
  private readonly current = new Map<number, StreamEnd>()
  private readonly dials = new Map<number, Dial>()

  constructor(
    readonly network: Network,
    readonly peer: Host,
    readonly receive: (key: Uint8Array, message: Uint8Array) => void
  ) {}

  send(to: Contact, message: Uint8Array): void {
    if (message.length > MAX_STREAM_MESSAGE_BYTES)
      throw new RangeError(`a message of ${message.length} bytes on a stream`)
    const index = this.network.peerAt(to.key)?.index
    if (index === undefined || index === this.peer.index) return
    const end = this.current.get(index)
    if (end !== undefined) return end.send(message)
    const dial = this.dials.get(index) ?? (to.addresses.length > 0 ? this.dial(index) : undefined)
    if (dial === undefined || dial.bytes + message.length > MAX_WAITING_BYTES) return
    dial.waiting.push(message)
    dial.bytes += message.length
  }

  isOpen(key: Uint8Array): boolean {
    return this.current.has(this.network.peerAt(key)?.index ?? -1)
  }

  /** Closes all without telling the far ends. */
  abandon(): void {
    for (const end of this.ends) end.abandon()
    this.dials.clear()
  }

  forget(end: StreamEnd): void {
    this.ends.delete(end)
    if (this.current.get(end.farIndex) !== end) return
    this.current.delete(end.farIndex)
    for (const other of this.ends) if (other.farIndex === end.farIndex) this.current.set(other.farIndex, other)
  }

  private dial(index: number): Dial {
    const dial: Dial = { index, untilMs: this.network.wheel.now + DIAL_TIMEOUT_MS, waiting: [], bytes: 0 }
    this.dials.set(index, dial)
    this.peer.streamTraffic.dials++
    // Not at once, since the world may send before its peer is in the directory.
    this.network.wheel.after(0, () => this.beginHandshake(dial))
    return dial
  }

  private beginHandshake(dial: Dial): void {
    const { network, peer } = this
    const { paths, wheel, settings } = network
    if (this.dials.get(dial.index) !== dial) return
    if (wheel.now >= dial.untilMs) return void this.dials.delete(dial.index)
    const target = network.directory[dial.index]
    const answers = (): boolean => !peer.isFrozen && !target.isBrowser && network.answers(target, peer)
    const retry = (): void => wheel.after(REDIAL_MS, () => this.beginHandshake(dial))
    if (!answers()) return retry()
    const path = paths.between(peer.index, dial.index)
    for (const { index } of [peer, target]) network.chargeUpkeep(index, path)
    for (const { cpu } of [peer, target]) cpu?.spend('dialMs', 1 / 2)
    const computingMs = (peer.cpu?.backlogMs ?? 0) + (target.cpu?.backlogMs ?? 0)
    wheel.after(Math.max(1, paths.roundTripsMs(path, settings.dialRtts) + computingMs), () => {
      if (this.dials.get(dial.index) !== dial) return
      if (!answers()) return retry()
      const far = new StreamEnd(target.objects!.streams, peer, path, false)
      const near = new StreamEnd(this, target, path, true)
      near.far = far
      far.far = near
      this.admit(near)
      target.objects!.streams.admit(far)
    })
  }

  private admit(end: StreamEnd): void {
    const alike = [...this.ends].filter(({ isDialled }) => isDialled === end.isDialled)
    if (alike.length >= (end.isDialled ? MAX_DIALLED_STREAMS : MAX_ACCEPTED_STREAMS))
      alike.reduce((oldest, other) => (other.usedAtMs < oldest.usedAtMs ? other : oldest)).close()
    this.ends.add(end)
    this.current.set(end.farIndex, end)
    this.watch(end)
    const dial = this.dials.get(end.farIndex)
    this.dials.delete(end.farIndex)
    for (const message of dial?.waiting ?? []) end.send(message)
  }

  private watch(end: StreamEnd): void {
    const { wheel } = this.network
    if (end.isClosed) return
    const leftMs = end.usedAtMs + STREAM_IDLE_MS - wheel.now
    if (leftMs > 0) wheel.after(leftMs, () => this.watch(end))
    else this.peer.whenAwake(() => end.close())
  }
}
