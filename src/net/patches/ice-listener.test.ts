import { spawn } from 'node:child_process'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { eventually } from '../../testing/peers.js'
import { choosePorts } from '../../platform/node/ports.js'
import { listenForStun } from './ice-listener.js'

const HOST = '127.0.0.1'
const UFRAG = 'a'.repeat(24)

function bindingRequest(ufrag: string): Buffer {
  const attribute = (type: number, value: Buffer) =>
    Buffer.concat([Buffer.of(0, type, 0, value.length), value, Buffer.alloc(-value.length & 3)])
  const body = Buffer.concat([attribute(6, Buffer.from(`${ufrag}:${ufrag}`)), attribute(8, Buffer.alloc(20))])
  return Buffer.concat([Buffer.of(0, 1, 0, body.length, 0x21, 0x12, 0xa4, 0x42), Buffer.alloc(12), body])
}

test('a port passes on well-formed requests, and once closed serves the next peer alone', async () => {
  const socket = createSocket('udp4').bind(0, HOST)
  onTestFinished(() => void socket.close())
  const ports = await choosePorts(HOST, undefined, undefined)
  const heard: string[] = []
  for (const name of ['first', 'second']) {
    expect((await choosePorts(HOST, undefined, ports)).udp).toBe(ports.udp)
    const server = await listenForStun(HOST, ports.udp, ({ ufrag }) => heard.push(`${name} ${ufrag}`))
    expect((await choosePorts(HOST, undefined, ports)).udp).not.toBe(ports.udp)
    for (const ufrag of ['short', `${UFRAG}\n`, UFRAG]) socket.send(bindingRequest(ufrag), ports.udp, HOST)
    await eventually(() => expect(heard).toContain(`${name} ${UFRAG}`))
    await server.close()
  }
  expect(heard).toEqual([`first ${UFRAG}`, `second ${UFRAG}`])
})

test('a request to a closed port harms nothing, and the process ends by itself', async () => {
  const chosen = await Promise.all([1, 2, 3].map(() => choosePorts(HOST, undefined, undefined)))
  const [udp, ...spare] = chosen.map(({ udp }) => udp)
  const script = `
    import { createSocket } from 'node:dgram'
    import { listenForStun } from ${JSON.stringify(new URL('../../../dist/src/net/patches/ice-listener.js', import.meta.url))}
    const socket = createSocket('udp4').bind(0, '${HOST}')
    const ask = () => new Promise(sent => socket.send(Buffer.from(process.argv[1], 'hex'), ${udp}, '${HOST}', sent))
    await (await listenForStun('${HOST}', ${udp}, () => {})).close()
    await ask()
    // With several listeners, a thread that ends before it has stopped them aborts the process.
    for (const port of [${spare.join()}]) await (await listenForStun('${HOST}', port, () => {})).close()
    const { port1, port2 } = new MessageChannel()
    const again = await listenForStun('${HOST}', ${udp}, () => port1.postMessage('heard'))
    port2.once('message', message => (console.log(message), socket.close(), again.close()))
    await ask()`
  // This makes glibc fill new and freed memory, and so node-datachannel's unset flag is always wrong.
  const env = { ...process.env, MALLOC_PERTURB_: '165' }
  const args = ['--input-type=module', '--eval', script, bindingRequest(UFRAG).toString('hex')]
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] })
  onTestFinished(() => void child.kill('SIGKILL'))
  expect(await Promise.all([text(child.stdout), once(child, 'close')])).toEqual(['heard\n', [0, null]])
})
