// Bare libp2p nodes, configured as peers are but with no overlay: the far end in tests of the network.
import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'
import type { Contact } from '../../overlay/index.js'
import { contactOf, keyOf } from '../net/node/addresses.js'
import type { Doorkeeper } from '../net/node/admission.js'
import { startNode, stopNode, type Libp2pNode } from '../net/node/node.js'
import { Reach } from '../net/node/reach.js'
import { nodePlatform } from '../platform/node/platform.js'
import { newSecrets } from '../storage/store.js'
import type { Adapt } from './peers.js'

export interface BareNode {
  node: Libp2pNode
  contact: Contact
  reach: Reach
}

/** Whoever has the secret is in. */
const ADMIT_ALL: Doorkeeper = {
  credentials: () => new Uint8Array(0),
  check: () => undefined,
  refused: () => new Error()
}

export async function startBareNode(
  worldId = 'test',
  adapt: Adapt = endpoint => endpoint,
  secret?: Uint8Array
): Promise<BareNode> {
  const endpoint = await nodePlatform.prepare(
    { ice: () => ({ iceServers: [], isOutward: false }) },
    { contacts: [] },
    () => undefined
  )
  const reach = new Reach()
  const door = { gate: ADMIT_ALL, async serve() {} }
  const node = await startNode(newSecrets().peer, { worldId, secret, door, reach }, adapt(endpoint))
  onTestFinished(() => stopNode(node))
  const contact = contactOf(node.peerId, node.getMultiaddrs()) ?? {
    key: keyOf(node.peerId) as Uint8Array,
    addresses: []
  }
  return { node, contact, reach }
}

/** A port whose owner accepts connections and says nothing. */
export async function occupy(port = 0): Promise<{ port: number; visited: Promise<unknown> }> {
  const server = createServer(socket => socket.on('error', () => {}).resume()).listen(port, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return { port: (server.address() as AddressInfo).port, visited: once(server, 'connection') }
}

export const never = new AbortController().signal
