import { setTimeout } from 'node:timers/promises'
import type { Stream } from '@libp2p/interface'
import { multiaddr } from '@multiformats/multiaddr'
import { describe, expect, test } from 'vitest'
import { never, occupy, startBareNode, type BareNode } from '../../testing/nodes.js'
import { eventually, unlistening } from '../../testing/peers.js'
import { transportOf, type Transport } from '../node/addresses.js'
import { hangUp } from '../node/connections.js'
import { openStream, type Opened } from '../node/dial.js'
import { createLink, WINDOW_BYTES, type Link } from './link.js'
import { linkProtocol } from '../node/protocols.js'
import { signalFor, signalledAddress } from '../patches/circuit-relay.js'
import { SIGNALLING_PROTOCOL } from '../patches/webrtc-candidates.js'

const protocol = linkProtocol('test')

interface End {
  link: Link
  stream: Stream
  frames: number[][]
  events: string[]
  counts: { unreliable: number }
}

function endOf(opened: Opened): End {
  const [frames, events, counts] = [[] as number[][], [] as string[], { unreliable: 0 }]
  const listeners = {
    frame: (frame: Uint8Array) => frames.push([...frame]),
    drained: () => events.push('drained'),
    closed: () => events.push('closed')
  }
  return { link: createLink(opened, listeners, counts), stream: opened.stream, frames, events, counts }
}

async function link(from: BareNode, to: BareNode, transports: Transport[], via?: BareNode): Promise<[End, End]> {
  const arrival = Promise.withResolvers<End>()
  await to.node.handle(protocol, (stream, connection) => arrival.resolve(endOf({ stream, connection })), {
    force: true
  })
  const dial = { contact: to.contact, protocol, transports, via: via && [via.node.peerId], signal: never }
  const near = endOf(await openStream(from.node, dial))
  const far = await arrival.promise
  signalFor(from.node.services.relay, near.link.connection)
  signalFor(to.node.services.relay, far.link.connection)
  return [near, far]
}

async function linkBy(transport: Transport): Promise<[End, End]> {
  const from = await startBareNode('test', endpoint => ({
    ...endpoint,
    // Or the far end's DHT might dial it by WebSockets first, and the link would take that connection.
    addresses: endpoint.addresses.filter(address => transportOf(address) === 'tcp'),
    dials: ['tcp', 'websockets', 'webrtc-direct']
  }))
  if (transport !== 'webrtc') return link(from, await startBareNode(), [transport])
  const [relay, to] = [await startBareNode(), await startBareNode('test', unlistening)]
  await link(from, relay, ['tcp'])
  await link(to, relay, ['websockets'])
  return link(from, to, [], relay)
}

describe.each<Transport>(['tcp', 'websockets', 'webrtc-direct', 'webrtc'])('on %s', transport => {
  test('frames flow both ways, a window ahead of the reader, and the last arrives before the close', async () => {
    const [near, far] = await linkBy(transport)
    expect([near, far].map(end => transportOf(end.link.connection.remoteAddr))).toEqual([transport, transport])
    far.link.send(Uint8Array.of(7), true)
    await eventually(() => expect(near.frames).toEqual([[7]]))

    let sent = 1
    while (near.link.send(new Uint8Array(1024).fill(sent), true)) sent++
    expect(sent).toBe(WINDOW_BYTES / 1024)
    await eventually(() => expect(near.events).toEqual(['drained']))
    near.link.send(Uint8Array.of(++sent), true)
    await near.link.close()
    await eventually(() => expect(far.events).toEqual(['closed']))
    expect(far.frames.map(([first]) => first)).toEqual(Array.from({ length: sent }, (_, index) => index + 1))
    expect(near.events).toEqual(['drained'])
  })

  test('an unreliable frame takes the unreliable channel where there is one, and hanging up shows at the far end', async () => {
    const [near, far] = await linkBy(transport)
    await eventually(() => {
      for (const end of [near, far]) end.link.send(Uint8Array.of(end.counts.unreliable > 0 ? 2 : 1), false)
      for (const end of [near, far]) expect(end.frames).toContainEqual([transport.startsWith('webrtc') ? 2 : 1])
    })
    await hangUp(near.link.connection)
    await eventually(
      () => expect([far.events, far.link.connection.timeline.close]).toEqual([['closed'], expect.any(Number)]),
      5000
    )
  })
})

test('a peer that cannot listen signals for two others, over WebRTC in either direction, and no circuit stays', async () => {
  const gate = await startBareNode()
  const [a, middle, b] = await Promise.all([1, 2, 3].map(() => startBareNode('test', unlistening)))
  for (const each of [a, middle, b]) await link(each, gate, ['websockets'])
  await link(middle, a, [], gate)
  await link(b, middle, [], gate)
  await gate.node.stop()

  const [near, far] = await link(a, b, [], middle)
  near.link.send(Uint8Array.of(5), true)
  await eventually(() => expect(far.frames).toEqual([[5]]))
  await eventually(() => expect([a, middle, b].map(({ node }) => node.getConnections().length)).toEqual([2, 2, 2]))
  expect(b.node.getMultiaddrs()).toEqual([])
})

test('a dialler by WebRTC keeps its candidates back until it has the answer', async () => {
  const [relay, from, to] = [await startBareNode(), await startBareNode(), await startBareNode('test', unlistening)]
  for (const each of [from, to]) await link(each, relay, ['websockets'])
  let heard = ''
  const listen = (stream: Stream): void =>
    stream.addEventListener('message', ({ data }) => (heard += Buffer.from(data.subarray()).toString()))
  await to.node.handle(SIGNALLING_PROTOCOL, listen, { force: true, runOnLimitedConnection: true })
  const address = signalledAddress(relay.node.peerId, to.node.peerId)
  from.node.dial(address).catch(() => {})
  await eventually(() => expect(heard).toContain('a=fingerprint'))
  await setTimeout(300)
  expect(heard).not.toContain('"candidate"')
})

test('a dial goes on to the next address when the first is silent', async () => {
  const [from, to] = [await startBareNode(), await startBareNode()]
  const { port } = await occupy()
  const addresses = [multiaddr(`/ip4/127.0.0.1/tcp/${port}`).bytes, to.contact.addresses[0]]
  const [near] = await link(from, { ...to, contact: { ...to.contact, addresses } }, ['tcp'])
  expect(near.link.connection.remotePeer.equals(to.node.peerId)).toBe(true)
})

test('a dial with no route, or to addresses of a kind that is never dialled, fails', async () => {
  const [from, to] = [await startBareNode(), await startBareNode()]
  const dial = { protocol, transports: ['tcp' as const], signal: never }
  for (const addresses of [[], [Uint8Array.of(255, 255, 255)], to.contact.addresses.slice(1)]) {
    await expect(openStream(from.node, { ...dial, contact: { key: to.contact.key, addresses } })).rejects.toThrow(
      'no route'
    )
  }
})
