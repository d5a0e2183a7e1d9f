import { RPC } from '@libp2p/gossipsub/message'
import { varint } from 'multiformats'
import { expect, test } from 'vitest'
import { bytesOf, type Rpc } from './rpc.js'

test.each<Rpc>([
  { subscriptions: [true, false].map(subscribe => ({ topic: 'größe', subscribe })) },
  ...[1, 118, 119, 127, 128, 20_000].map(bytes => ({ message: { topic: 'cell', data: new Uint8Array(bytes) } }))
])("a write counts as many bytes as gossipsub's encoder gives: %#", rpc => {
  const parts = rpc.subscriptions?.map(one => ({ subscriptions: [one] })) ?? [{ messages: [rpc.message!] }]
  const lengths = parts.map(part => RPC.encode(part).length)
  expect(bytesOf(rpc)).toBe(lengths.reduce((sum, length) => sum + varint.encodingLength(length) + length, 0))
})
