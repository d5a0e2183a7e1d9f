// Between the overlay's contacts and libp2p's peer ids and multiaddrs.
import { publicKeyFromRaw } from '@libp2p/crypto/keys'
import type { PeerId } from '@libp2p/interface'
import { peerIdFromPublicKey } from '@libp2p/peer-id'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { MAX_ADDRESS_BYTES, MAX_ADDRESSES, type Contact } from '../../../overlay/index.js'

export type Transport = 'tcp' | 'websockets' | 'secure-websockets' | 'webrtc-direct' | 'webrtc'

/** Addresses come from strangers. Only these shapes are ever dialled: no Unix sockets, and no relay chains. */
const SHAPES: Array<[Transport, RegExp]> = [
  ['tcp', /^ip[46] tcp( p2p)?$/],
  ['websockets', /^ip[46] tcp ws( p2p)?$/],
  ['secure-websockets', /^(ip[46]|dns) tcp tls ws( http-path)?( p2p)?$/],
  ['webrtc-direct', /^ip[46] udp webrtc-direct( certhash)?( p2p)?$/],
  ['webrtc', /^(p2p p2p-circuit )?webrtc p2p$/]
]

/** A URL would read a name whose last label is a number as an IP address, and no look-up would check it. */
const DNS_NAME = /^([a-z\d_-]+\.)*[a-z][a-z\d-]*$/

/** The DNS name of an address that has one. */
export const nameOf = (address: Multiaddr): string | undefined =>
  address.getComponents().find(({ name }) => name === 'dns')?.value

export function transportOf(address: Multiaddr): Transport | undefined {
  if (!DNS_NAME.test(nameOf(address) ?? 'none')) return undefined
  const names = address.getComponents().map(({ name }) => name)
  return SHAPES.find(([, shape]) => shape.test(names.join(' ')))?.[0]
}

export const isWebSocket = (address: Multiaddr): boolean => transportOf(address)?.endsWith('websockets') ?? false

/** The first part of a multiaddr, for an IP address or a name. */
export function baseOf(host: string): string {
  return `/${host.includes(':') ? 'ip6' : /^[\d.]+$/.test(host) ? 'ip4' : 'dns'}/${host}`
}

/** A URL's host, without the brackets around an IPv6 address. */
export const hostIn = ({ hostname }: Pick<URL, 'hostname'>): string => hostname.replace(/^\[|\]$/g, '')

/** The secure WebSockets at an HTTPS URL. */
export function addressAt(url: URL): Multiaddr {
  const path = url.pathname === '/' ? '' : `/http-path/${encodeURIComponent(url.pathname.slice(1))}`
  return multiaddr(`${baseOf(hostIn(url))}/tcp/${url.port || 443}/tls/ws${path}`)
}

/** For an address of WebSockets, secure or plain. */
export function urlOf(address: Multiaddr): URL {
  const url = new URL(`${transportOf(address) === 'websockets' ? 'ws' : 'wss'}://${describe(address)}`)
  url.pathname = address.getComponents().find(({ name }) => name === 'http-path')?.value ?? '/'
  return url
}

export function peerIdOf(key: Uint8Array): PeerId {
  // libp2p hands the whole buffer behind a key to Web Crypto, so the key must not be a view.
  return peerIdFromPublicKey(publicKeyFromRaw(new Uint8Array(key)))
}

export function keyOf(peer: PeerId): Uint8Array | undefined {
  return peer.type === 'Ed25519' ? peer.publicKey.raw : undefined
}

function bare(address: Multiaddr): Multiaddr {
  return multiaddr(address.getComponents().filter(({ name }) => name !== 'p2p'))
}

function parse(bytes: Uint8Array): Multiaddr[] {
  try {
    return [multiaddr(multiaddr(bytes).toString())]
  } catch {
    return []
  }
}

/** The contact's addresses that use one of `transports`, in that order, with no peer id. */
export function addressesOf(contact: Contact, transports: readonly Transport[]): Multiaddr[] {
  const addresses = contact.addresses.flatMap(parse)
  return transports.flatMap(transport => addresses.filter(address => transportOf(address) === transport)).map(bare)
}

/** Undefined for a peer that nobody could dial. */
export function contactOf(peer: PeerId, known: readonly Multiaddr[]): Contact | undefined {
  const key = keyOf(peer)
  const addresses = known
    .filter(address => ![undefined, 'webrtc'].includes(transportOf(address)))
    .map(address => bare(address).bytes)
    .filter(bytes => bytes.length <= MAX_ADDRESS_BYTES)
    .slice(-MAX_ADDRESSES)
  return key && addresses.length > 0 ? { key, addresses } : undefined
}

/** `host:port`, for messages. */
export function describe(address: Multiaddr): string {
  const [host, port] = address.getComponents()
  return `${host.name === 'ip6' ? `[${host.value}]` : host.value}:${port.value}`
}
