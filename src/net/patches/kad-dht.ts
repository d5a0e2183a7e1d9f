// Patches @libp2p/kad-dht 16.4.5. It has no way to drop a dead server, to be told of one, to store a record while no
// other server is known, or to list more of its own records than a bucket's worth. And it would have libp2p redial
// twenty peers whenever their idle connections are closed.
import type { AbortOptions, PeerDiscovery, PeerId, PeerInfo } from '@libp2p/interface'
import type { KadDHT } from '@libp2p/kad-dht'
import type { CID } from 'multiformats/cid'
import { ignore } from '../../async/signals.js'

interface Insides extends PeerDiscovery {
  onPeerConnect: (peer: PeerInfo) => Promise<void>
  providers: {
    addProvider(cid: CID, peer: PeerId, options: AbortOptions): Promise<void>
    getProviders(cid: CID, options: AbortOptions): Promise<PeerId[]>
  }
  routingTable: {
    readonly size: number
    add(peer: PeerId, options: AbortOptions): Promise<void>
    find(peer: PeerId): Promise<PeerId | undefined>
    remove(peer: PeerId): Promise<void>
    closestPeerTagger: { start(): unknown }
  }
}

export const insidesOf = (dht: KadDHT): Insides => dht as unknown as Insides

export function withoutRedials(dht: KadDHT): KadDHT {
  insidesOf(dht).routingTable.closestPeerTagger.start = ignore
  return dht
}
