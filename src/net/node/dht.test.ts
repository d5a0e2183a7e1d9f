import { generateKeyPair } from '@libp2p/crypto/keys'
import type { Libp2p, PeerId } from '@libp2p/interface'
import { peerIdFromPrivateKey } from '@libp2p/peer-id'
import { expect, onTestFinished, test, vi } from 'vitest'
import { decodeInvite } from '../../peer/entry/invite.js'
import { never, startBareNode, type BareNode } from '../../testing/nodes.js'
import { eventually, startPeer, unlistening, type Adapt } from '../../testing/peers.js'
import { insidesOf } from '../patches/kad-dht.js'
import { addressesOf } from './addresses.js'
import { sweepConnections } from './connections.js'
import { createTileIndex, tileKey, type TileIndex } from './dht.js'
import { openStream } from './dial.js'
import { stopNode } from './node.js'
import { forgetAbsentPeers } from './peer-store.js'
import { linkProtocol } from './protocols.js'

async function member(through?: BareNode, adapt?: Adapt, worldId = 'test'): Promise<BareNode & { tiles: TileIndex }> {
  const bare = await startBareNode(worldId, adapt)
  const stopping = new AbortController()
  onTestFinished(() => stopping.abort())
  if (through) await bare.node.dial(through.node.getMultiaddrs())
  return { ...bare, tiles: createTileIndex(bare.node, worldId, stopping.signal) }
}

/** A peer that `node` has an address for, which is its own. */
async function storeAbsentPeer(node: Libp2p): Promise<PeerId> {
  const peer = peerIdFromPrivateKey(await generateKeyPair('Ed25519'))
  await node.peerStore.merge(peer, {
    multiaddrs: [node.getMultiaddrs()[0].decapsulate(`/p2p/${node.peerId.toString()}`)]
  })
  return peer
}

test('a tile leads to a peer never met, for servers and clients of one world, but never to oneself', async () => {
  const first = await member()
  const listed = await member(first)
  listed.tiles.register('0/1/2')
  await eventually(() => expect(listed.tiles.stats.registrations).toBe(1))
  const [server, client, stranger] = [
    await member(first),
    await member(first, unlistening),
    await member(first, undefined, 'other')
  ]
  for (const { tiles } of [server, client]) {
    await eventually(async () =>
      expect((await tiles.lookUp('0/1/2')).contacts).toEqual([
        { ...listed.contact, addresses: expect.arrayContaining([...listed.contact.addresses]) }
      ])
    )
    expect(tiles.stats.answered).toBe(1)
  }
  expect(
    await Promise.all([server.tiles.lookUp('0/9/9'), listed.tiles.lookUp('0/1/2'), stranger.tiles.lookUp('0/1/2')])
  ).toMatchObject([{ contacts: [] }, { contacts: [] }, { contacts: [] }])
})

test('a look-up that finds nobody listed still names the servers that answered', async () => {
  const first = await member()
  const second = await member(first)
  const asker = await member(first, unlistening)
  const dialable = ({ contact }: typeof first) => ({
    ...contact,
    addresses: expect.arrayContaining([...contact.addresses])
  })
  await eventually(async () =>
    expect(await asker.tiles.lookUp('empty')).toEqual({
      contacts: [],
      servers: expect.arrayContaining([first, second].map(dialable))
    })
  )
})

test('the only server of a world lists itself under every tile, without waiting for another', async () => {
  const only = await member()
  const tiles = ['0/0/0', '1/0/0', '2/0/0']
  for (const tile of tiles) only.tiles.register(tile)
  await eventually(() => expect(only.tiles.stats.registrations).toBe(tiles.length))
  const later = await member(only)
  await eventually(async () =>
    expect((await later.tiles.lookUp('2/0/0')).contacts).toMatchObject([{ key: only.contact.key }])
  )
})

test('a peer lists itself under its tile, and a joiner that is far from its contact asks', async () => {
  const founder = await startPeer({ world: { aoi: 10 } })
  const [contact] = decodeInvite(founder.invite).contacts
  const asker = await member(undefined, unlistening, founder.world.id)
  await asker.node.dial(addressesOf(contact, ['websockets']))
  await eventually(async () =>
    expect((await asker.tiles.lookUp('0/0/0')).contacts).toMatchObject([{ key: contact.key }])
  )
  await eventually(() => expect(founder.stats().dht.registrations).toBeGreaterThan(0))

  const distant = await startPeer({ invite: founder.invite, at: [1e6, 0, 0] })
  const joiner = await startPeer({ invite: distant.invite, at: [-1e5, 0, 0] })
  expect(joiner.stats().dht.lookUps).toBeGreaterThan(0)
})

test('a server that died is dropped from the routing table, and the rest still answer', async () => {
  const first = await member()
  const [doomed, listed] = [await member(first), await member(first)]
  const table = (first.node.services.dht as unknown as { routingTable: { size: number } }).routingTable
  await eventually(() => expect(table.size).toBe(2))
  await stopNode(doomed.node)
  listed.tiles.register('t')
  await eventually(async () => expect((await first.tiles.lookUp('t')).contacts).toHaveLength(1))
  await eventually(() => expect(table.size).toBe(1))
})

test('a connection that only the DHT used is closed and not redialled, and one with a link stays', async () => {
  const hub = await member()
  const [idle, linked] = [await member(hub), await member(hub)]
  await hub.node.handle(linkProtocol('test'), () => {})
  await openStream(linked.node, {
    contact: hub.contact,
    protocol: linkProtocol('test'),
    transports: ['tcp'],
    signal: never
  })
  await hub.tiles.lookUp('t')
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  onTestFinished(sweepConnections(hub.node))
  const closed = vi.fn()
  hub.node.addEventListener('peer:disconnect', ({ detail }) => closed(detail.toString()))
  const kept = hub.node.getConnections(linked.node.peerId)
  // Past the minute that a stream of any other kind would earn.
  vi.advanceTimersByTime(80_000)
  await eventually(() => expect(closed.mock.calls).toEqual([[idle.node.peerId.toString()]]))
  expect(kept.map(({ status }) => status)).toContain('open')
  // libp2p redials whoever has such an incarnation id.
  const incarnations = (await hub.node.peerStore.all()).flatMap(peer => [...peer.tags.keys()])
  expect(incarnations.filter(incarnation => incarnation.startsWith('keep-alive'))).toEqual([])
})

test('look-ups among 30 providers name 16 at random, whether or not the asker holds the records', async () => {
  const server = await member()
  const client = await member(server, unlistening)
  for (let count = 0; count < 30; count++) {
    const provider = await storeAbsentPeer(server.node)
    await insidesOf(server.node.services.dht).providers.addProvider(tileKey('test', 't'), provider, {})
  }
  for (const { tiles } of [server, client]) {
    const named = new Set<string>()
    await eventually(async () => expect((await tiles.lookUp('t')).contacts).toHaveLength(16))
    await eventually(async () => {
      for (const { key } of (await tiles.lookUp('t')).contacts) named.add(String(key))
      expect(named.size).toBe(30)
    })
  }
})

test('the peer store forgets a peer after an hour apart, unless it is a server of the DHT', async () => {
  const hub = await member()
  const [server, client] = [await member(hub), await member(hub, unlistening)]
  const { routingTable } = insidesOf(hub.node.services.dht)
  await eventually(() => expect(routingTable.size).toBe(1))
  await hub.node.hangUp(server.node.peerId)
  const absent = await storeAbsentPeer(hub.node)
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  onTestFinished(forgetAbsentPeers(hub.node))
  let minutes = 0
  await eventually(async () => {
    if (!(await hub.node.peerStore.has(absent))) return
    vi.advanceTimersByTime(600_000)
    throw new Error(`still stored after ${(minutes += 10)} minutes`)
  })
  expect(minutes).toBeGreaterThanOrEqual(60)
  for (const { node } of [server, client]) expect(await hub.node.peerStore.has(node.peerId)).toBe(true)
})
