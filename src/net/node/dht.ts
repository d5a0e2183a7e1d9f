// The world's own Kademlia DHT, as a map from a tile to the peers near it.
import type { Libp2p, PeerId } from '@libp2p/interface'
import type { KadDHT, QueryEvent } from '@libp2p/kad-dht'
import type { Multiaddr } from '@multiformats/multiaddr'
import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { CID } from 'multiformats/cid'
import { code as RAW } from 'multiformats/codecs/raw'
import { create as multihash } from 'multiformats/hashes/digest'
import { DHT_MAX_ANSWERS, DHT_RECORD_MS, DHT_REPLICAS, type Contact } from '../../../overlay/index.js'
import type { Stats } from '../../api/types.js'
import { ignore, within } from '../../async/signals.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { insidesOf } from '../patches/kad-dht.js'
import { contactOf } from './addresses.js'
import type { LateDht } from './late-dht.js'

export const REQUEST_MS = 3000
const LOOK_UP_MS = 4000
const REGISTER_MS = 15_000
const MAX_LOOK_UPS = 4
const MAX_WAITING = 12
const MAX_LOST = 32
const LOST_TRIES = 20
const SHA_256 = 0x12

/** A server's DHT is a service of its node. */
export type DhtNode = Libp2p<{ dht: KadDHT | LateDht }>

export const dhtOf = async ({ services: { dht } }: DhtNode): Promise<KadDHT> => ('open' in dht ? dht.open() : dht)

export function tileKey(worldId: string, tile: string): CID {
  return CID.createV1(RAW, multihash(SHA_256, sha256(utf8ToBytes(`${worldId}/${tile}`))))
}

/** At random, so that look-ups for one tile do not all name the same few, who may be dead. */
function sample<T>(items: Iterable<T>): T[] {
  return Array.from(items, item => ({ item, rank: Math.random() }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, DHT_MAX_ANSWERS)
    .map(({ item }) => item)
}

export interface TileIndex {
  readonly stats: Stats['dht']
  register: (tile: string) => void
  /** Those who are listed there, and the servers that answered. Never rejects. */
  lookUp(tile: string, onRequest?: () => void): Promise<{ contacts: Contact[]; servers: Contact[] }>
}

export function createTileIndex(node: DhtNode, worldId: string, stopped: AbortSignal): TileIndex {
  const stats = { lookUps: 0, answered: 0, registrations: 0 }
  const cidOf = (tile: string): CID => tileKey(worldId, tile)
  const expiries = new Map<string, ReturnType<typeof setTimeout>>()
  const waiting = new Set<string>()
  const lost = new BoundedMap<string, { peer: PeerId; tries: number }>(MAX_LOST)
  let lookUps = 0
  stopped.addEventListener('abort', () => expiries.forEach(clearTimeout))

  /** kad-dht keeps a dead server until its bucket overflows, and in a small world the dead soon outnumber the rest. */
  function learnFrom(dht: KadDHT, event: QueryEvent): void {
    if (event.name === 'PEER_RESPONSE') lost.delete(event.from.toString())
    if (event.name !== 'QUERY_ERROR' || event.from.equals(node.peerId)) return
    insidesOf(dht).routingTable.remove(event.from).catch(ignore)
    lost.ensure(event.from.toString(), () => ({ peer: event.from, tries: 0 }))
  }

  /** A lost server may only have been across a partition. The routing table pings it, and takes it back if it answers. */
  function retryOneLost(dht: KadDHT): void {
    const [oldest] = lost
    if (!oldest) return
    const [name, { peer, tries }] = oldest
    lost.delete(name)
    if (tries < LOST_TRIES) lost.set(name, { peer, tries: tries + 1 })
    within(REQUEST_MS, stopped, signal => insidesOf(dht).routingTable.add(peer, { signal })).catch(ignore)
  }

  /** kad-dht would renew this peer's own records for ever, in tiles that it has long left. */
  function withdraw(tile: string): void {
    expiries.delete(tile)
    dhtOf(node)
      .then(dht => dht.cancelReprovide(cidOf(tile)))
      .catch(ignore)
  }

  async function storedAddresses(peer: PeerId): Promise<Multiaddr[]> {
    const stored = await node.peerStore.get(peer).catch(ignore)
    return stored?.addresses.map(({ multiaddr }) => multiaddr) ?? []
  }

  async function registerAll(): Promise<void> {
    for (const tile of waiting) {
      await within(REGISTER_MS, stopped, async signal => {
        const dht = await dhtOf(node)
        const { providers, routingTable } = insidesOf(dht)
        // With no other server, `provide` would wait for one, and hold up the tiles behind it.
        if (routingTable.size === 0) await providers.addProvider(cidOf(tile), node.peerId, { signal })
        else for await (const event of dht.provide(cidOf(tile), { signal })) learnFrom(dht, event)
        stats.registrations++
      }).catch(ignore)
      waiting.delete(tile)
    }
  }

  return {
    stats,

    register(tile) {
      // A record holds addresses, and a client has none.
      if (node.getMultiaddrs().length === 0 || waiting.size >= MAX_WAITING) return
      clearTimeout(expiries.get(tile))
      expiries.set(tile, setTimeout(withdraw, DHT_RECORD_MS, tile))
      const isIdle = waiting.size === 0
      waiting.add(tile)
      if (isIdle) void registerAll()
    },

    async lookUp(tile, onRequest) {
      stats.lookUps++
      if (lookUps >= MAX_LOOK_UPS) return { contacts: [], servers: [] }
      lookUps++
      const found = new Map<string, Contact>()
      const add = (id: PeerId, addresses: Multiaddr[]): void => {
        const contact = id.equals(node.peerId) ? undefined : contactOf(id, addresses)
        if (contact) found.set(id.toString(), contact)
      }
      const servers: PeerId[] = []
      await within(LOOK_UP_MS, stopped, async signal => {
        const dht = await dhtOf(node)
        const { providers } = insidesOf(dht)
        retryOneLost(dht)
        // Of the records that this peer holds itself, `findProviders` gives only the oldest few.
        for (const id of await providers.getProviders(cidOf(tile), { signal })) add(id, await storedAddresses(id))
        for await (const event of dht.findProviders(cidOf(tile), { signal })) {
          learnFrom(dht, event)
          if (event.name === 'SEND_QUERY') onRequest?.()
          if (event.name === 'PEER_RESPONSE' && !event.from.equals(node.peerId)) servers.push(event.from)
          if (event.name === 'PROVIDER') for (const { id, multiaddrs } of event.providers) add(id, multiaddrs)
        }
      }).catch(ignore)
      lookUps--
      if (found.size > 0) stats.answered++
      const answering = servers.slice(-DHT_REPLICAS).map(async id => contactOf(id, await storedAddresses(id)) ?? [])
      return { contacts: sample(found.values()), servers: (await Promise.all(answering)).flat() }
    }
  }
}
