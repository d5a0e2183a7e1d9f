// Which addresses a peer may dial. Peer records and DHT answers pass from hand to hand, so nobody can tell who first named an
// address. Hence one rule for all: once a world has a peer beyond the local network, only public addresses are dialled,
// and those local ones that the user gave or that a local peer gave for itself.
import type { Connection, Libp2p } from '@libp2p/interface'
import { isPrivateIp } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Contact } from '../../../overlay/index.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { ignore, within } from '../../async/signals.js'
import { addressesOf, transportOf } from './addresses.js'
import { admission } from './admission.js'
import { EXPOSED_PROTOCOL } from './protocols.js'

const MAX_VOUCHED = 1024
const NOTICE_MS = 10_000
/** Loopback, RFC 1918, carrier-grade NAT (which VPNs use too) and IPv6's unique local addresses. */
const LOCAL =
  /^(127\.|10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|::1$|f[cd][\da-f]{2}:)/
const LINK_LOCAL = /^(169\.254\.|fe[89ab][\da-f]:)/
/** What `isPrivateIp` lets pass though it is no global unicast. */
const NOT_GLOBAL = /^(2(2[4-9]|3\d)\.|(?![23][\da-f]{3}:).*:)/

/** An IPv4 address in IPv6's clothing counts as itself. Undefined for a name, and for a relay's circuit. */
export function hostOf(address: Multiaddr): string | undefined {
  const components = address.getComponents()
  const ip = components.find(({ name }) => name === 'ip4' || name === 'ip6')?.value?.toLowerCase()
  if (ip === undefined || components.some(({ name }) => name === 'p2p-circuit')) return undefined
  const mapped = /^::ffff:([\da-f]{1,4}):([\da-f]{1,4})$/.exec(ip)
  if (!mapped) return ip.replace(/^::ffff:(?=\d+\.)/, '')
  return mapped
    .slice(1)
    .map(word => Number.parseInt(word, 16))
    .flatMap(word => [word >> 8, word & 0xff])
    .join('.')
}

export const isPublic = (host: string): boolean => isPrivateIp(host) === false && !NOT_GLOBAL.test(host)
const isNear = (host: string): boolean => LOCAL.test(host) || LINK_LOCAL.test(host)

/** Host, transport protocol and port. */
function socketOf(address: Multiaddr): string {
  const { name, value } = address.getComponents().at(1) ?? {}
  return `${hostOf(address)} ${name} ${value}`
}

export interface Reach {
  /** Whether this peer knows that its world has, or had, a peer beyond the local network. It never goes back. */
  readonly isExposed: boolean
  mayDial(address: Multiaddr): boolean
  /** The contact with only the addresses that may be dialled. */
  within(contact: Contact): Contact
  /** For contacts from this peer's own store. */
  vouch(contacts: readonly Contact[]): void
  /** An invite that names a public address is a public peer's word. Any other is the user's own. */
  invited(contacts: readonly Contact[]): void
  /** A connection from or to `remote` has opened, and its peer listens at `claimed`. */
  met(remote: Multiaddr, claimed?: readonly Multiaddr[]): void
  expose(): void
  onExposed(listener: () => void): void
}

export function createReach(isExposed = false): Reach {
  const vouched = new BoundedMap<string, true>(MAX_VOUCHED)
  const listeners: Array<() => void> = []
  const listed = (contact: Contact): Multiaddr[] => addressesOf(contact, ['tcp', 'websockets', 'webrtc-direct'])
  const reach: Reach = {
    get isExposed() {
      return isExposed
    },
    mayDial(address) {
      const host = hostOf(address)
      if (host === undefined) return transportOf(address) === 'webrtc'
      return isPublic(host) || vouched.has(socketOf(address)) || (!isExposed && LOCAL.test(host))
    },
    within: contact => ({
      key: contact.key,
      addresses: listed(contact).flatMap(address => (reach.mayDial(address) ? [address.bytes] : []))
    }),
    vouch(contacts) {
      for (const address of contacts.flatMap(listed)) vouched.set(socketOf(address), true)
    },
    invited(contacts) {
      if (contacts.flatMap(listed).some(address => isPublic(hostOf(address) ?? ''))) reach.expose()
      else reach.vouch(contacts)
    },
    met(remote, claimed = []) {
      const host = hostOf(remote)
      if (host === undefined) return
      if (!isNear(host)) return reach.expose()
      for (const address of claimed) if (hostOf(address) === host) vouched.set(socketOf(address), true)
    },
    expose() {
      if (isExposed) return
      isExposed = true
      for (const listener of listeners) listener()
    },
    onExposed: listener => void listeners.push(listener)
  }
  return reach
}

/** Feeds `reach` from the node's connections. Each peer tells those it meets, since it will pass on what it hears. */
export async function watchReach(node: Libp2p, reach: Reach): Promise<void> {
  const tell = (connection: Connection): void => {
    if (!reach.isExposed || connection.limits) return
    within(NOTICE_MS, undefined, async signal => {
      await (await connection.newStream(EXPOSED_PROTOCOL, { signal })).close({ signal })
    }).catch(ignore)
  }
  reach.onExposed(() => node.getConnections().forEach(tell))
  node.addEventListener('connection:open', ({ detail }) => {
    tell(detail)
    // A stranger at a private world's door is no peer of it, and is not heard.
    admission(node, detail).then(() => reach.met(detail.remoteAddr), ignore)
  })
  node.addEventListener('peer:identify', ({ detail }) => reach.met(detail.connection.remoteAddr, detail.listenAddrs))
  await node.handle(
    EXPOSED_PROTOCOL,
    stream => {
      reach.expose()
      return stream.close()
    },
    { maxInboundStreams: 2 }
  )
}
