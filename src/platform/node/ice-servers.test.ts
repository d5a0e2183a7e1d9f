import { createHash, createHmac } from 'node:crypto'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { expect, onTestFinished, test, vi } from 'vitest'
import { eventually, startPeer, unlistening } from '../../testing/peers.js'

const [USERNAME, MESSAGE_INTEGRITY] = [0x06, 0x08]
/** ERROR-CODE 401, REALM `test` and NONCE `once`, of RFC 8489. */
const CHALLENGE = Buffer.from('00090004' + '00000401' + '00140004' + '74657374' + '00150004' + '6f6e6365', 'hex')

/** A TURN server that only asks for credentials. `users` fills with those who prove that they know the password. */
async function startChallenger(password: string): Promise<{ port: number; users: Set<string> }> {
  const [socket, users] = [createSocket('udp4'), new Set<string>()]
  socket.on('message', (request, from) => {
    let user = ''
    for (let at = 20; at < request.length; at += 4 + 4 * Math.ceil(request.readUInt16BE(at + 2) / 4)) {
      const value = request.subarray(at + 4, at + 4 + request.readUInt16BE(at + 2))
      if (request.readUInt16BE(at) === USERNAME) user = value.toString()
      if (request.readUInt16BE(at) !== MESSAGE_INTEGRITY) continue
      const signed = Buffer.from(request.subarray(0, at))
      signed.writeUInt16BE(at + 4, 2)
      const key = createHash('md5').update(`${user}:test:${password}`).digest()
      if (createHmac('sha1', key).update(signed).digest().equals(value)) users.add(user)
    }
    const head = Buffer.concat([Buffer.of(1, 0x10 | request[1], 0, CHALLENGE.length), request.subarray(4, 20)])
    if (!user) socket.send([head, CHALLENGE], from.port, from.address)
  })
  await once(socket.bind(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void socket.close())
  return { port: socket.address().port, users }
}

test('Node peers log in to TURN, and link by WebRTC with one warning of the servers that they cannot use', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockReturnValue()
  const { port, users } = await startChallenger('a+b/c=@%41')
  const server = `127.0.0.1:${port}`
  const turn = `1800000000:ada:a+b/c=@%2541@${server}`
  const iceServers = [`stuns:${server}`, `turns:${turn}`, `turn:${turn}?transport=tcp`, `turn:${turn}`]
  const { invite } = await startPeer()
  const peer = await startPeer({ invite, iceServers }, unlistening)
  await startPeer({ invite, iceServers }, unlistening)
  await eventually(() => expect([peer.stats().transports.webrtc, ...users]).toEqual([1, '1800000000:ada']))
  const skipped = `stuns:${server} and turns:${server} and turn:${server}?transport=tcp`
  expect(warn.mock.calls).toEqual([[`Vorld skips ${skipped}: in Node, STUN and TURN work only over UDP.`]])
})
