// One subscription at one Nostr relay (NIP-01, and NIP-42 where it asks). nostr-tools signs the events. Its own client
// is not used, since that prints what a relay sends, and bounds neither its size nor its rate.
import { makeAuthEvent } from 'nostr-tools/nip42'
import { finalizeEvent, generateSecretKey } from 'nostr-tools/pure'
import { Bucket } from '../../../overlay/index.js'
import { shown } from '../../api/checks.js'
import { backOffMs } from '../../model/back-off.js'
import { Topic } from './topic.js'

/** Relays store no event whose kind is from 20,000 to 29,999. */
const KIND = 25_050
const SUBSCRIPTION = 's'
const MAX_MESSAGE_BYTES = 16_384
/** A thousand newcomers at once stay below it. */
const MESSAGE_RATE = { burst: 2000, perSecond: 200 }
/** For any sign of life, after connecting or publishing. */
const SILENCE_MS = 8000
const RECONNECT = { firstMs: 1000, maxMs: 20_000 }
/** A connection that has lasted this long ends the back-off. */
const STABLE_MS = 30_000

export interface RelayEvents {
  ready(): void
  failed(): void
  received(bytes: Uint8Array): void
  /** It has taken an event. */
  accepted?(): void
}

export interface RelayOptions {
  url: string
  worldId: string
  secret?: Uint8Array
  /** This peer's. */
  key: Uint8Array
  openSocket: (url: string, maxBytes: number) => WebSocket
}

export class Relay {
  readonly url: string
  /** The last failure, until it takes an event again. */
  problem: string | null = null
  private readonly topic: Topic
  /** A throwaway, so that relays cannot link one visit to the next. */
  private readonly nostrKey = generateSecretKey()
  private socket: WebSocket | undefined
  private timer: ReturnType<typeof setTimeout> | undefined
  private failures = 0
  private openedAt = 0
  private authId: string | undefined

  constructor(
    private readonly options: RelayOptions,
    private readonly events: RelayEvents
  ) {
    this.url = options.url
    this.topic = new Topic(options.worldId, options.secret, options.url)
    this.timer = setTimeout(() => this.connect())
  }

  publish(bytes: Uint8Array, to?: Uint8Array): void {
    const { topic } = this
    const created_at = Math.floor(Date.now() / 1000)
    const template = { kind: KIND, created_at, tags: [['x', topic.tag(to)]], content: topic.seal(bytes) }
    this.send(['EVENT', finalizeEvent(template, this.nostrKey)])
  }

  /** An event that nobody gets. */
  probe(): void {
    this.publish(new Uint8Array(0), Uint8Array.of(0))
  }

  close(): void {
    const { socket } = this
    this.socket = undefined
    this.setTimer(undefined)
    socket?.close()
  }

  private connect(): void {
    const allowance = new Bucket(MESSAGE_RATE)
    let socket: WebSocket
    try {
      socket = this.socket = this.options.openSocket(this.url, MAX_MESSAGE_BYTES)
    } catch {
      return this.fail('may not be reached from this page; one on HTTPS needs wss://')
    }
    this.openedAt = performance.now()
    this.setTimer(setTimeout(() => this.fail('does not answer'), SILENCE_MS))
    socket.addEventListener('open', () => this.socket === socket && this.subscribe())
    socket.addEventListener('close', () => this.socket === socket && this.fail('cannot be reached'))
    socket.addEventListener('message', ({ data }) => {
      if (this.socket !== socket) return
      if (typeof data !== 'string' || data.length > MAX_MESSAGE_BYTES) return this.fail('does not speak Nostr')
      if (!allowance.take(performance.now())) return this.fail('sends too much')
      const message = parse(data)
      return message ? this.take(message) : this.fail('does not speak Nostr')
    })
  }

  private subscribe(): void {
    const { topic } = this
    this.send(['REQ', SUBSCRIPTION, { kinds: [KIND], '#x': [topic.tag(), topic.tag(this.options.key)], limit: 0 }])
  }

  private take([type, first, second, third]: unknown[]): void {
    if (type === 'EOSE' || type === 'OK' || type === 'EVENT') this.setTimer(undefined)
    if (type === 'EOSE') this.subscribed()
    else if (type === 'EVENT') this.receive(second)
    else if (type === 'AUTH' && typeof first === 'string' && this.authId === undefined) this.authenticate(first)
    else if (type === 'OK' && first === this.authId && second === true) this.subscribe()
    else if (type === 'OK') return second === true ? this.accepted() : this.refused(third)
    else if (type === 'CLOSED') this.refused(second)
  }

  private subscribed(): void {
    if (this.problem) this.probe()
    this.events.ready()
  }

  private accepted(): void {
    this.problem = null
    this.events.accepted?.()
  }

  /** Its Nostr signature is not checked: only those who have the topic's key can make content that opens. */
  private receive(event: unknown): void {
    const { content } = (event ?? {}) as { content?: unknown }
    if (typeof content !== 'string') return
    const bytes = this.topic.open(content)
    if (bytes) this.events.received(bytes)
  }

  private authenticate(challenge: string): void {
    const event = finalizeEvent(makeAuthEvent(this.url, challenge), this.nostrKey)
    this.authId = event.id
    this.send(['AUTH', event])
  }

  private refused(reason: unknown): void {
    if (this.authId === undefined || !String(reason).startsWith('auth-required'))
      this.fail(`refuses, saying ${shown(reason)}`)
  }

  private send(message: unknown[]): void {
    if (this.socket?.readyState !== 1) return
    this.socket.send(JSON.stringify(message))
    this.timer ??= setTimeout(() => this.fail('does not answer'), SILENCE_MS)
  }

  private fail(problem: string): void {
    this.close()
    this.authId = undefined
    if (performance.now() - this.openedAt > STABLE_MS) this.failures = 0
    const waitMs = backOffMs(RECONNECT, this.failures++) * (0.5 + Math.random() / 2)
    this.setTimer(setTimeout(() => this.connect(), waitMs))
    this.problem = problem
    this.events.failed()
  }

  private setTimer(timer: ReturnType<typeof setTimeout> | undefined): void {
    clearTimeout(this.timer)
    this.timer = timer
  }
}

function parse(text: string): unknown[] | undefined {
  try {
    const message: unknown = JSON.parse(text)
    return Array.isArray(message) ? message : undefined
  } catch {
    return undefined
  }
}
