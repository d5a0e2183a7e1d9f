import { RPC } from '@libp2p/gossipsub/message'
import { varint } from 'multiformats'
import { expect, test } from 'vitest'
import { MESH } from '../../../src/world/replication/mesh.js'
import { bytesOf, type Rpc } from './rpc.js'

function encoded({ subscriptions = [], messages = [], ...control }: Rpc): Uint8Array {
  const named = (ids: readonly number[]) => ({ messageIDs: ids.map(() => new Uint8Array(MESH.idBytes)) })
  const { ihave = [], iwant, graft = [], prune = [] } = control
  const lists = {
    ihave: ihave.map(({ topic, ids }) => ({ topicID: topic, ...named(ids) })),
    iwant: iwant ? [named(iwant)] : [],
    graft: graft.map(topicID => ({ topicID })),
    prune: prune.map(({ topic, backoffMs }) => ({ topicID: topic, peers: [], backoff: backoffMs / 1000 })),
    idontwant: []
  }
  return RPC.encode({ subscriptions, messages, control: Object.keys(control).length > 0 ? lists : undefined })
}

const message = (bytes: number) => ({ id: 1, topic: 'cell', data: new Uint8Array(bytes) })

test.each<Rpc>([
  { subscriptions: [true, false].map(subscribe => ({ topic: 'größe', subscribe })) },
  ...[1, 118, 119, 127, 128, 20_000].map(bytes => ({ messages: [message(bytes)] })),
  { graft: ['a', 'bc'], prune: [{ topic: 'd', backoffMs: 10_000 }] },
  { ihave: [{ topic: 'a', ids: [1, 2, 3, 4, 5, 6, 7, 8, 9] }] },
  { messages: [message(70), message(700)], iwant: [1, 2] }
])("an RPC counts as many bytes as gossipsub's encoder writes: %#", rpc => {
  const { length } = encoded(rpc)
  expect(bytesOf(rpc)).toBe(varint.encodingLength(length) + length)
})
