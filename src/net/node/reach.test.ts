import { once } from 'node:events'
import { connect, createServer, type AddressInfo } from 'node:net'
import { pipeline } from 'node:stream'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { expect, onTestFinished, test } from 'vitest'
import type { Contact } from '../../../overlay/index.js'
import { never, occupy, startBareNode } from '../../testing/nodes.js'
import { eventually } from '../../testing/peers.js'
import { limitArrivals, MAX_PER_PEER, networkOf } from './inbound-limits.js'
import { openStream, type Attempt } from './dial.js'
import { Reach } from './reach.js'

// These addresses are only ever compared. The tests with nodes stay on loopback.
const at = (host: string, port = 9): Multiaddr => multiaddr(`/ip${host.includes(':') ? 6 : 4}/${host}/tcp/${port}`)
const contactAt = (...hosts: string[]): Contact => ({
  key: new Uint8Array(32),
  addresses: hosts.map(host => at(host).bytes)
})
const PUBLIC = ['11.0.0.1', '172.32.0.1', '2a00::1', '::ffff:11.0.0.1']
const LOCAL = ['127.0.0.1', '10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', '::1', 'fd00::1', '::ffff:10.0.0.1']
const SPECIAL = ['0.0.0.0', '169.254.1.1', '224.0.0.1', '255.255.255.255', '::', 'fe80::1', '::a00:1', '64:ff9b::a00:1']
const PING = '/ipfs/ping/1.0.0'

test.each([...PUBLIC, '2002:b00:1::1'])('after a connection from %s, only public addresses are dialled', host => {
  const reach = new Reach()
  const dialled = (): string[] => [...PUBLIC, ...LOCAL, ...SPECIAL].filter(other => reach.mayDial(at(other)))
  for (const near of LOCAL) reach.met(at(near))
  expect(dialled()).toEqual([...PUBLIC, ...LOCAL])
  reach.met(at(host), [at('127.0.0.1')])
  expect(dialled()).toEqual(PUBLIC)
  expect(reach.within(contactAt('10.1.2.3', '11.0.0.1'))).toEqual(contactAt('11.0.0.1'))
})

test('a name that is only hearsay is not dialled, nor a relay at an address', () => {
  const peer = '/p2p/12D3KooWD3eckifWpRn9wQpMG9R9hX3sD158z7EqHWmweQAJU5SA'
  const texts = [
    '/dns4/localhost/tcp/9',
    '/dns/localhost/tcp/9/tls/ws',
    '/dnsaddr/example.test',
    `/ip4/127.0.0.1/tcp/9${peer}/p2p-circuit/webrtc${peer}`
  ]
  expect(texts.filter(text => new Reach().mayDial(multiaddr(text)))).toEqual([])
  expect(new Reach().mayDial(multiaddr(`${peer}/p2p-circuit/webrtc${peer}`))).toBe(true)
})

test("a local address is still dialled on its own peer's word or the user's, and not on a public peer's invite", () => {
  const reach = new Reach()
  reach.invited([contactAt('10.0.0.1')])
  reach.invited([contactAt('10.0.0.2', '11.0.0.1')])
  reach.met(at('10.0.0.3', 5555), [at('10.0.0.3'), at('10.0.0.4')])
  const addresses = [at('10.0.0.1'), at('10.0.0.1', 22), at('10.0.0.2'), at('10.0.0.3'), at('10.0.0.4')]
  expect(addresses.map(address => reach.mayDial(address))).toEqual([true, false, false, true, false])
})

test("an invite's name is dialled and kept, and counts as public", () => {
  const [named, other] = ['a.test', 'b.test'].map(name => multiaddr(`/dns/${name}/tcp/443/tls/ws`))
  const reach = new Reach()
  reach.invited([{ ...contactAt(), addresses: [named.bytes, at('10.0.0.1').bytes] }])
  expect([named, other, at('10.0.0.1')].map(address => reach.mayDial(address))).toEqual([true, false, false])
  expect(reach.within({ ...contactAt(), addresses: [other.bytes, named.bytes] }).addresses).toEqual([named.bytes])
})

test("a stranger's name for this machine is not dialled, however it is spelt, until the user gives it", async () => {
  const [{ node, reach }, target, { port, visited }] = await Promise.all([startBareNode(), startBareNode(), occupy()])
  const named = (name: string): Contact => ({
    key: target.contact.key,
    addresses: [multiaddr(`/dns/${name}/tcp/${port}/tls/ws`).bytes]
  })
  const dial = (name: string, signal = never): Promise<unknown> =>
    openStream(node, { contact: named(name), protocol: PING, transports: ['secure-websockets'], signal })
  await expect(dial('localhost')).rejects.toThrow('localhost has no public address')
  for (const name of ['127.0.0.1', '0x7f.1', '2130706433', 'a@127.0.0.1', '127.0.0.1#a'])
    await expect(dial(name)).rejects.toThrow('no route')

  reach.invited([named('localhost')])
  const controller = new AbortController()
  await Promise.race([visited, dial('localhost', controller.signal)])
  controller.abort()
})

test('word of a public peer passes on, and then a loopback address that is only hearsay is not dialled', async () => {
  const [a, b, c, target] = await Promise.all([startBareNode(), startBareNode(), startBareNode(), startBareNode()])
  await a.node.dial(b.node.getMultiaddrs()[0])
  a.reach.met(at('11.0.0.1'))
  await eventually(() => expect(b.reach.isExposed).toBe(true))
  await c.node.dial(b.node.getMultiaddrs()[0])
  await eventually(() => expect(c.reach.isExposed).toBe(true))

  const dial = (): Promise<unknown> =>
    openStream(c.node, { contact: target.contact, protocol: PING, transports: ['tcp'], signal: never })
  await expect(dial()).rejects.toThrow('no route')
  // As the DHT dials: by id, at what the peer store has heard.
  await c.node.peerStore.merge(target.node.peerId, { multiaddrs: target.node.getMultiaddrs() })
  await expect(c.node.dial(target.node.peerId)).rejects.toMatchObject({ name: 'DialDeniedError' })
  c.reach.vouch([target.contact])
  await dial()
})

test('an address that would be refused is not tried, so the one before it has the time of the last', async () => {
  const [{ node, reach }, target] = await Promise.all([startBareNode(), startBareNode()])
  const port = Number(target.node.getMultiaddrs()[0].getComponents()[1].value)
  // It answers after libp2p's own limit of 6 s.
  const slow = createServer(socket =>
    setTimeout(() => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}), 6100)
  )
  onTestFinished(() => void slow.close())
  await once(slow.listen(0, '127.0.0.1'), 'listening')
  const [given, hearsay] = [at('127.0.0.1', (slow.address() as AddressInfo).port), at('127.0.0.1', port)]
  reach.expose()
  reach.vouch([{ ...target.contact, addresses: [given.bytes] }])
  const contact = { ...target.contact, addresses: [given.bytes, hearsay.bytes] }
  const attempts: Attempt[] = []
  await openStream(node, { contact, protocol: PING, transports: ['tcp'], attempts, signal: never })
  expect(attempts).toHaveLength(1)
})

test('arrivals are rationed for each network, and counted for each peer', async () => {
  const networks = ['11.0.0.1', '::ffff:11.0.0.1', '2a00::1', '2a00:0:0:0:5::1', '2a00:0:0:1::1', '127.0.0.1']
  const admits = limitArrivals({ burst: 1, perSecond: 1 }, 2)
  const named = networks.map(host => networkOf(at(host)))
  expect(named.map(network => network && admits(0, network, 0))).toEqual([true, false, true, false, true, undefined])
  expect([admits(1000, '11.0.0.1', 1), admits(2000, '11.0.0.1', 2)]).toEqual([true, false])

  const [host, guest] = await Promise.all([startBareNode(), startBareNode()])
  const visit = async (): Promise<unknown> =>
    (await guest.node.dial(host.node.getMultiaddrs()[0], { force: true })).newStream(PING)
  for (let count = 0; count < MAX_PER_PEER; count++) await visit()
  await expect(visit()).rejects.toThrow(/./)
  expect(host.node.getConnections()).toHaveLength(MAX_PER_PEER)
})
