// A Nostr relay: it passes each event to those subscribed at that moment, and stores nothing.
import type { Wheel } from '../kernel/wheel.js'

/** TCP, TLS, the WebSocket and the subscription. */
const CONNECT_RTTS = 4
const RECONNECT_MS = 5000

export interface Subscriber {
  readonly key: Uint8Array
  /** One way, to the relay. */
  readonly latencyMs: number
  ready(): void
  failed(): void
  received(bytes: Uint8Array): void
}

export interface RelayUsage {
  /** Events published, events delivered, and sockets opened, a second. */
  eventsPerSecond: number
  deliveriesPerSecond: number
  socketsPerSecond: number
  /** Sockets open at once. */
  listeners: { mean: number; max: number }
}

export class Relay {
  private isUp = true
  /** With whether the subscription stands. */
  private readonly subscribers = new Map<Subscriber, boolean>()
  private counts = { events: 0, deliveries: 0, sockets: 0, listenerMs: 0, most: 0 }
  private sinceMs = 0
  private changedAtMs = 0

  constructor(private readonly wheel: Wheel) {}

  get listeners(): number {
    return this.subscribers.size
  }

  subscribe(subscriber: Subscriber): void {
    this.count()
    this.subscribers.set(subscriber, false)
    this.connect(subscriber)
  }

  unsubscribe(subscriber: Subscriber): void {
    this.count()
    this.subscribers.delete(subscriber)
  }

  publish(from: Subscriber, bytes: Uint8Array, to?: Uint8Array): void {
    this.wheel.after(from.latencyMs, () => {
      if (!this.isUp) return
      this.counts.events++
      for (const [subscriber, isReady] of this.subscribers) {
        if (!isReady || (to && String(to) !== String(subscriber.key))) continue
        this.counts.deliveries++
        this.wheel.after(subscriber.latencyMs, () => this.subscribers.get(subscriber) && subscriber.received(bytes))
      }
    })
  }

  setUp(isUp: boolean): void {
    this.isUp = isUp
    for (const [subscriber, isReady] of this.subscribers) if (isReady && !isUp) this.fail(subscriber)
  }

  resetCounts(): void {
    this.counts = { events: 0, deliveries: 0, sockets: 0, listenerMs: 0, most: 0 }
    this.sinceMs = this.changedAtMs = this.wheel.now
  }

  usage(): RelayUsage {
    this.count()
    const { events, deliveries, sockets, listenerMs, most } = this.counts
    const perSecond = (total: number): number => Math.round((1e6 * total) / (this.wheel.now - this.sinceMs || 1)) / 1000
    return {
      eventsPerSecond: perSecond(events),
      deliveriesPerSecond: perSecond(deliveries),
      socketsPerSecond: perSecond(sockets),
      listeners: { mean: perSecond(listenerMs / 1000), max: most }
    }
  }

  private connect(subscriber: Subscriber): void {
    this.wheel.after(2 * CONNECT_RTTS * subscriber.latencyMs, () => {
      if (this.subscribers.get(subscriber) !== false) return
      if (!this.isUp) return this.fail(subscriber)
      this.counts.sockets++
      this.subscribers.set(subscriber, true)
      subscriber.ready()
    })
  }

  private fail(subscriber: Subscriber): void {
    this.subscribers.set(subscriber, false)
    subscriber.failed()
    this.wheel.after(RECONNECT_MS, () => this.connect(subscriber))
  }

  private count(): void {
    this.counts.listenerMs += this.subscribers.size * (this.wheel.now - this.changedAtMs)
    this.counts.most = Math.max(this.counts.most, this.subscribers.size)
    this.changedAtMs = this.wheel.now
  }
}
