// Keeps libp2p's peer store from growing. It expires a peer only with its last address, and ours never expire.
import { ignore } from '../../async/signals.js'
import { insidesOf } from '../patches/kad-dht.js'
import { dhtOf, type DhtNode } from './dht.js'

const ROUND_MS = 600_000
/** About an hour, which outlasts a peer's records in the DHT, and most partitions. */
const MAX_ABSENT_ROUNDS = 6

/** Forgets the peers that have long had no connection, except the DHT's servers. Returns the function that stops. */
export function forgetAbsentPeers(node: DhtNode): () => void {
  const absences = new Map<string, number>()
  node.addEventListener('peer:connect', ({ detail }) => absences.delete(detail.toString()))

  async function round(): Promise<void> {
    const { routingTable } = insidesOf(await dhtOf(node))
    for (const { id } of await node.peerStore.all()) {
      const name = id.toString()
      const isNeeded = (await routingTable.find(id)) !== undefined || node.getConnections(id).length > 0
      const rounds = isNeeded ? 0 : (absences.get(name) ?? 0) + 1
      absences.set(name, rounds)
      if (rounds <= MAX_ABSENT_ROUNDS) continue
      absences.delete(name)
      await node.peerStore.delete(id)
    }
  }

  const timer = setInterval(() => void round().catch(ignore), ROUND_MS)
  return () => clearInterval(timer)
}
