// @libp2p/gossipsub, run apart from the libp2p node. As a service it would open two streams on every connection, those
// of the DHT included, and keep them alive; here it knows only of the channels that it is handed.
import { gossipsub, StrictNoSign, type GossipSub, type GossipSubComponents } from '@libp2p/gossipsub'
import type { Connection, Libp2p, Stream, StreamHandler, Topology } from '@libp2p/interface'
import { sha256 } from '@noble/hashes/sha2.js'
import { ignore } from '../../async/signals.js'
import { MAX_TOPICS } from '../../model/limits.js'
import { MESH } from '../../world/replication/mesh.js'
import type { Channel } from './channels.js'

/** Version 1.2 adds only IDONTWANT, which in so small a mesh seldom arrives before the copy that it would save. */
const VERSION = '/meshsub/1.1.0'
/** Gossipsub charges each topic 1,024 bytes beside its name. A peer may join new ones before it leaves the old. */
const MAX_TOPIC_BYTES = 2 * MAX_TOPICS * (1024 + 64)
/** The answer to one IWANT holds every message asked for. */
const MAX_RPC_BYTES = 1 << 20
/** Past this the stream is reset, and the world's repair makes up for what was lost. */
const MAX_BUFFERED_BYTES = 2 * MAX_RPC_BYTES

/** Entries in one RPC. A peer has a few dozen topics, where gossipsub's defaults allow for 5,000. */
const RPC_LIMITS = {
  maxSubscriptions: 16 * MAX_TOPICS,
  maxControlMessages: 16 * MAX_TOPICS,
  maxMessages: 5000,
  maxIhaveMessageIDs: 5000,
  maxIwantMessageIDs: 5000,
  maxIdontwantMessageIDs: 512,
  maxPeerInfos: 16
}

/** What gossipsub keeps to itself and this file needs. */
interface Insides {
  start(): Promise<void>
  stop(): Promise<void>
  backoff: Map<string, Map<string, number>>
}

/** Of gossipsub's own bytes, and of the times that some were handed to a stream or came from one. */
export interface GossipTraffic {
  bytesSent: number
  bytesReceived: number
  writes: number
  reads: number
}

export interface Router {
  readonly pubsub: GossipSub
  add(channel: Channel): void
  remove(channel: Channel): void
  stop(): Promise<void>
}

/** A message that `admits` turns away is not hashed, cached, forwarded, or counted as seen. */
export async function startRouter(
  node: Libp2p,
  admits: (topic: string, data: Uint8Array) => boolean,
  traffic: GossipTraffic
): Promise<Router> {
  let handle: StreamHandler = ignore
  let topology: Topology = {}
  const registrar = {
    handle: (_: string, handler: StreamHandler) => void (handle = handler),
    register: (_: string, given: Topology) => void (topology = given),
    unhandle: ignore,
    unregister: ignore
  }
  const { D, Dlo, Dhi, Dout, Dlazy } = MESH
  const pubsub = gossipsub({
    globalSignaturePolicy: StrictNoSign,
    msgIdFn: ({ data }) => sha256(data).subarray(0, MESH.idBytes),
    D,
    Dlo,
    Dhi,
    Dout,
    Dlazy,
    Dscore: 0,
    gossipFactor: 0,
    heartbeatInterval: MESH.heartbeatMs,
    pruneBackoff: MESH.pruneBackoffMs,
    unsubcribeBackoff: MESH.unsubscribeBackoffMs,
    mcacheLength: MESH.cacheHeartbeats,
    mcacheGossip: MESH.gossipHeartbeats,
    seenTTL: MESH.seenMs,
    fanoutTTL: MESH.fanoutMs,
    floodPublish: false,
    fallbackToFloodsub: false,
    tagMeshPeers: false,
    maxTopicBytesPerPeer: MAX_TOPIC_BYTES,
    decodeRpcLimits: RPC_LIMITS,
    maxInboundDataLength: MAX_RPC_BYTES,
    // Peers share addresses, and links that come and go break promises and cross grafts with prunes in good faith.
    scoreParams: { IPColocationFactorWeight: 0, behaviourPenaltyWeight: 0, retainScore: 0 },
    dataTransform: {
      outboundTransform: (_, data) => data,
      inboundTransform(topic, data) {
        if (!admits(topic, data)) throw new Error('not admitted')
        return data
      }
    }
  })({ peerId: node.peerId, logger: node.logger, registrar } as unknown as GossipSubComponents)
  const insides = pubsub as unknown as Insides

  // Left alone, it forgets a backoff only at every fifteenth heartbeat, however short it was.
  pubsub.addEventListener('gossipsub:heartbeat', () => {
    const lapsed = Date.now() - MESH.heartbeatMs
    for (const peers of insides.backoff.values()) for (const [id, until] of peers) if (until < lapsed) peers.delete(id)
  })
  await insides.start()

  return {
    pubsub,
    add(channel) {
      const { remotePeer, remoteAddr, direction } = channel.connection
      const newStream = async (): Promise<Stream> =>
        channel.isOpen ? outbound(channel, traffic) : Promise.reject(new Error('closed'))
      void handle(inbound(channel, traffic), { remotePeer, remoteAddr, direction, newStream } as unknown as Connection)
    },
    remove: ({ connection }) => void topology.onDisconnect?.(connection.remotePeer),
    stop: () => insides.stop()
  }
}

/** Gossipsub wants a stream for each direction. Here both are one channel, so that they live and end together. */
function outbound(channel: Channel, traffic: GossipTraffic): Stream {
  const { stream } = channel
  stream.maxWriteBufferLength = MAX_BUFFERED_BYTES
  return {
    protocol: VERSION,
    send(data: Uint8Array) {
      traffic.bytesSent += data.byteLength
      traffic.writes++
      return stream.send(data)
    },
    addEventListener: ignore,
    close: async () => channel.close()
  } as unknown as Stream
}

function inbound(channel: Channel, traffic: GossipTraffic): Stream {
  return {
    close: async () => channel.close(),
    async *[Symbol.asyncIterator]() {
      try {
        for await (const chunk of channel.stream) {
          traffic.bytesReceived += chunk.byteLength
          traffic.reads++
          if (channel.isOpen) yield chunk
        }
      } catch {
        // Gossipsub would take the error for the end of the peer's next channel.
      }
      channel.close()
    }
  } as unknown as Stream
}
