// The relays that a peer is at just now. Any of them may be slow, down, refusing or lying, and none waits for another.
import { ignore } from '../../async/signals.js'
import type { Relay, RelayEvents, RelayOptions } from './relay.js'

export type RelaysOptions = Omit<RelayOptions, 'url'>

interface Events {
  ready(url: string): void
  failed(url: string): void
  received(url: string, bytes: Uint8Array): void
}

const problemOf = (relays: readonly Relay[]): string | null =>
  relays.length > 0 && relays.every(({ problem }) => problem)
    ? `No relay of this world works: ${relays.map(({ url, problem }) => `${url} ${problem}`).join('; ')}.`
    : null

export class Relays {
  private readonly open = new Map<string, Relay>()
  private wanted: readonly string[] = []

  constructor(
    private readonly options: RelaysOptions,
    private readonly events: Events
  ) {}

  get problem(): string | null {
    return problemOf([...this.open.values()])
  }

  use(urls: readonly string[]): void {
    this.wanted = urls
    for (const [url, relay] of this.open) {
      if (urls.includes(url)) continue
      relay.close()
      this.open.delete(url)
    }
    if (urls.length > 0) this.openWanted().catch(ignore)
  }

  publish(url: string, bytes: Uint8Array, to?: Uint8Array): void {
    this.open.get(url)?.publish(bytes, to)
  }

  /** Null as soon as one takes an event, and otherwise what is wrong with each. */
  async test(urls: readonly string[]): Promise<string | null> {
    const { Relay } = await import('./relay.js')
    const { promise, resolve } = Promise.withResolvers<string | null>()
    const relays = urls.map(url => {
      const failed = (): void => {
        if (problemOf(relays)) resolve(problemOf(relays))
      }
      const events: RelayEvents = { ready: () => relay.probe(), accepted: () => resolve(null), failed, received() {} }
      const relay: Relay = new Relay({ ...this.options, url }, events)
      return relay
    })
    return promise.finally(() => relays.forEach(relay => relay.close()))
  }

  private async openWanted(): Promise<void> {
    const { Relay } = await import('./relay.js')
    const { options, events, open } = this
    for (const url of this.wanted.filter(url => !open.has(url))) {
      const told: RelayEvents = {
        ready: () => events.ready(url),
        failed: () => events.failed(url),
        received: bytes => events.received(url, bytes)
      }
      open.set(url, new Relay({ ...options, url }, told))
    }
  }
}
