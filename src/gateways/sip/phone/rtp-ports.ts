// A call's two ports: an even one for RTP, and the next for RTCP.
import { randomInt } from 'node:crypto'
import { createSocket, type Socket } from 'node:dgram'
import { VorldError } from '../../../api/errors.js'
import { ignore } from '../../../async/signals.js'
import { bind } from '../../udp.js'

export type PortRange = [low: number, high: number]
export type SocketPair = [rtp: Socket, rtcp: Socket]

const MAX_TRIES = 200

export const pairsIn = ([low, high]: PortRange): number => Math.floor((high + 1) / 2) - Math.ceil(low / 2)

async function open(host: string, port: number): Promise<Socket> {
  const socket = createSocket('udp4')
  await bind(socket, { host, port }, 'RTP')
  // A packet that cannot be sent is lost like any other.
  return socket.on('error', ignore)
}

/** It begins at a random pair, so that a call's ports cannot be told from the last one's. */
export async function openPair(host: string, range: PortRange): Promise<SocketPair> {
  const count = pairsIn(range)
  const first = randomInt(count)
  for (let tries = 0; tries < Math.min(count, MAX_TRIES); tries++) {
    const port = 2 * (Math.ceil(range[0] / 2) + ((first + tries) % count))
    const [rtp, rtcp] = await Promise.all([port, port + 1].map(one => open(host, one).catch(() => undefined)))
    if (rtp && rtcp) return [rtp, rtcp]
    ;(rtp ?? rtcp)?.close()
  }
  throw new VorldError('port-taken', `no two UDP ports from ${range[0]} to ${range[1]} are free`)
}
