// Patches @libp2p/gossipsub 17.2.2, to run it apart from the libp2p node. As a service it would open two streams on
// every connection, those of the DHT included, and keep them alive. Here it sees only the channels that it is handed.
import { gossipsub, type GossipSub, type GossipSubComponents, type GossipsubOpts } from '@libp2p/gossipsub'
import type { Connection, Libp2p, Stream, StreamHandler, Topology } from '@libp2p/interface'
import { concatBytes } from '@noble/hashes/utils.js'
import { ignore } from '../../async/signals.js'

/** Version 1.2 adds only IDONTWANT, which is of no use without a mesh. */
const VERSION = '/meshsub/1.1.0'

/** The one stream that carries gossip both ways between two linked peers. */
export interface Channel {
  readonly stream: Stream
  readonly connection: Connection
  readonly isOpen: boolean
  /** The stream is opened anew, a little later, if the link lasts. */
  close(): void
}

interface Insides {
  start(): Promise<void>
  stop(): Promise<void>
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

export async function startGossipsub(
  node: Libp2p,
  options: Partial<GossipsubOpts>,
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
  const pubsub = gossipsub(options)({
    peerId: node.peerId,
    logger: node.logger,
    registrar
  } as unknown as GossipSubComponents)
  const insides = pubsub as unknown as Insides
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
  const unsent: Uint8Array[] = []
  function flush(): void {
    const bytes = concatBytes(...unsent.splice(0))
    traffic.bytesSent += bytes.length
    traffic.writes++
    try {
      channel.stream.send(bytes)
    } catch {
      channel.close()
    }
  }
  return {
    protocol: VERSION,
    // It writes each change of topic by itself, and those of one turn should share a packet.
    send(data: { subarray(): Uint8Array }) {
      if (unsent.push(data.subarray()) === 1) queueMicrotask(flush)
      return true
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
