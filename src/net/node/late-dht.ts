// A peer that cannot listen is only a client of the DHT, and enters without it. So its node starts without it too.
import { start, stop, type PeerInfo, type PeerStore } from '@libp2p/interface'
import type { KadDHT, KadDHTComponents } from '@libp2p/kad-dht'
import { ignore } from '../../async/signals.js'
import { insidesOf } from '../patches/kad-dht.js'
import { dhtProtocol } from './protocols.js'

export interface LateDht {
  /** The same for every call. Rejects if its code cannot be fetched, or the node has stopped. */
  open(): Promise<KadDHT>
}

/** It would notice only the servers that it meets from now on. */
async function introduceServers(dht: KadDHT, store: PeerStore, protocol: string): Promise<void> {
  for (const { id, protocols, addresses } of await store.all()) {
    const multiaddrs = addresses.map(({ multiaddr }) => multiaddr)
    if (protocols.includes(protocol)) await insidesOf(dht).onPeerConnect({ id, multiaddrs })
  }
}

export function lateDht(
  worldId: string,
  components: KadDHTComponents
): LateDht & { start(): void; stop(): Promise<void> } {
  let opening: Promise<KadDHT> | undefined
  let running: { dht: KadDHT; started: Promise<void> } | undefined
  let isStopped = false

  async function open(): Promise<KadDHT> {
    const { dhtService } = await import('./dht-service.js')
    if (isStopped) throw new Error('The node has stopped.')
    const dht = dhtService(worldId, false)(components)
    // libp2p does this for the services that it starts with. A query dials the servers that it hears of by their ids.
    const learn = ({ detail: { id, multiaddrs } }: CustomEvent<PeerInfo>): void => {
      if (!id.equals(components.peerId)) components.peerStore.merge(id, { multiaddrs }).catch(ignore)
    }
    insidesOf(dht).addEventListener('peer', learn)
    running = { dht, started: start(dht) }
    await running.started
    await introduceServers(dht, components.peerStore, dhtProtocol(worldId))
    return dht
  }

  return {
    open: () => (opening ??= open()),
    start: ignore,
    async stop() {
      isStopped = true
      await running?.started.catch(ignore)
      await stop(running?.dht)
    }
  }
}
