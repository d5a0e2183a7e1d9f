// When one of these fails after an upgrade, read the library's changes against the patch before you change its head.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Listener, Transport } from '@libp2p/interface'
import { multiaddr } from '@multiformats/multiaddr'
import { expect, test } from 'vitest'
import { never, startBareNode } from '../../testing/nodes.js'
import { insidesOf } from './kad-dht.js'
import { loadOpenDis } from './open-dis.js'
import { peerConnectionOf } from './webrtc.js'

const ROOT = join(import.meta.dirname, '../../..')

const read = (...path: string[]): string => readFileSync(join(ROOT, ...path), 'utf8')
const sourcesIn = (folder: string): string[] =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).filter(name => /(?<!\.test)\.ts$/.test(name))
const method = expect.any(Function) as unknown

test.each(sourcesIn('src/net/patches'))('%s names the version that is installed, which is pinned', file => {
  const [, name, version] = /^\/\/ Patches (\S+) (\d+\.\d+\.\d+)/.exec(read('src/net/patches', file)) ?? []
  expect(JSON.parse(read('node_modules', name, 'package.json')).version).toBe(version)
  const { dependencies, devDependencies } = JSON.parse(read('package.json'))
  expect(dependencies[name] ?? devDependencies[name]).toBe(version)
})

test('nothing else around the network, the disk or the formats casts its way into a library', () => {
  const files = ['net', 'storage', 'platform', 'peer', 'formats', 'gateways'].flatMap(folder =>
    sourcesIn(`src/${folder}`).flatMap(name => (name.startsWith('patches') ? [] : `src/${folder}/${name}`))
  )
  expect(files.filter(file => /\bas (unknown|any)\b/.test(read(file)))).toEqual([])
})

test('kad-dht has its table and its providers, and the method that would redial', async () => {
  const { providers, routingTable, onPeerConnect } = insidesOf((await startBareNode()).node.services.dht)
  expect(onPeerConnect).toEqual(method)
  expect(providers).toHaveProperty('addProvider', method)
  expect(routingTable).toMatchObject({ size: 0, add: method, remove: method })
  expect(Object.getPrototypeOf(routingTable.closestPeerTagger)).toHaveProperty('start', method)
})

test("the transports' listeners and the relay's store have the members that are replaced or used", async () => {
  const { node } = await startBareNode()
  type Manager = { getListeners(): Listener[]; getTransports(): Transport[] }
  const manager = (node as unknown as { components: { transportManager: Manager } }).components.transportManager
  const listenerOf = (protocol: string): Listener =>
    manager.getListeners().find(one => String(one.getAddrs()[0]).includes(protocol))!
  const [web, direct] = [listenerOf('/ws'), listenerOf('/webrtc-direct')]
  expect(Object.getPrototypeOf(web)).toMatchObject({ httpRequestHandler: method, onWsServerConnection: method })
  expect(Object.keys(web)).toEqual(expect.arrayContaining(['server', 'wsServer', 'https']))
  expect(Object.getPrototypeOf(direct)).toMatchObject({ startUDPMuxServer: method, incomingConnection: method })
  expect(direct).toHaveProperty('shutdownController', expect.any(AbortController))
  const relay = manager.getTransports().find(one => 'reservationStore' in one)
  expect(Object.getPrototypeOf(Reflect.get(relay!, 'reservationStore'))).toHaveProperty('hasReservation', method)
})

test('a WebRTC connection gives its RTCPeerConnection, and another gives none', async () => {
  const [from, to] = await Promise.all([
    startBareNode('test', one => ({ ...one, dials: ['tcp', 'webrtc-direct'] })),
    startBareNode()
  ])
  const dial = (protocol: RegExp) => {
    const address = to.node.getMultiaddrs().find(one => protocol.test(String(one)))!
    return from.node.dial(multiaddr(String(address).replace(/\/p2p\/.*/, '')), { force: true, signal: never })
  }
  expect(peerConnectionOf(await dial(/webrtc-direct/))).toHaveProperty('createDataChannel', method)
  expect(peerConnectionOf(await dial(/tcp\/\d+\/p2p/))).toBeUndefined()
})

test('open-dis loads without a global', () => {
  expect(loadOpenDis()).toMatchObject({ EntityStatePdu: method, InputStream: method, OutputStream: method })
  expect(globalThis).not.toHaveProperty('dis')
})
