// How gossipsub is tuned for a world: a publisher floods its subscribed links, and nobody forwards. A mesh would bring
// each message 2.5 times and its IHAVEs as much again, where the tile's tree and anti-entropy do both jobs for less.
import { StrictNoSign } from '@libp2p/gossipsub'
import type { Libp2p } from '@libp2p/interface'
import { sha256 } from '@noble/hashes/sha2.js'
import { MAX_TOPICS } from '../../model/limits.js'
import { startGossipsub, type GossipTraffic, type Router } from '../patches/gossipsub.js'
import { MAX_RPC_BYTES } from './limits.js'

/** Gossipsub charges each topic 1,024 bytes beside its name. A peer may join new ones before it leaves the old. */
const MAX_TOPIC_BYTES = 2 * MAX_TOPICS * (1024 + 64)

/** It only forgets messages. */
const HEARTBEAT_MS = 5000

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

/** A message that `admits` turns away is not hashed, cached, or counted as seen. */
export function startRouter(
  node: Libp2p,
  admits: (topic: string, data: Uint8Array) => boolean,
  traffic: GossipTraffic
): Promise<Router> {
  const options: Parameters<typeof startGossipsub>[1] = {
    globalSignaturePolicy: StrictNoSign,
    msgIdFn: ({ data }) => sha256(data),
    floodPublish: true,
    batchPublish: true,
    // A message is forwarded once its validation is reported, which is never.
    asyncValidation: true,
    D: 0,
    Dlo: 0,
    Dhi: 0,
    Dout: 0,
    Dlazy: 0,
    Dscore: 0,
    gossipFactor: 0,
    heartbeatInterval: HEARTBEAT_MS,
    mcacheLength: 1,
    mcacheGossip: 0,
    seenTTL: HEARTBEAT_MS,
    fallbackToFloodsub: false,
    tagMeshPeers: false,
    maxTopicBytesPerPeer: MAX_TOPIC_BYTES,
    decodeRpcLimits: RPC_LIMITS,
    maxInboundDataLength: MAX_RPC_BYTES,
    // Peers share addresses, and one that misbehaves loses its link.
    scoreParams: { IPColocationFactorWeight: 0, behaviourPenaltyWeight: 0, retainScore: 0 },
    dataTransform: {
      outboundTransform: (_, data) => data,
      inboundTransform(topic, data) {
        if (!admits(topic, data)) throw new Error('not admitted')
        return data
      }
    }
  }
  return startGossipsub(node, options, traffic)
}
