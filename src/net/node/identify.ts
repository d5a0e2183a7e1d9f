// Identify costs more than the rest of a dial. It tells the DHT of a server and its addresses, so a server that the DHT has
// and that has just been dialled is not asked again. One that dials in may have restarted on other ports.
import type { Identify } from '@libp2p/identify'
import type { Connection, Libp2p } from '@libp2p/interface'
import type { KadDHT } from '@libp2p/kad-dht'
import { ignore } from '../../async/signals.js'
import { insidesOf } from '../patches/kad-dht.js'
import type { LateDht } from './late-dht.js'

export function identifyStrangers(node: Libp2p<{ identify: Identify; dht: KadDHT | LateDht }>): void {
  const { identify, dht } = node.services
  async function meet(connection: Connection): Promise<void> {
    const isKnown =
      connection.direction === 'outbound' &&
      !('open' in dht) &&
      (await insidesOf(dht).routingTable.find(connection.remotePeer))
    if (!isKnown) await identify.identify(connection)
  }
  node.addEventListener('connection:open', ({ detail }) => void meet(detail).catch(ignore))
}
