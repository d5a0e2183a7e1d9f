// What opens a peer to others, as far as loopback can show it. The lab has the rest.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { adviceFor } from '../src/admin/doctor/advice.js'
import type { Findings } from '../src/admin/doctor/examine.js'
import { freePort, vorld } from './processes.js'
import { startPeer } from './rpc-peer.js'

/** Tells every asker that it comes from 192.0.2.1:32853, in the bytes of RFC 5769's sample. */
async function startStun(): Promise<string> {
  const socket = createSocket('udp4')
  onTestFinished(() => void socket.close())
  socket.on('message', (request, { port, address }) => {
    const mapped = Buffer.from('002000080001a147e112a643', 'hex')
    socket.send(Buffer.concat([Buffer.of(1, 1, 0, mapped.length), request.subarray(4, 20), mapped]), port, address)
  })
  await once(socket.bind(0, '127.0.0.1'), 'listening')
  return `stun:127.0.0.1:${socket.address().port}`
}

test("the doctor is dialled back by an invite's peer, and asks the STUN server that it is given", async () => {
  const [contact, url] = await Promise.all([startPeer([]), startStun()])
  const { code, stdout } = await vorld('doctor', '--json', '--join', contact.ready.invite, '--ice-server', url)
  expect(code).toBe(0)
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'this-machine',
    joining: { host: '127.0.0.1', isReached: true },
    servers: [{ url, seen: '192.0.2.1:32853' }]
  })
})

const [HOME, OUTSIDE] = ['192.168.1.2', '44.0.0.7']
const called = (isReached: boolean) => ({ joining: { host: OUTSIDE, isReached } })
const seenAt = (...ports: number[]) => ({ servers: ports.map(port => ({ url: 'stun:', seen: `${OUTSIDE}:${port}` })) })

test.each<[string, Partial<Findings>, string]>([
  ['local-network', {}, HOME],
  ['behind-nat', called(false), `--announce ${OUTSIDE}`],
  ['behind-nat', seenAt(5, 5), 'can punch'],
  ['behind-nat', seenAt(5, 6), 'turn:'],
  ['unannounced', called(true), `--announce ${OUTSIDE}`],
  ['blocked', { announce: OUTSIDE, ...called(false) }, 'port 4400'],
  ['untested', { hosts: [OUTSIDE] }, '--join'],
  ['reachable', { announce: OUTSIDE, ...called(true) }, 'can reach you']
])('the verdict is %s for %j', (expected, findings, advice) => {
  const { verdict, lines } = adviceFor({ hasWebRtc: true, hosts: [HOME], port: 4400, servers: [], ...findings })
  expect(verdict).toBe(expected)
  expect(lines.join('\n')).toContain(advice)
})

test('an announced address goes into the link, and needs a port', async () => {
  const port = String(await freePort())
  const flags = ['--host', '127.0.0.1', '--announce', '127.0.0.2']
  expect(new URL((await startPeer([...flags, '--port', port])).ready.url).host).toBe(`127.0.0.2:${port}`)
  expect(await vorld('peer', ...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining('needs the port') })
})
