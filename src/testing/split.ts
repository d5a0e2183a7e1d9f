// A network of real peers that can be split in two. Across a split nothing is refused: it just never arrives.
import { once } from 'node:events'
import type { Connection, ConnectionGater, PeerId, Transport } from '@libp2p/interface'
import type { Adapt } from './peers.js'

interface Components {
  peerId: PeerId
  connectionManager: { getConnections(): Connection[] }
}

export interface SplitNetwork {
  /** Puts a peer on one side. */
  on(side: number): Adapt
  split(): void
  /** New connections get through again. Those that were cut stay silent. */
  heal(): void
}

function swallowDials(transport: Transport, isAcross: (peer: string) => boolean): Transport {
  const dial = transport.dial.bind(transport)
  transport.dial = async (address, options) => {
    const target = address.getComponents().findLast(({ name }) => name === 'p2p')?.value
    if (target === undefined || !isAcross(target)) return dial(address, options)
    if (!options.signal.aborted) await once(options.signal, 'abort')
    throw options.signal.reason
  }
  return transport
}

export function createSplitNetwork(): SplitNetwork {
  const sides = new Map<string, number>()
  const members: Array<{ side: number; components: Components }> = []
  let isSplit = false
  const isAcross = (side: number, peer: PeerId | string): boolean => isSplit && sides.get(peer.toString()) !== side
  return {
    on: side => endpoint => {
      const transports = endpoint.libp2p.transports?.map(
        (create): typeof create =>
          components =>
            swallowDials(create(components), peer => isAcross(side, peer))
      )
      // For a handshake that was under way at the split.
      const connectionGater: ConnectionGater = {
        denyInboundUpgradedConnection: peer => isAcross(side, peer),
        denyOutboundUpgradedConnection: peer => isAcross(side, peer)
      }
      const enlist = (components: Components): object => {
        sides.set(components.peerId.toString(), side)
        members.push({ side, components })
        return {}
      }
      return { ...endpoint, libp2p: { transports, connectionGater, services: { enlist } } }
    },
    split() {
      isSplit = true
      for (const { side, components } of members) {
        for (const connection of components.connectionManager.getConnections()) {
          if (!isAcross(side, connection.remotePeer)) continue
          Object.assign((connection as unknown as { maConn: object }).maConn, { onData() {} })
        }
      }
    },
    heal() {
      isSplit = false
    }
  }
}
