// How kad-dht is tuned for a world.
import { kadDHT, passthroughMapper } from '@libp2p/kad-dht'
import { DHT_RECORD_MS, DHT_REPLICAS } from '../../../overlay/index.js'
import { withoutRedials } from '../patches/kad-dht.js'
import { REQUEST_MS } from './dht.js'
import { dhtProtocol } from './protocols.js'

const PARALLEL_REQUESTS = 3

export function dhtService(worldId: string, isServer: boolean): ReturnType<typeof kadDHT> {
  const create = kadDHT({
    protocol: dhtProtocol(worldId),
    clientMode: !isServer,
    peerInfoMapper: passthroughMapper,
    kBucketSize: DHT_REPLICAS,
    alpha: PARALLEL_REQUESTS,
    disjointPaths: 1,
    initialQuerySelfInterval: 0,
    networkDialTimeout: { minTimeout: REQUEST_MS, maxTimeout: 2 * REQUEST_MS },
    reprovide: { validity: DHT_RECORD_MS, interval: DHT_RECORD_MS / 6, threshold: 0 }
  })
  return components => withoutRedials(create(components))
}
