// The addresses and the link under which others find a Node peer.
import { isIPv6 } from 'node:net'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { MAX_ADDRESSES } from '../../../overlay/index.js'
import { addressAt, baseOf } from '../../net/node/addresses.js'
import type { Ports } from '../../storage/store.js'
import type { Upkeep } from '../platform.js'
import type { Listening } from './listening.js'
import { portWarning, reachableHosts } from './ports.js'

/** Node tells of no change of network. */
const REREAD_MS = 5000

/** Where a router passes WebSockets and WebRTC-direct in. Plain TCP is not forwarded, so Node peers use WebSockets too. */
export interface Forwarded extends Omit<Ports, 'tcp'> {
  host: string
}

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
    const timer = setInterval(() => {
      const before = this.addresses.join()
      this.hosts = this.findHosts(listening.host)
      if (this.addresses.join() !== before) changed()
    }, REREAD_MS).unref()
    return { ready: Promise.resolve(), stop: async () => clearInterval(timer) }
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
