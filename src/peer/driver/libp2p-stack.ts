// A driver's network, on a libp2p node.
import type { PeerId } from '@libp2p/interface'
import type { Offence } from '../../../overlay/index.js'
import { ignore, sharedController } from '../../async/signals.js'
import type { Person } from '../../identity/keys.js'
import { offerDialBack } from '../../net/entry/dial-back.js'
import { createRollCall } from '../../net/entry/roll-call.js'
import { offerWelcome } from '../../net/entry/welcome.js'
import { createGossip, type LinkGossip } from '../../net/gossip/gossip.js'
import { datagramsOf } from '../../net/links/datagrams.js'
import { createLinks } from '../../net/links/links.js'
import { keyOf } from '../../net/node/addresses.js'
import { sweepConnections } from '../../net/node/connections.js'
import { createTileIndex, dhtOf, type TileIndex } from '../../net/node/dht.js'
import { stopNode, type Libp2pNode, type Network } from '../../net/node/node.js'
import { forgetAbsentPeers } from '../../net/node/peer-store.js'
import { gossipProtocol, linkProtocol, streamProtocol } from '../../net/node/protocols.js'
import { createKeeperStreams } from '../../net/streams/streams.js'
import type { NetworkStack, StackInputs } from './stack.js'

/** Both ends may dial at once, while earlier links are still closing. */
const MAX_LINK_STREAMS = 8

interface Parts {
  node: Libp2pNode
  endpoint: Pick<Network, 'dials' | 'addresses'>
  worldId: string
  person: Person
}

/** These two are in full for comparing the simulator's models with real peers. */
export interface Libp2pStack extends NetworkStack {
  readonly tiles: TileIndex
  readonly gossip: LinkGossip
}

export function createLibp2pStack({ node, endpoint, worldId, person }: Parts, inputs: StackInputs): Libp2pStack {
  const halted = sharedController()
  const rollCall = createRollCall(node, worldId, person, endpoint.dials)
  const caught = (peer: PeerId, offence: Offence): void => {
    const key = keyOf(peer)
    if (key) inputs.caught(key, offence)
  }
  const gossip = createGossip(node, gossipProtocol(worldId), inputs.gossiped, caught, inputs.entered)
  const streams = createKeeperStreams(node, streamProtocol(worldId), endpoint.dials, inputs.received)
  const links = createLinks(node, linkProtocol(worldId), endpoint.dials, inputs.drive, gossip)
  const tiles = createTileIndex(node, worldId, halted.signal)
  // By the time that a look-up is needed, the page's host may be out of reach.
  inputs.entered.then(() => dhtOf(node)).catch(ignore)
  const stopSweeping = sweepConnections(node)
  const stopForgetting = forgetAbsentPeers(node)
  node.addEventListener('connection:open', ({ detail }) => datagramsOf(detail))

  return {
    links,
    gossip,
    streams,
    tiles,
    met: peerRecord => rollCall.meet(peerRecord),

    async listen(own) {
      await rollCall.offer(own)
      await node.handle(gossipProtocol(worldId), gossip.accept, { maxInboundStreams: MAX_LINK_STREAMS })
      await node.handle(streamProtocol(worldId), streams.accept, { maxInboundStreams: MAX_LINK_STREAMS })
      await node.handle(linkProtocol(worldId), links.accept, { maxInboundStreams: MAX_LINK_STREAMS })
    },

    async welcome(current) {
      await offerWelcome(node, current)
      if (endpoint.addresses.length > 0) await offerDialBack(node)
    },

    stats: () => ({
      transports: links.transports(),
      unreliableFramesSent: links.counts.unreliable,
      dht: { ...tiles.stats },
      gossip: gossip.stats(),
      lines: streams.count
    }),

    halt() {
      halted.abort()
      stopSweeping()
      stopForgetting()
    },

    async stop() {
      await Promise.all([links.flushed(), streams.stop()])
      await gossip.stop()
      await stopNode(node)
    }
  }
}
