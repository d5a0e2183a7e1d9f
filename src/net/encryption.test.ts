import { Socket } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { never, startBareNode } from '../testing/nodes.js'
import { openStream } from './dial.js'

const [NOISE_BYTES, YAMUX_BYTES] = [18, 12]

test('a message is one write to its socket, from either end', async () => {
  const [from, to] = await Promise.all([startBareNode(), startBareNode()])
  await to.node.handle('/echo', stream => stream.addEventListener('message', ({ data }) => stream.send(data)))
  const { stream } = await openStream(from.node, {
    contact: to.contact,
    protocol: '/echo',
    transports: ['tcp'],
    signal: never
  })
  const write = vi.spyOn(Socket.prototype, 'write')
  onTestFinished(() => write.mockRestore())
  stream.send(new Uint8Array(777))
  await new Promise(echoed => stream.addEventListener('message', echoed))
  expect(write.mock.calls.filter(([bytes]) => bytes.length === 777 + NOISE_BYTES + YAMUX_BYTES)).toHaveLength(2)
})
