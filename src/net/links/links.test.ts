import { multiaddr } from '@multiformats/multiaddr'
import { expect, test } from 'vitest'
import { occupy } from '../../testing/nodes.js'
import { eventually, startPeer, type Adapt } from '../../testing/peers.js'

test('two peers whose addresses all swallow what is sent link by WebRTC through a neighbour', async () => {
  const { invite } = await startPeer()
  const behindFirewall = async (): Promise<Adapt> => {
    const [tcp, web] = [await occupy(), await occupy()]
    const addresses = [`/tcp/${tcp.port}`, `/tcp/${web.port}/ws`].map(end => multiaddr(`/ip4/127.0.0.1${end}`))
    return endpoint => ({ ...endpoint, addresses })
  }
  const peers = [
    await startPeer({ invite }, await behindFirewall()),
    await startPeer({ invite }, await behindFirewall())
  ]
  await eventually(() => expect(peers.map(peer => peer.stats().transports.webrtc)).toEqual([1, 1]), 50_000)
})
