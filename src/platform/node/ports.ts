// Which ports a Node peer listens on, and under which IP addresses others find them.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { createServer, isIPv6, type AddressInfo } from 'node:net'
import { networkInterfaces } from 'node:os'
import { VorldError } from '../../api/errors.js'
import type { Ports } from '../../storage/store.js'
import { isMuted } from '../../net/patches/ice-listener.js'

/** Peer records are gossiped, and every address that fails costs a dialler seconds. */
const MAX_HOSTS = 2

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
    held.push(await probe(kind, host, port))
    return held[held.length - 1].port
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

/** For a wildcard, the machine's own addresses; loopback only if it has no other. */
export function reachableHosts(host: string, interfaces = networkInterfaces): string[] {
  if (host !== '0.0.0.0' && host !== '::') return [host]
  const family = host === '::' ? 'IPv6' : 'IPv4'
  // Bridges for containers and virtual machines lead nowhere from outside, so they come last.
  const isBridge = (name: string): number => Number(/^(docker|br-|veth|virbr|vmnet|vboxnet|vEthernet)/.test(name))
  const hosts = Object.entries(interfaces())
    .sort(([a], [b]) => isBridge(a) - isBridge(b))
    .flatMap(([, addresses]) => addresses ?? [])
    .filter(entry => entry.family === family && !entry.internal && !/^(169\.254\.|fe80:)/.test(entry.address))
    .map(entry => entry.address)
  return hosts.length > 0 ? hosts.slice(0, MAX_HOSTS) : [family === 'IPv6' ? '::1' : '127.0.0.1']
}
