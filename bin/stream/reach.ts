// Which addresses a viewer's Chromium may use. None of them is the viewer's to choose, but for a public one of its own.
import { lookup } from 'node:dns'
import { isIP, type LookupFunction } from 'node:net'
import { networkInterfaces } from 'node:os'
import { addressesOf, hostIn, isWebSocket, urlOf } from '../../src/net/node/addresses.js'
import { iceServerOf } from '../../src/net/node/ice-servers.js'
import { isPublic } from '../../src/net/node/reach.js'
import type { Entered } from '../../src/peer/enter.js'
import { isLoopback } from '../../src/platform/node/ports.js'
import { lookUpPublic } from '../../src/platform/node/websocket-dialler.js'

const MAX_CANDIDATES = 16

export function isOwn(host: string): boolean {
  const isListed = Object.values(networkInterfaces()).some(entries => entries?.some(({ address }) => address === host))
  return isListed || isLoopback(host)
}

/** A public IP address, and not one of this machine's. */
export function isAbroad(host: string): boolean {
  // An IPv6 address can be spelt in many ways.
  const canonical = isIP(host) === 6 ? hostIn(URL.parse(`http://[${host}]`) ?? { hostname: '::' }) : host
  return isIP(host) !== 0 && isPublic(canonical) && !isOwn(canonical)
}

/** A server that is not trusted was named by the world's founder, and must not lead into this machine's network. */
export interface Server {
  url: URL
  isTrusted: boolean
}

const turnUrlsOf = (iceServers: readonly string[]): URL[] =>
  iceServers
    .flatMap(server => iceServerOf(server).urls)
    .filter(url => url.startsWith('turn'))
    .map(url => new URL(url.replace(':', '://')))

/** The servers that the stream's own peer has learnt of from the world, and would itself dial. */
export async function serversOf({ node, driver, reach, peer }: Entered, ownIce: readonly string[]): Promise<Server[]> {
  const neighbours = driver.overlay.neighbourhood().peers.flatMap(({ peerRecord }) => peerRecord ?? [])
  const others = [
    ...neighbours.flatMap(contact => addressesOf(contact, ['websockets', 'secure-websockets'])),
    ...(await node.peerStore.all()).flatMap(({ addresses }) => addresses.map(({ multiaddr }) => multiaddr))
  ]
  const peers = [...node.getMultiaddrs(), ...others.filter(address => reach.mayDial(address))].filter(isWebSocket)
  return [
    ...[...peers.map(urlOf), ...turnUrlsOf(ownIce)].map(url => ({ url, isTrusted: true })),
    ...peer.network.rendezvous.map(url => ({ url: new URL(url), isTrusted: reach.trustsRelay(url) })),
    ...turnUrlsOf(peer.network.iceServers).map(url => ({ url, isTrusted: !reach.isExposed }))
  ]
}

const USUAL_PORTS: Record<string, number> = { 'ws:': 80, 'wss:': 443, 'turn:': 3478, 'turns:': 5349 }

export const leadsTo = (url: URL, host: string, port: number): boolean =>
  hostIn(url) === host && Number(url.port || USUAL_PORTS[url.protocol]) === port

/** How to resolve a host that may be reached. `isExposed` says that the world has public addresses. */
export function lookUpFor(
  servers: readonly Server[],
  isExposed: boolean,
  host: string,
  port: number
): LookupFunction | undefined {
  const named = servers.filter(({ url }) => leadsTo(url, host, port))
  if (named.some(({ isTrusted }) => isTrusted) || (isExposed && isAbroad(host))) return lookup
  return named.length > 0 && isIP(host) === 0 ? lookUpPublic : undefined
}

/** A session description with only those UDP candidates that pass. */
export function withCandidates(sdp: string, passes: (address: string, type: string) => boolean): string {
  let count = 0
  const isKept = (line: string): boolean => {
    if (!/candidate[: ]/i.test(line)) return true
    const [, address, type] = /^a=candidate:\S+ \d+ udp \d+ (\S+) \d+ typ (\w+)/i.exec(line) ?? []
    return address !== undefined && passes(address, type) && ++count <= MAX_CANDIDATES
  }
  return sdp
    .split(/\r?\n|\r/)
    .filter(isKept)
    .join('\r\n')
}
