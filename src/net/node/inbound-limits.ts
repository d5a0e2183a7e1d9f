// Bounds on those who dial this peer: a handshake costs 19 ms of CPU, and connections are few.
import type { Multiaddr } from '@multiformats/multiaddr'
import { KeyedBuckets, type Rate } from '../../../overlay/index.js'
import { hostOf } from './reach.js'

/** A classroom behind one address arrives all at once. */
export const HOST_RATE: Rate = { burst: 64, perSecond: 4 }
export const MAX_PER_HOST = 96
/** Signalling takes two connections, and may be tried twice. */
export const PEER_RATE: Rate = { burst: 16, perSecond: 1 }
export const MAX_PER_PEER = 8

/** Whoever has one IPv6 address has its whole /64. Undefined for this machine, whose bots all share one address. */
export function networkOf(address: Multiaddr): string | undefined {
  const host = hostOf(address)
  if (host === undefined || host === '::1' || host.startsWith('127.')) return undefined
  if (!host.includes(':')) return host
  const [head, tail = []] = host.split('::').map(half => half.split(':').filter(Boolean))
  const zeros = Array.from({ length: 8 - head.length - tail.length }, () => '0')
  return [...head, ...zeros, ...tail].slice(0, 4).join(':')
}

/** The function says whether `who`, which has `held` connections already, may have one more. */
export function limitArrivals(rate: Rate, max: number): (now: number, who: string, held: number) => boolean {
  const buckets = new KeyedBuckets<string>(rate)
  return (now, who, held) => buckets.take(now, who) && held < max
}
