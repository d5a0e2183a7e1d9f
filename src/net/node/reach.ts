// Which addresses a peer may dial. Peer records and DHT answers are passed on, so nobody can tell who first named an
// address, and a stranger could make a peer probe its own network. So once a world has a peer beyond the local network,
// only public addresses are dialled, and those local ones that the user gave or that a local peer gave for itself.
// A name may stand for any address, so it too needs the user's word.
import type { Connection, Libp2p } from '@libp2p/interface'
import { isPrivateIp } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Contact } from '../../../overlay/index.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { ignore, within } from '../../async/signals.js'
import { addressesOf, nameOf, transportOf } from './addresses.js'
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

/** An IPv4-mapped address counts as IPv4. Undefined for a name, and for a relay's circuit. */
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
export const isLocal = (host: string): boolean => LOCAL.test(host) && /^[\d.]+$|:/.test(host)
const isNear = (host: string): boolean => LOCAL.test(host) || LINK_LOCAL.test(host)

/** Host, transport protocol and port. */
function socketOf(address: Multiaddr): string {
  const { name, value } = address.getComponents().at(1) ?? {}
  return `${hostOf(address) ?? nameOf(address)} ${name} ${value}`
}

const listed = (contact: Contact): Multiaddr[] =>
  addressesOf(contact, ['tcp', 'websockets', 'secure-websockets', 'webrtc-direct'])

/** An IP address, or a name. */
const hostOfUrl = (url: string): string =>
  new URL(url).hostname.replace(/^\[|\]$/g, '').replace(/^(.*\.)?localhost\.?$/, '127.0.0.1')
const isLocalUrl = (url: string): boolean => /^[\d.]+$|:/.test(hostOfUrl(url)) && !isPublic(hostOfUrl(url))

export class Reach {
  /** It has been told to meet peers on other machines by WebRTC, so ICE may not stay on loopback. */
  isOutward = false
  private readonly vouchedRelays = new Set<string>()
  private readonly vouched = new BoundedMap<string, true>(MAX_VOUCHED)
  private readonly listeners: Array<() => void> = []

  /** `isExposed` once this peer knows that its world has, or had, a peer beyond the local network. Set it by `expose`. */
  constructor(public isExposed = false) {}

  mayDial(address: Multiaddr): boolean {
    if (nameOf(address)) return this.vouched.has(socketOf(address))
    const host = hostOf(address)
    if (host === undefined) return transportOf(address) === 'webrtc'
    return isPublic(host) || this.vouched.has(socketOf(address)) || (!this.isExposed && LOCAL.test(host))
  }

  /** The contact with only the addresses that may be dialled. */
  within(contact: Contact): Contact {
    return { key: contact.key, addresses: listed(contact).flatMap(one => (this.mayDial(one) ? [one.bytes] : [])) }
  }

  /** For contacts from this peer's own store. */
  vouch(contacts: readonly Contact[]): void {
    for (const address of contacts.flatMap(listed)) this.vouched.set(socketOf(address), true)
  }

  /**
   * An invite with a public address or a name may come from a stranger, so its local addresses are hearsay. Any other is
   * trusted as the user's own. The user has chosen to dial its names, which may be of the local network.
   */
  invited(contacts: readonly Contact[]): void {
    const addresses = contacts.flatMap(listed)
    const named = addresses.filter(nameOf)
    for (const address of named) this.vouched.set(socketOf(address), true)
    if (named.length > 0 || addresses.some(address => isPublic(hostOf(address) ?? ''))) this.expose()
    else this.vouch(contacts)
  }

  /** A connection from or to `remote` has opened, and its peer listens at `claimed`. */
  met(remote: Multiaddr, claimed: readonly Multiaddr[] = []): void {
    if (nameOf(remote)) return this.expose()
    const host = hostOf(remote)
    if (host === undefined) return
    if (!isNear(host)) return this.expose()
    for (const address of claimed) if (hostOf(address) === host) this.vouched.set(socketOf(address), true)
  }

  /** As with addresses, local relays are trusted from the user, or from an invite or store that names no other. */
  takeRelays(urls: readonly string[], source: 'user' | 'start' | 'peer'): void {
    const isLocal = urls.every(isLocalUrl)
    if (source === 'user' || (source === 'start' && isLocal)) for (const url of urls) this.vouchedRelays.add(url)
    this.isOutward ||= urls.some(url => !/^(127\.[\d.]+|::1)$/.test(hostOfUrl(url)))
    if (!isLocal) this.expose()
  }

  mayUseRelay(url: string): boolean {
    return !isLocalUrl(url) || this.trustsRelay(url)
  }

  /** Whether it may lie in this peer's own network. */
  trustsRelay(url: string): boolean {
    return !this.isExposed || this.vouchedRelays.has(url)
  }

  /** For a code, which may go to anyone anywhere. */
  goOutward(): void {
    this.isOutward = true
    this.expose()
  }

  expose(): void {
    if (this.isExposed) return
    this.isExposed = true
    for (const listener of this.listeners) listener()
  }

  onExposed(listener: () => void): void {
    this.listeners.push(listener)
  }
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
    // Only a peer that is admitted counts.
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
