import { Socket } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { never, startBareNode } from '../../testing/nodes.js'
import { openStream } from '../node/dial.js'

const [NOISE_BYTES, YAMUX_BYTES] = [18, 12]

async function echoing(): Promise<(bytes: number) => Promise<void>> {
  const [from, to] = await Promise.all([startBareNode(), startBareNode()])
  await to.node.handle('/echo', stream => stream.addEventListener('message', ({ data }) => stream.send(data)))
  const { stream } = await openStream(from.node, {
    contact: to.contact,
    protocol: '/echo',
    transports: ['tcp'],
    signal: never
  })
  return bytes =>
    new Promise(echoed => {
      stream.addEventListener('message', function count({ data }) {
        if ((bytes -= data.byteLength) > 0) return
        stream.removeEventListener('message', count)
        echoed()
      })
      stream.send(new Uint8Array(bytes))
    })
}

test('a message is one write to its socket, from either end, and is not answered by another', async () => {
  const echo = await echoing()
  const write = vi.spyOn(Socket.prototype, 'write')
  onTestFinished(() => write.mockRestore())
  for (let round = 0; round < 100; round++) await echo(777)
  const sizes = write.mock.calls.map(([bytes]) => bytes.length)
  expect(sizes.filter(size => size === 777 + NOISE_BYTES + YAMUX_BYTES)).toHaveLength(200)
  // Identify and the DHT may still be talking.
  expect(sizes.length).toBeLessThan(350)
})

test('a stream carries many windows, in messages that are smaller and larger than one', async () => {
  const echo = await echoing()
  for (const bytes of [100_000, 100_000, 100_000, 1_000_000, 1]) await expect(echo(bytes)).resolves.toBeUndefined()
})

test('the negotiation of a connection writes no length by itself, and reading a message throws nothing', async () => {
  const write = vi.spyOn(Socket.prototype, 'write')
  onTestFinished(() => write.mockRestore())
  const echo = await echoing()
  expect(write.mock.calls.filter(([bytes]) => bytes.length <= 2)).toEqual([])
  const thrown = vi.spyOn(globalThis, 'RangeError')
  onTestFinished(() => thrown.mockRestore())
  for (let round = 0; round < 100; round++) await echo(20)
  expect(thrown.mock.calls.length).toBeLessThan(20)
})
