// Asks STUN servers (RFC 8489) how one UDP socket looks from outside.
import { randomBytes } from 'node:crypto'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { ignore } from '../../async/signals.js'

const COOKIE = Buffer.from('2112a442', 'hex')
const [BINDING_REQUEST, BINDING_ANSWER, MAPPED_ADDRESS] = [0x0001, 0x0101, 0x0020]
const HEAD_BYTES = 20
const [TRIES, TRY_MS] = [6, 500]
const USUAL_PORT = 3478

/** `HOST:PORT`, if it is an answer that gives one in IPv4. */
function mappedIn(answer: Buffer): string | undefined {
  if (answer.length < HEAD_BYTES || answer.readUInt16BE(0) !== BINDING_ANSWER) return undefined
  for (let at = HEAD_BYTES; at + 12 <= answer.length; at += 4 + 4 * Math.ceil(answer.readUInt16BE(at + 2) / 4)) {
    if (answer.readUInt16BE(at) !== MAPPED_ADDRESS || answer[at + 5] !== 1) continue
    const host = answer.subarray(at + 8, at + 12).map((byte, index) => byte ^ COOKIE[index])
    return `${host.join('.')}:${answer.readUInt16BE(at + 6) ^ COOKIE.readUInt16BE(0)}`
  }
  return undefined
}

/** For each of `servers`, which are URLs, the address that it sees; null if it does not answer. */
export async function askStun(servers: readonly string[]): Promise<Array<string | null>> {
  if (servers.length === 0) return []
  const socket = createSocket('udp4').on('error', ignore)
  await once(socket.bind(0), 'listening')
  const asks = servers.map(url => {
    const [, host, port = USUAL_PORT] = /^\w+:(.*?)(?::(\d+))?(?:\?.*)?$/.exec(url)!
    const request = Buffer.concat([Buffer.of(0, BINDING_REQUEST, 0, 0), COOKIE, randomBytes(12)])
    return { host, port: Number(port), request, seen: null as string | null }
  })
  socket.on('message', answer => {
    const ask = asks.find(({ request }) => request.subarray(4).equals(answer.subarray(4, HEAD_BYTES)))
    if (ask) ask.seen = mappedIn(answer) ?? null
  })
  for (let tries = 0; tries < TRIES && asks.some(({ seen }) => !seen); tries++) {
    for (const { request, port, host, seen } of asks)
      if (!seen && port > 0 && port < 65_536) socket.send(request, port, host, ignore)
    await delay(TRY_MS)
  }
  socket.close()
  return asks.map(({ seen }) => seen)
}
