// The ways in which a node meets strangers who have no address: the rendezvous, and codes that people pass on.
import { VorldError } from '../../api/errors.js'
import { startNode, type Bounds, type Libp2pNode, type Network } from '../node/node.js'
import { revisionProtocol, settingsProtocol } from '../node/protocols.js'
import { personFrom } from '../../identity/keys.js'
import { RendezvousDriver } from '../rendezvous/driver.js'
import type { LatestDefinition } from '../settings/definitions.js'
import { spreadRevisions } from '../settings/exchange.js'
import type { LatestSettings } from '../settings/settings.js'
import { Signalling } from '../webrtc/signalling.js'

export interface Introductions {
  node: Libp2pNode
  signalling: Signalling
  rendezvous: RendezvousDriver
}

interface Surroundings extends Bounds {
  settings: LatestSettings
  definitions: LatestDefinition
  /** Where the peer is bound. */
  goal: readonly [x: number, z: number]
}

function noWebRtc(): never {
  throw new VorldError('unreachable', 'Codes and the rendezvous need WebRTC, which did not load here.')
}

/** All of it ends with the node. */
export async function startIntroducedNode(
  seed: Uint8Array,
  world: Surroundings,
  network: Network
): Promise<Introductions> {
  const node = await startNode(seed, world, network)
  const self = personFrom(seed)
  const { webRtc = { create: noWebRtc, reofferMs: 0 } } = network
  const openSocket = (url: string, maxBytes: number): WebSocket =>
    network.openSocket(url, maxBytes, world.reach.trustsRelay(url))
  const signalling = new Signalling(node, self, world.worldId, webRtc)
  const rendezvous = new RendezvousDriver({ ...world, key: self.key, openSocket, signalling })
  node.addEventListener('stop', () => rendezvous.stop())
  await spreadRevisions(node, settingsProtocol(world.worldId), world.settings)
  await spreadRevisions(node, revisionProtocol(world.worldId), world.definitions)
  return { node, signalling, rendezvous }
}
