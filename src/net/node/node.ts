// One libp2p node, configured for one world.
import type { CircuitRelayService } from '@libp2p/circuit-relay-v2'
import { privateKeyFromRaw } from '@libp2p/crypto/keys'
import { identify, type Identify } from '@libp2p/identify'
import type { Libp2p, Upgrader } from '@libp2p/interface'
import type { KadDHT, KadDHTComponents } from '@libp2p/kad-dht'
import { peerIdFromPrivateKey } from '@libp2p/peer-id'
import { ping } from '@libp2p/ping'
import type { Multiaddr } from '@multiformats/multiaddr'
import { createLibp2p, type Libp2pOptions } from 'libp2p'
import { VorldError } from '../../api/errors.js'
import { ignore, within } from '../../async/signals.js'
import { personFrom } from '../../identity/keys.js'
import { transportOf, type Transport } from './addresses.js'
import { requireAdmission, type Doorkeeper } from './admission.js'
import { HOST_RATE, limitArrivals, MAX_PER_HOST, MAX_PER_PEER, networkOf, PEER_RATE } from './inbound-limits.js'
import { hangUp, MAX_CONNECTIONS } from './connections.js'
import { LAST_ATTEMPT_MS } from './dial.js'
import { identifyStrangers } from './identify.js'
import { lateDht, type LateDht } from './late-dht.js'
import { encryption } from '../patches/noise.js'
import { leaveInitToDialler } from '../patches/webrtc-init.js'
import { writeWholeMessages } from '../patches/writes.js'
import { muxing } from '../patches/yamux.js'
import { watchReach, type Reach } from './reach.js'
import { relayServer, relayTransport } from '../patches/circuit-relay.js'

const STOP_MS = 3000
/** Peers behind one address, such as bots or a classroom, all arrive at once. */
const MAX_ARRIVALS = 128

export type Libp2pNode = Libp2p<{
  dht: KadDHT | LateDht
  identify: Identify
  relay: CircuitRelayService
  upgrader: Pick<Upgrader, 'upgradeInbound' | 'upgradeOutbound'>
}>

/** For connections that libp2p does not signal. */
export interface WebRtc {
  create(): RTCPeerConnection
  /** ICE gives up unless it gets new candidates this often. */
  reofferMs: number
}

/** How one peer reaches others and is reached. */
export interface Network {
  /** Laid over the configuration that all peers share. */
  libp2p: Pick<Libp2pOptions, 'transports' | 'connectionGater' | 'services'>
  listen: string[]
  /** What others are told to dial. Empty for a peer that cannot listen. */
  addresses: Multiaddr[]
  /** The kinds of address that this peer dials, best first. */
  dials: Transport[]
  /** Whether its transport dials this address harmlessly, whoever named it. */
  isHarmless?: (address: Multiaddr) => boolean
  /** Missing where it did not load. */
  webRtc?: WebRtc
  /** To a relay, whose messages may have so many bytes. Unless it `isTrusted`, its name must lead to a public address. */
  openSocket: (url: string, maxBytes: number, isTrusted: boolean) => WebSocket
}

export interface Bounds {
  worldId: string
  /** A private world's. */
  secret?: Uint8Array
  door?: { gate: Doorkeeper | undefined; serve(node: Libp2p): Promise<void> }
  reach: Reach
}

export async function startNode(seed: Uint8Array, bounds: Bounds, network: Network): Promise<Libp2pNode> {
  const { worldId, secret, door, reach } = bounds
  const [admitsHost, admitsPeer] = [limitArrivals(HOST_RATE, MAX_PER_HOST), limitArrivals(PEER_RATE, MAX_PER_PEER)]
  const { transports = [], connectionGater, services } = network.libp2p
  const dialled = [...network.dials, 'webrtc']
  const privateKey = privateKeyFromRaw(Uint8Array.of(...seed, ...personFrom(seed).key))
  // libp2p reads `announce` only once, and the addresses may change.
  const announceFilter = (own: Multiaddr[]): Multiaddr[] =>
    network.addresses.length === 0
      ? own
      : network.addresses.map(address => address.encapsulate(`/p2p/${peerIdFromPrivateKey(privateKey).toString()}`))
  const dht: (components: KadDHTComponents) => KadDHT | LateDht =
    network.addresses.length > 0
      ? (await import('./dht-service.js')).dhtService(worldId, true)
      : components => lateDht(worldId, components)
  const node: Libp2pNode = await createLibp2p({
    start: false,
    privateKey,
    addresses: { listen: network.listen, announce: network.addresses.map(String), announceFilter },
    transports: [...transports, relayTransport()],
    connectionEncrypters: [encryption],
    streamMuxers: [muxing],
    // It would cut off a peer that paused.
    connectionMonitor: { enabled: false },
    connectionManager: {
      maxConnections: MAX_CONNECTIONS,
      addressDialTimeout: LAST_ATTEMPT_MS,
      inboundConnectionThreshold: MAX_ARRIVALS,
      maxIncomingPendingConnections: MAX_ARRIVALS
    },
    connectionGater: {
      denyDialMultiaddr: address =>
        !dialled.includes(transportOf(address) ?? '') || !(reach.mayDial(address) || network.isHarmless?.(address)),
      denyInboundConnection({ remoteAddr }) {
        const subnet = networkOf(remoteAddr)
        if (subnet === undefined) return false
        const held = node.getConnections().filter(connection => networkOf(connection.remoteAddr) === subnet)
        return !admitsHost(performance.now(), subnet, held.length)
      },
      denyInboundEncryptedConnection: peer =>
        !admitsPeer(performance.now(), peer.toString(), node.getConnections(peer).length),
      ...connectionGater
    },
    // An address is learnt once for each connection, however long that lasts. So peer-store.ts does the forgetting.
    peerStore: { maxAddressAge: Infinity, maxPeerAge: Infinity },
    services: {
      ...services,
      reach: () => reach,
      identify: identify({ runOnConnectionOpen: false }),
      ping: ping(),
      relay: relayServer(),
      upgrader: ({ upgrader }: { upgrader: Upgrader }) => upgrader,
      dht
    }
  })
  leaveInitToDialler(node)
  writeWholeMessages(node)
  identifyStrangers(node)
  node.addEventListener('peer:disconnect', ({ detail }) => node.services.relay.reservations.delete(detail))
  try {
    if (secret) await requireAdmission(node, worldId, secret, door!.gate!)
    await door?.serve(node)
    await watchReach(node, reach)
    await node.start()
  } catch (cause) {
    await stopNode(node)
    if (!(cause instanceof Error) || cause.name !== 'UnsupportedListenAddressesError') throw cause
    throw new VorldError('port-taken', 'Another program took a port while this peer was starting; try again.', {
      cause
    })
  }
  return node
}

/** Never rejects, and never waits long for a peer that has stopped answering. */
export async function stopNode(node: Libp2pNode): Promise<void> {
  await Promise.all(node.getConnections().map(hangUp))
  await within(STOP_MS, undefined, async () => node.stop()).catch(ignore)
}
