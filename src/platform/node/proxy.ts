// Whom a WebSocket comes from, when a reverse proxy may stand in between. A proxy is often on loopback, and its visitors
// must not pass for local: they would have no limit on arrivals, and could make this peer probe its own network.
import type { IncomingMessage } from 'node:http'
import { isIP } from 'node:net'
import { multiaddr } from '@multiformats/multiaddr'
import { baseOf } from '../../net/node/addresses.js'
import { hostOf, isPublic } from '../../net/node/reach.js'

/** It is not local and is never dialled, and all who come from it share one host's limits. */
const UNKNOWN = '0.0.0.0'
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-real-ip', 'via']

interface Proxy {
  /** Whether the peer has a public URL. A proxy need not add any header, nor even end TLS. */
  isExpected: boolean
  /** The address of one that appends its visitor's to X-Forwarded-For. Others pass on whatever a visitor claims. */
  trusted?: string
}

const canonical = (ip = ''): string | undefined =>
  isIP(ip) && !ip.includes('%') ? hostOf(multiaddr(baseOf(ip))) : undefined

export function sourceOf(
  { headers, socket }: Pick<IncomingMessage, 'headers'> & { socket: { remoteAddress?: string } },
  { isExpected, trusted }: Proxy
): string {
  const from = canonical(socket.remoteAddress?.split('%')[0]) ?? UNKNOWN
  if (from === canonical(trusted)) {
    const visitor = canonical(String(headers['x-forwarded-for']).split(',').at(-1)?.trim())
    return visitor !== undefined && isPublic(visitor) ? visitor : UNKNOWN
  }
  const isProxied = isExpected || PROXY_HEADERS.some(name => name in headers)
  return isProxied && !isPublic(from) ? UNKNOWN : from
}
