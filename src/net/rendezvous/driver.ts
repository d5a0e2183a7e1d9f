// Runs the rendezvous on real relays, a real clock and WebRTC. The Nostr client loads only in a world that has relays.
import type { Connection } from '@libp2p/interface'
import { VorldError } from '../../api/errors.js'
import { ignore } from '../../async/signals.js'
import type { Hello } from '../../rendezvous/messages.js'
import type { Standing } from '../../rendezvous/posts.js'
import { Rendezvous, type RendezvousHost } from '../../rendezvous/rendezvous.js'
import { unlessMalformed } from '../../wire/schema.js'
import type { Reach } from '../node/reach.js'
import type { LatestSettings } from '../settings/settings.js'
import { CONNECT_MS, type Signalling } from '../webrtc/signalling.js'
import { Relays, type RelaysOptions } from './relays.js'

/** For the relays both ways, and the other end's candidates. */
const ANSWER_MS = 8000
const UNCONNECTED = 'Others are in this world, but WebRTC finds no path to them.'

export interface RendezvousParts extends RelaysOptions {
  goal: readonly [x: number, z: number]
  settings: LatestSettings
  reach: Pick<Reach, 'mayUseRelay'>
  signalling: Signalling
}

/** Whoever the rendezvous works for: a newcomer, and then its overlay. */
export interface RendezvousUser {
  standing(): Standing | undefined
  /** A connection to the peer with that key has opened. */
  connected(key: Uint8Array): void
  deserted(): void
}

const clock = (): number => performance.now()

export class RendezvousDriver {
  private user: RendezvousUser | undefined
  private rendezvous: Rendezvous | undefined
  private readonly relays: Relays
  private readonly unwatch: () => void
  private timer: ReturnType<typeof setTimeout> | undefined
  /** The last dial that was answered, until a connection opens. */
  private unconnected: { why: string; hasFailed: boolean } | undefined

  constructor(private readonly parts: RendezvousParts) {
    this.relays = new Relays(parts, {
      ready: url => this.drive((rendezvous, now) => rendezvous.ready(now, url)),
      failed: url => this.drive((rendezvous, now) => rendezvous.failed(now, url)),
      received: (url, bytes) => this.drive((rendezvous, now) => rendezvous.received(now, url, bytes))
    })
    this.unwatch = parts.settings.onChange(() => queueMicrotask(() => this.reconfigure()))
  }

  /** Those of the world's relays that this peer may use. */
  get urls(): string[] {
    return this.parts.settings.current?.rendezvous.filter(url => this.parts.reach.mayUseRelay(url)) ?? []
  }

  /** Why this peer cannot meet newcomers or other partitions, as far as it knows. */
  get problem(): string | null {
    if (!this.rendezvous?.isListening) return null
    return this.relays.problem ?? (this.unconnected?.hasFailed ? this.unconnected.why : null)
  }

  /** For a newcomer whose time is up, perhaps before that of its dial. */
  get whyAlone(): string {
    return this.unconnected?.why ?? this.problem ?? "Nobody answers at the world's relays, so nobody is in it just now."
  }

  /** Without a user it rests. */
  serve(user: RendezvousUser | undefined): void {
    this.user = user
    clearTimeout(this.timer)
    this.reconfigure()
  }

  /** The peer's standing has changed. */
  review(): void {
    this.drive((rendezvous, now) => rendezvous.review(now))
  }

  /** Rejects unless some relay takes an event now. */
  async test(): Promise<void> {
    const problem = await this.relays.test(this.urls)
    if (problem) throw new VorldError('unreachable', problem)
  }

  stop(): void {
    this.serve(undefined)
    this.unwatch()
    this.relays.use([])
  }

  private reconfigure(): void {
    if (!this.user) return
    const { urls, parts } = this
    if (urls.length > 0)
      this.rendezvous ??= new Rendezvous(clock(), { ...parts, relays: urls, host: this.host(), random: Math.random })
    if (this.rendezvous?.isListening) this.relays.use(urls)
    if (urls.length === 0) this.rendezvous = undefined
    this.review()
  }

  private drive(input: (rendezvous: Rendezvous, now: number) => void): void {
    const { rendezvous, user } = this
    if (!rendezvous) return
    const now = clock()
    input(rendezvous, now)
    if (!user) return
    // At once, since a hidden page's timers are late.
    if (rendezvous.deadline <= now) rendezvous.advance(now)
    clearTimeout(this.timer)
    this.timer = setTimeout(() => this.drive(ignore), Math.max(1, rendezvous.deadline - clock()))
  }

  private host(): RendezvousHost {
    const { settings } = this.parts
    return {
      standing: () => this.user?.standing(),
      settings: () => settings.current!,
      heardSettings: bytes => settings.take(bytes),
      listen: isListening => this.relays.use(isListening ? this.urls : []),
      publish: (url, bytes, to) => this.relays.publish(url, bytes, to),
      dial: hello => void this.dial(hello).catch(ignore),
      offered: bytes => void this.answer(bytes).catch(ignore),
      answered: bytes => this.accept(bytes),
      deserted: () => queueMicrotask(() => this.user?.deserted())
    }
  }

  private async dial(hello: Hello): Promise<void> {
    const { signal, connected } = await this.parts.signalling.offer(ANSWER_MS, hello.key)
    this.drive(rendezvous => rendezvous.offer(hello, signal))
    await this.opened(connected)
    this.drive((rendezvous, now) => rendezvous.connected(now))
    this.user?.connected(hello.key)
  }

  private async answer(bytes: Uint8Array): Promise<void> {
    const { signalling } = this.parts
    const offer = signalling.readOffer(bytes)
    const session = await signalling.answer(offer, CONNECT_MS)
    if (!session) return
    this.drive(rendezvous => rendezvous.answer(offer.key, session.signal))
    await this.opened(session.connected)
  }

  private accept(bytes: Uint8Array): void {
    const { signalling } = this.parts
    const answer = unlessMalformed(() => signalling.readAnswer(bytes))
    const accepted = answer && signalling.accept(answer)
    if (!accepted) return
    const why = `${UNCONNECTED} ${accepted.obstacle}`
    this.unconnected ??= { why, hasFailed: false }
    accepted.connected.catch(() => (this.unconnected = { why, hasFailed: true }))
  }

  private async opened(connected: Promise<Connection>): Promise<void> {
    await connected
    this.unconnected = undefined
  }
}
