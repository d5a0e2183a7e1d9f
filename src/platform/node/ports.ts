// Which ports a Node peer listens on, and under which IP addresses others find them.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { createServer, isIPv6, type AddressInfo } from 'node:net'
import { networkInterfaces } from 'node:os'
import { VorldError } from '../../api/errors.js'
import { isPublic } from '../../net/node/reach.js'
import type { Ports } from '../../storage/store.js'
import { isMuted } from '../../net/patches/ice-listener.js'

/** Peer records are gossiped, and every address that fails costs a dialler seconds. */
const MAX_HOSTS = 2

/** The Fetch standard's bad ports, to which browsers open no page and no WebSocket. */
const BAD_PORTS = new Set(
  `1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119 123 135 137
  139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636 989 990 993 995 1719 1720 1723
  2049 3659 4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697 10080`
    .split(/\s+/)
    .map(Number)
)
/** Below 1024, Chromium's WebRTC takes only these, and only at a public address. */
const LOW_WEBRTC_PORTS = [53, 80, 443]
const CONTAINERS = /^(docker|br-|veth|virbr|lx[cd]br|cni|podman|vmnet|vboxnet|bridge\d{3})|vEthernet|VMware|VirtualBox/
/** The host's side of VMware's and VirtualBox's networks, which Windows may call just "Ethernet 2". */
const CONTAINER_MACS = /^(00:50:56:c0|0a:00:27):/
const TUNNELS = /^(u?tun|tap|wg|zt|ipsec)|tailscale|ZeroTier|VPN/i

export const isBadPort = (port: number): boolean => BAD_PORTS.has(port)

/** What browsers will refuse of a peer whose page is at `url`, and whose WebRTC is at `host` and `udp`. */
export function portWarning(url: URL, host: string, udp: number): string | undefined {
  if (isBadPort(Number(url.port))) return `Browsers refuse port ${url.port}, so no page can join there; choose another.`
  if (udp >= 1024 || (LOW_WEBRTC_PORTS.includes(udp) && isPublic(host))) return undefined
  return `Browsers refuse WebRTC at port ${udp} of ${host}, which a page on a static host may need; choose a port from 1024 up.`
}

/** Where a router passes WebSockets and WebRTC-direct in. Plain TCP is not forwarded, so Node peers use WebSockets too. */
export interface Forwarded extends Omit<Ports, 'tcp'> {
  host: string
}

interface Probe {
  port: number
  release: () => Promise<void>
}

async function probe(kind: 'tcp' | 'udp', host: string, port: number): Promise<Probe> {
  const socket =
    kind === 'tcp'
      ? createServer(visitor => visitor.destroy()).listen(port, host)
      : createSocket(isIPv6(host) ? 'udp6' : 'udp4').bind(port, host)
  const release = (): Promise<void> => new Promise(resolve => socket.close(() => resolve()))
  try {
    await once(socket, 'listening')
  } catch (error) {
    await release()
    throw error
  }
  return { port: (socket.address() as AddressInfo).port, release }
}

/** The kept ports where they are still free, else any. Only `asked`, the user's own choice for `web`, can fail.
 * UDP takes the same number if it can, so that one forwarded port serves both. */
export async function choosePorts(host: string, asked: number | undefined, kept: Ports | undefined): Promise<Ports> {
  const held: Probe[] = []
  const hold = async (kind: 'tcp' | 'udp', port: number): Promise<number> => {
    if (kind === 'udp' && isMuted(host, port)) return port
    const found = await probe(kind, host, port)
    held.push(found)
    return port === 0 && isBadPort(found.port) ? hold(kind, 0) : found.port
  }
  const prefer = (kind: 'tcp' | 'udp', port = 0): Promise<number> => hold(kind, port).catch(() => hold(kind, 0))
  try {
    const web = await (asked === undefined ? prefer('tcp', kept?.web) : hold('tcp', asked))
    return { web, tcp: await prefer('tcp', kept?.tcp), udp: await prefer('udp', asked || kept?.udp) }
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException
    if (code === 'EADDRINUSE' || code === 'EACCES') {
      const why = code === 'EACCES' ? 'needs more privileges' : 'is taken by another program'
      throw new VorldError('port-taken', `Port ${asked} on ${host} ${why}; choose another.`, { cause })
    }
    throw new VorldError('bad-option', `This machine cannot listen on the host ${host} (${code}).`, { cause })
  } finally {
    await Promise.all(held.map(({ release }) => release()))
  }
}

/** An IPv6 address may stand in brackets, as in a URL. */
export const isLoopback = (host: string): boolean => /^(127\.|\[?::1\]?$)/.test(host)

/** Adapters for containers and virtual machines lead nowhere from outside, and a tunnel leads only to its own members. */
function rankOf(name: string, mac: string): number {
  if (CONTAINERS.test(name) || CONTAINER_MACS.test(mac)) return 2
  return Number(TUNNELS.test(name))
}

/** For a wildcard, the machine's own addresses; loopback only if it has no other. */
export function reachableHosts(host: string, interfaces = networkInterfaces): string[] {
  if (host !== '0.0.0.0' && host !== '::') return [host]
  const family = host === '::' ? 'IPv6' : 'IPv4'
  const hosts = Object.entries(interfaces())
    .flatMap(([name, entries = []]) => entries.map(entry => ({ ...entry, rank: rankOf(name, entry.mac) })))
    .sort((a, b) => a.rank - b.rank)
    .filter(entry => entry.family === family && !entry.internal && !/^(169\.254\.|fe80:)/.test(entry.address))
    .map(entry => entry.address)
  return hosts.length > 0 ? hosts.slice(0, MAX_HOSTS) : [family === 'IPv6' ? '::1' : '127.0.0.1']
}
