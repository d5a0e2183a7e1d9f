// The addresses and the link under which others find a Node peer.
import { isIPv6 } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { MAX_ADDRESSES } from '../../../overlay/index.js'
import { ignore } from '../../async/signals.js'
import { addressAt, baseOf } from '../../net/node/addresses.js'
import type { Ports } from '../../storage/store.js'
import type { Upkeep } from '../platform.js'
import type { Listening } from './listening.js'
import { portWarning, reachableHosts, type Forwarded } from './ports.js'

/** Node tells of no change of network. */
const REREAD_MS = 5000
/** Far sooner than the lease ends, since a router forgets all when it restarts, and its address may change. */
const RENEW_MS = 60_000

export class Published {
  private hosts: string[]
  private forwarded?: Forwarded

  /** There is no `certhash` without WebRTC. */
  constructor(
    private readonly listening: Listening,
    private readonly ports: Ports,
    private readonly certhash?: string,
    private readonly findHosts = reachableHosts
  ) {
    this.hosts = findHosts(listening.host)
    if (listening.announce) this.forwarded = { host: listening.announce, web: ports.web, udp: ports.udp }
  }

  get listen(): string[] {
    return this.at(this.listening.host, this.ports, '')
  }

  /** Those that work from furthest away come first. */
  get addresses(): Multiaddr[] {
    const { listening, forwarded, hosts, ports } = this
    const suffix = `/certhash/${this.certhash}`
    return [
      ...(listening.publicUrl ? [addressAt(listening.publicUrl)] : []),
      ...(forwarded ? this.at(forwarded.host, forwarded, suffix) : []),
      ...hosts.flatMap(host => this.at(host, ports, suffix))
    ]
      .slice(0, MAX_ADDRESSES)
      .map(address => multiaddr(address))
  }

  /** Where the page is. */
  get url(): URL {
    const { publicUrl, https } = this.listening
    const { host, web } = this.forwarded ?? { host: this.hosts[0], web: this.ports.web }
    return publicUrl ?? new URL(`${https ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${web}/`)
  }

  maintain(changed: () => void): Upkeep {
    const { listening, ports } = this
    const warning = portWarning(this.url, listening.announce ?? this.hosts[0], ports.udp)
    if (warning) console.warn(warning)
    let told = this.addresses.join()
    const tell = (): void => {
      if (this.addresses.join() === told) return
      told = this.addresses.join()
      changed()
    }
    const timer = setInterval(() => {
      this.hosts = this.findHosts(listening.host)
      tell()
    }, REREAD_MS).unref()
    const stopping = new AbortController()
    const { promise: ready, resolve } = Promise.withResolvers<void>()
    const renewed = (): void => {
      tell()
      resolve()
    }
    const mapping = listening.upnp ? this.keepMapped(renewed, stopping.signal) : resolve()
    return {
      ready,
      async stop() {
        clearInterval(timer)
        stopping.abort()
        await mapping
      }
    }
  }

  /** A failure is told once, and the peer goes on at the addresses that it has. */
  private async keepMapped(renewed: () => void, signal: AbortSignal): Promise<void> {
    const { PortMapping } = await import('./upnp.js')
    const mapping = new PortMapping(this.ports)
    let complaint = ''
    while (!signal.aborted) {
      try {
        this.forwarded = await mapping.renew(this.hosts)
        complaint = ''
      } catch (error) {
        const { message } = error as Error
        if (message !== complaint)
          console.warn(`${message} Others may not reach this peer from outside; it keeps trying.`)
        complaint = message
      }
      if (!signal.aborted) renewed()
      await sleep(RENEW_MS, undefined, { signal, ref: false }).catch(ignore)
    }
    await mapping.unmap()
  }

  private at(host: string, { tcp, web, udp }: Omit<Forwarded, 'host'> & Partial<Ports>, suffix: string): string[] {
    const base = baseOf(host)
    return [
      ...(tcp ? [`${base}/tcp/${tcp}`] : []),
      `${base}/tcp/${web}/ws`,
      ...(this.certhash ? [`${base}/udp/${udp}/webrtc-direct${suffix}`] : [])
    ]
  }
}
