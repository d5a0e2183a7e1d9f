// Has the home router forward a peer's ports, for as long as the peer runs.
import { randomInt } from 'node:crypto'
import { isIPv4 } from 'node:net'
import { ignore } from '../../async/signals.js'
import { isPublic } from '../../net/node/reach.js'
import type { Ports } from '../../storage/store.js'
import { isBadPort, type Forwarded } from './ports.js'
import { Fault, searchGateway, type Gateway } from './upnp-gateway.js'

/** What a killed peer leaves open closes after this. */
const LEASE_SECONDS = 600
const MAX_PORTS_TRIED = 4
const [CONFLICT, ONLY_PERMANENT_LEASES] = [718, 725]

type Protocol = 'TCP' | 'UDP'

export class PortMapping {
  private gateway?: Gateway
  /** The router's ports that lead here. */
  private readonly mapped = new Map<Protocol, number>()

  constructor(
    private readonly ports: Ports,
    private readonly search = searchGateway
  ) {}

  /** Maps, or renews. It searches every time, since a router that restarts may answer elsewhere. Throws the cause. */
  async renew(hosts: readonly string[]): Promise<Forwarded> {
    let gateway: Gateway | undefined
    for (const host of hosts) gateway ??= await this.search(host)
    if (!gateway) throw new Error('No router answered UPnP: turn that on in the router, or forward the port by hand.')
    const host = await gateway.call('GetExternalIPAddress').then(
      field => field('NewExternalIPAddress'),
      () => ''
    )
    if (!isIPv4(host) || !isPublic(host)) {
      const has = isIPv4(host) && host !== '0.0.0.0' ? `the private address ${host}` : 'no public address'
      throw new Error(`The router has ${has}: it is offline, or behind another NAT, which UPnP cannot open.`)
    }
    this.gateway = gateway
    try {
      return {
        host,
        web: await this.map(gateway, 'TCP', this.ports.web),
        udp: await this.map(gateway, 'UDP', this.ports.udp)
      }
    } catch (cause) {
      throw new Error(`The router refused to forward port ${this.ports.web} (${(cause as Error).message}).`, { cause })
    }
  }

  async unmap(): Promise<void> {
    for (const [protocol, port] of this.mapped)
      await this.gateway?.call('DeletePortMapping', entryOf(protocol, port)).catch(ignore)
  }

  /** The same number outside as inside, unless another machine has it. */
  private async map(gateway: Gateway, protocol: Protocol, inside: number): Promise<number> {
    const add = (port: number, seconds: number): Promise<unknown> =>
      gateway.call('AddPortMapping', {
        ...entryOf(protocol, port),
        NewInternalPort: inside,
        NewInternalClient: gateway.host,
        NewEnabled: 1,
        NewPortMappingDescription: 'Vorld',
        NewLeaseDuration: seconds
      })
    for (let port = this.mapped.get(protocol) ?? inside, tries = 1; ; port = otherPort(), tries++) {
      try {
        await add(port, LEASE_SECONDS).catch(error =>
          isFault(error, ONLY_PERMANENT_LEASES) ? add(port, 0) : Promise.reject(error)
        )
        this.mapped.set(protocol, port)
        return port
      } catch (error) {
        if (!isFault(error, CONFLICT)) throw error
        this.mapped.delete(protocol)
        if (tries === MAX_PORTS_TRIED) throw error
      }
    }
  }
}

const isFault = (error: unknown, code: number): boolean => error instanceof Fault && error.code === code

function entryOf(protocol: Protocol, port: number): Record<string, string | number> {
  return { NewRemoteHost: '', NewExternalPort: port, NewProtocol: protocol }
}

function otherPort(): number {
  const port = randomInt(1024, 65_536)
  return isBadPort(port) ? otherPort() : port
}
