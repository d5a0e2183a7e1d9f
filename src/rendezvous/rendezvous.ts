// How peers that cannot be dialled find each other through relays. A newcomer says hello, the holders of posts reply,
// and it dials the nearest. Two holders of one post who are strangers are in two partitions, so one dials the other.
import { Bucket, equalBytes } from '../../overlay/index.js'
import { decode, encode, unlessMalformed } from '../wire/schema.js'
import { DialQueue } from './dial-queue.js'
import { isBefore, MAX_ECHOES, message, type Hello, type Message } from './messages.js'
import { CONNECTION_MS, Patience } from './patience.js'
import type { Standing } from './posts.js'

const TICK_MS = 1000
/** A peer that has only just come, or lost a neighbour, takes itself for the furthest until it has heard of the rest. */
const CONFIRM_MS = 2000
/** After its last post. Neighbours at the edge pass a post back and forth, and each new socket is work for the relay. */
const LINGER_MS = 10_000
/** The mean time between the hellos of one post. They are Poisson, so their rate stays the same however often it changes hands. */
const BEACON_MS = 40_000
/** A seeker's hellos, and for a while those of a small partition, which is likely to have a larger one beside it. */
const EAGER_GAP_MS = 2500
const EAGER_FOR_MS = 15_000
const FEW_KNOWN = 7
const TICKET_MS = 30_000
/** For each relay, so that one that replays cannot spend what the others allow. */
const HELLO_RATE = { burst: 8, perSecond: 2 }
const OFFER_RATE = { burst: 16, perSecond: 8 }

/** No method may call back into the rendezvous before it returns. */
export interface RendezvousHost {
  /** Undefined until the peer has an overlay. */
  standing(): Standing | undefined
  /** The latest network settings. */
  settings(): { revision: number; bytes: Uint8Array }
  /** Newer ones, unverified. */
  heardSettings(bytes: Uint8Array): void
  /** Connect to the relays and call `ready` or `failed` for each, again after every break; or disconnect. */
  listen(isListening: boolean): void
  /** Without `to`, for everyone there. */
  publish(relay: string, bytes: Uint8Array, to?: Uint8Array): void
  /** Make a WebRTC offer, and pass it to `offer`. */
  dial(hello: Hello): void
  offered(signal: Uint8Array): void
  answered(signal: Uint8Array): void
  /** A seeker, or a joiner that has lost its links, has waited long enough to begin alone. It seeks on until it does. */
  deserted(): void
}

export interface RendezvousOptions {
  key: Uint8Array
  /** Where a seeker is bound. */
  goal: readonly [x: number, z: number]
  relays: readonly string[]
  host: RendezvousHost
  random: () => number
}

/** What this peer owes one relay that is ready. */
interface Outlet {
  helloAt: number
  echoes: number[]
  owesSettings: boolean
  readonly hellos: Bucket
  readonly offers: Bucket
}

export class Rendezvous {
  isListening = false
  private readonly host: RendezvousHost
  private readonly outlets = new Map<string, Outlet>()
  private readonly queue = new DialQueue()
  private standing: Standing | undefined
  /** Those of `standing.posts` that are confirmed. */
  private posts = 0
  private postlessAt: number
  private anchoredAt: number
  private listenUntil = -Infinity
  private eagerUntil = -Infinity
  private eagerAt = 0
  private tickAt: number
  private tickets: number[] = []
  private ticketAt = -Infinity
  /** Only while a seeker has not been told that it waited in vain. */
  private patience: Patience | undefined

  constructor(
    now: number,
    private readonly options: RendezvousOptions
  ) {
    this.host = options.host
    this.tickAt = this.postlessAt = this.anchoredAt = now
    this.patience = new Patience(now, options.relays)
  }

  get deadline(): number {
    let soonest = Math.min(this.tickAt, this.queue.deadline, this.patience?.endsAt ?? Infinity)
    for (const { helloAt } of this.outlets.values()) soonest = Math.min(soonest, helloAt)
    return soonest
  }

  advance(now: number): void {
    if (now >= this.tickAt) this.tick(now)
    for (const [relay, outlet] of this.outlets) if (now >= outlet.helloAt) this.sayHello(now, relay, outlet)
    const next = this.queue.take(now, this.site, hello => this.wants(hello))
    if (next) this.host.dial(next)
    if (!this.patience || now < this.patience.endsAt) return
    this.patience = undefined
    this.host.deserted()
  }

  /** The peer has just got its overlay, or its place. */
  review(now: number): void {
    this.tickAt = now
  }

  /** The relay has taken this peer's subscription. */
  ready(now: number, relay: string): void {
    if (!this.isListening) return
    const helloAt = !this.standing || this.standing.known < FEW_KNOWN ? now : Infinity
    this.outlets.set(relay, {
      helloAt,
      echoes: [],
      owesSettings: false,
      hellos: new Bucket(HELLO_RATE),
      offers: new Bucket(OFFER_RATE)
    })
    this.patience?.ready(now, relay)
  }

  failed(now: number, relay: string): void {
    this.outlets.delete(relay)
    this.patience?.failed(now, relay)
  }

  /** A dial has succeeded. */
  connected(now: number): void {
    if (this.standing) return
    this.queue.pause(now + EAGER_GAP_MS)
    this.patience?.connected(now)
  }

  offer({ key, ticket }: Hello, signal: Uint8Array): void {
    this.send({ kind: 'offer', ticket, signal }, key)
  }

  answer(to: Uint8Array, signal: Uint8Array): void {
    this.send({ kind: 'answer', signal }, to)
  }

  /** Never throws, whatever the bytes hold. */
  received(now: number, relay: string, bytes: Uint8Array): void {
    const said = unlessMalformed(() => decode(message, bytes))
    if (said?.kind === 'hello') this.onHello(now, relay, said)
    else if (said?.kind === 'answer') this.host.answered(said.signal)
    else if (said && this.tickets.includes(said.ticket) && this.outlets.get(relay)?.offers.take(now))
      this.host.offered(said.signal)
  }

  private get site(): readonly [number, number] {
    return this.standing?.site ?? this.options.goal
  }

  private tick(now: number): void {
    const { random } = this.options
    this.tickAt = now + TICK_MS
    const standing = (this.standing = this.host.standing())
    if (standing) this.takePosts(now, standing)
    if (!standing || standing.isPlaced || standing.known > 0) this.anchoredAt = now
    else if (now - this.anchoredAt >= CONNECTION_MS) this.host.deserted()
    const isListening = !standing || now < this.listenUntil
    if (isListening !== this.isListening) this.host.listen((this.isListening = isListening))
    if (!isListening) return this.outlets.clear()

    const held = this.posts.toString(2).replaceAll('0', '').length
    const isEager = !standing || (held > 0 && now < this.eagerUntil)
    if (isEager ? now < this.eagerAt : random() >= (held * TICK_MS) / BEACON_MS) return
    this.eagerAt = now + EAGER_GAP_MS
    for (const outlet of this.outlets.values()) outlet.helloAt = now
  }

  private takePosts(now: number, standing: Standing): void {
    const { posts, known, isPlaced } = standing
    const former = this.posts
    if (posts === 0) this.postlessAt = now
    const isSure = (isPlaced && known === 0) || now - this.postlessAt >= CONFIRM_MS
    this.posts = isSure ? posts : 0
    if (this.posts !== 0) this.listenUntil = now + LINGER_MS
    if ((this.posts & ~former) !== 0 && known < FEW_KNOWN && now >= this.eagerUntil) {
      this.eagerUntil = now + EAGER_FOR_MS
      this.eagerAt = now
    }
    this.patience = undefined
    this.queue.forgive(key => standing.knows(key))
  }

  private wants(hello: Hello): boolean {
    if (hello.isSeeking) return false
    return !this.standing || ((hello.posts & this.posts) !== 0 && !this.standing.knows(hello.key))
  }

  private onHello(now: number, relay: string, hello: Hello): void {
    const { key } = this.options
    const outlet = this.outlets.get(relay)
    if (!outlet || equalBytes(hello.key, key)) return
    const { revision } = this.host.settings()
    if (hello.settings && hello.revision > revision) this.host.heardSettings(hello.settings)
    const reply = (at = now): void => {
      if (outlet.echoes.length < MAX_ECHOES) outlet.echoes.push(hello.ticket)
      outlet.owesSettings ||= hello.revision < revision
      outlet.helloAt = Math.min(outlet.helloAt, at)
    }
    if (hello.isSeeking && this.standing?.isPlaced) return reply()
    // Of those who come together to an empty world, the earliest key begins it, and then replies to the rest.
    if (hello.isSeeking) return isBefore(key, hello.key) ? reply(Infinity) : this.patience?.heardSeeker(hello.key)
    if (!this.wants(hello)) return
    // Only the later key dials, so many partitions join up as a tree.
    if (this.standing && isBefore(key, hello.key)) return reply()
    if (!this.queue.mayDial(now, hello.key)) return
    // Without an echo it may be a recording, of a peer that is long gone.
    if (!hello.echoes.some(echo => this.tickets.includes(echo)))
      return this.standing || this.patience?.awaited(hello.key) ? reply() : undefined
    this.queue.add(now, hello)
    this.patience?.heardListener()
  }

  private sayHello(now: number, relay: string, outlet: Outlet): void {
    const { key, random } = this.options
    if (!outlet.hellos.take(now)) return void (outlet.helloAt = now + 1000 / HELLO_RATE.perSecond)
    if (now - this.ticketAt >= TICKET_MS) {
      this.tickets = [Math.floor(random() * 2 ** 48), ...this.tickets.slice(0, 1)]
      this.ticketAt = now
    }
    const { revision, bytes } = this.host.settings()
    const [x, z] = this.site.map(Math.round)
    const own = { key, ticket: this.tickets[0], isSeeking: !this.standing, posts: this.posts, x, z, revision }
    const replies = { echoes: outlet.echoes, settings: outlet.owesSettings ? bytes : undefined }
    this.host.publish(relay, encode(message, { kind: 'hello', ...own, ...replies }))
    Object.assign(outlet, { helloAt: Infinity, echoes: [], owesSettings: false })
    this.eagerAt = now + EAGER_GAP_MS
  }

  private send(said: Message, to: Uint8Array): void {
    for (const relay of this.outlets.keys()) this.host.publish(relay, encode(message, said), to)
  }
}
