import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Malformed } from '../../../overlay/index.js'
import { runs } from '../../testing/fuzz.js'
import { startBareNode, type BareNode } from '../../testing/nodes.js'
import { eventually, unlistening, type Adapt } from '../../testing/peers.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../../model/limits.js'
import { sweepConnections } from '../node/connections.js'
import { framed, messageReader } from './stream.js'
import { createKeeperStreams, type KeeperStreams } from './streams.js'
import { streamProtocol } from '../node/protocols.js'

const PROTOCOL = streamProtocol('test')

/** `heard` has each message's first byte and its length. */
async function startEnd(adapt?: Adapt): Promise<BareNode & { streams: KeeperStreams; heard: number[][] }> {
  const bare = await startBareNode('test', adapt)
  const heard: number[][] = []
  const streams = createKeeperStreams(bare.node, PROTOCOL, ['tcp', 'websockets'], (_, message) =>
    heard.push([message[0], message.length])
  )
  onTestFinished(() => streams.stop())
  await bare.node.handle(PROTOCOL, streams.accept)
  return { ...bare, streams, heard }
}

test('messages come out as they went in, however the stream is cut, and noise is only ever malformed', () => {
  const messages = fc.array(fc.uint8Array({ maxLength: 300, size: 'max' }))
  fc.assert(
    fc.property(messages, fc.integer({ min: 1, max: 50 }), fc.uint8Array(), (sent, step, noise) => {
      const heard: Uint8Array[] = []
      const reader = messageReader(message => heard.push(message))
      const bytes = framed(sent)
      for (let at = 0; at < bytes.length; at += step) reader.read(bytes.subarray(at, at + step))
      expect(heard).toEqual(sent.filter(({ length }) => length > 0))
      try {
        reader.read(noise)
      } catch (error) {
        expect(error).toBeInstanceOf(Malformed)
      }
      expect(reader.heldBytes).toBeLessThanOrEqual(2 * noise.length)
    }),
    runs(200)
  )
  expect(() => messageReader(() => {}).read(Uint8Array.of(1, 0, 64, 0))).toThrow(Malformed)
})

test('a stream serves both ends in order, and drops what is too much to wait', async () => {
  const [keeper, visitor] = await Promise.all([startEnd(), startEnd(unlistening)])
  keeper.streams.send(visitor.contact, Uint8Array.of(0))
  for (const first of [1, 2]) visitor.streams.send(keeper.contact, new Uint8Array(MAX_STREAM_MESSAGE_BYTES).fill(first))
  visitor.streams.send(keeper.contact, Uint8Array.of(3))
  await eventually(() =>
    expect(keeper.heard).toEqual([
      [1, MAX_STREAM_MESSAGE_BYTES],
      [3, 1]
    ])
  )
  expect(keeper.streams.isOpen(visitor.contact.key)).toBe(true)
  keeper.streams.send(visitor.contact, Uint8Array.of(4))
  await keeper.streams.stop()
  await eventually(() => expect([visitor.heard, visitor.streams.count]).toEqual([[[4, 1]], 0]))
})

test('two that dial each other at once lose nothing', async () => {
  const [a, b] = await Promise.all([startEnd(), startEnd()])
  const expected = Array.from({ length: 50 }, (_, index) => [index, 1])
  for (const [index] of expected) {
    a.streams.send(b.contact, Uint8Array.of(index))
    b.streams.send(a.contact, Uint8Array.of(index))
    await new Promise(setImmediate)
  }
  await eventually(() => expect([a.heard, b.heard]).toEqual([expected, expected]))
})

test('the sweeper leaves a stream alone, but one whose reader is silent is closed', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  const [a, b, deaf] = await Promise.all([startEnd(), startEnd(), startBareNode()])
  await deaf.node.handle(PROTOCOL, () => {})
  onTestFinished(sweepConnections(a.node))
  a.streams.send(b.contact, Uint8Array.of(1))
  await eventually(() => expect(b.heard).toHaveLength(1))
  b.streams.send(a.contact, Uint8Array.of(2))
  await eventually(() => expect(a.heard).toHaveLength(1))
  a.streams.send(deaf.contact, Uint8Array.of(3))
  await eventually(() => expect(a.streams.count).toBe(2))
  // With turns between the sweeps, in which answers arrive.
  for (let sweep = 0; sweep < 40; sweep++) {
    vi.advanceTimersByTime(2000)
    await (await a.node.getConnections(b.node.peerId)[0].newStream('/ipfs/id/1.0.0')).close()
  }
  expect([b, deaf].map(({ contact }) => a.streams.isOpen(contact.key))).toEqual([true, false])
})
