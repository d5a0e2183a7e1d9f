// UDP datagrams in and out of captured packets.
import { BoundedMap } from '../../../model/bounded-map.js'
import type { Endpoint } from '../../udp.js'

export const RAW_IP = 101
const ETHERNET = 1
/** Bytes before the IP header, by link type: BSD's loopback, plain IP, and Linux's "any" interface. */
const LINK_BYTES = new Map([
  [0, 4],
  [108, 4],
  [12, 0],
  [RAW_IP, 0],
  [228, 0],
  [229, 0],
  [113, 16],
  [276, 20]
])
const VLAN_TAGS = [0x8100, 0x88a8]
const IP_TYPES = [0x0800, 0x86dd]
const [IPV4_WITHOUT_OPTIONS, HOP_LIMIT, UDP] = [0x45, 64, 17]
const [IPV4_BYTES, IPV6_BYTES, UDP_BYTES] = [20, 40, 8]
const MAX_UNFINISHED = 256

export const isKnownLink = (linkType: number): boolean => linkType === ETHERNET || LINK_BYTES.has(linkType)

/** Returns a function that gives a packet's UDP payload, if it has one or completes one. */
export function createUnwrapper(): (linkType: number, packet: Buffer) => Buffer | undefined {
  const unfinished = new BoundedMap<string, Buffer>(MAX_UNFINISHED)

  /** Fragments are joined if they come in order, as they do on one network. */
  function fromIpv4(ip: Buffer): Buffer | undefined {
    const part = ip.subarray(4 * (ip[0] & 15), ip.readUInt16BE(2) || ip.length)
    const [hasMore, offset] = [(ip[6] & 0x20) !== 0, 8 * (ip.readUInt16BE(6) & 0x1fff)]
    if (!hasMore && offset === 0) return part
    const key = ip.toString('hex', 4, 6) + ip.toString('hex', 12, 20)
    const before = (offset > 0 && unfinished.get(key)) || Buffer.alloc(0)
    unfinished.delete(key)
    if (before.length !== offset) return undefined
    const joined = Buffer.concat([before, part])
    return hasMore ? void unfinished.set(key, joined) : joined
  }

  return (linkType, packet) => {
    const ip = packet.subarray(linkType === ETHERNET ? ethernetBytes(packet) : LINK_BYTES.get(linkType))
    if (ip.length < IPV4_BYTES) return undefined
    const version = ip[0] >> 4
    const udp =
      version === 4 && ip[9] === UDP ? fromIpv4(ip) : version === 6 && ip[6] === UDP && ip.subarray(IPV6_BYTES)
    return udp && udp.length > UDP_BYTES ? udp.subarray(UDP_BYTES, udp.readUInt16BE(4)) : undefined
  }
}

/** The length of the Ethernet header; for a frame without IP, of the whole frame. */
function ethernetBytes(packet: Buffer): number {
  let at = 12
  while (at + 2 <= packet.length && VLAN_TAGS.includes(packet.readUInt16BE(at))) at += 4
  return at + 2 <= packet.length && IP_TYPES.includes(packet.readUInt16BE(at)) ? at + 2 : packet.length
}

export function wrapped(datagram: Uint8Array, from: Endpoint, to: Endpoint): Buffer {
  const packet = Buffer.concat([Buffer.alloc(IPV4_BYTES + UDP_BYTES), datagram])
  packet[0] = IPV4_WITHOUT_OPTIONS
  packet.set([HOP_LIMIT, UDP], 8)
  packet.set(`${from.host}.${to.host}`.split('.').map(Number), 12)
  packet.writeUInt16BE(packet.length, 2)
  let sum = 0
  for (let at = 0; at < IPV4_BYTES; at += 2) sum += packet.readUInt16BE(at)
  packet.writeUInt16BE(0xffff - (sum % 0xffff), 10)
  for (const [index, value] of [from.port, to.port, UDP_BYTES + datagram.length].entries())
    packet.writeUInt16BE(value, IPV4_BYTES + 2 * index)
  return packet
}
