// Patches @libp2p/circuit-relay-v2 4.2.13, so that any peer, a browser too, relays WebRTC signalling for its links.
// A link stands in for a reservation, which would cost a signed exchange, a listener and a keep-alive for each of up to
// 48 neighbours.
import {
  circuitRelayServer,
  circuitRelayTransport,
  type CircuitRelayService,
  type RelayReservation
} from '@libp2p/circuit-relay-v2'
import type { Connection, PeerId } from '@libp2p/interface'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { sharedController } from '../../async/signals.js'

/** Enough to exchange an offer and its candidates; links never run on a circuit. */
const CIRCUIT_LIMIT = { data: 65_536n, duration: 20_000 }

export const relayServer = (): ReturnType<typeof circuitRelayServer> =>
  circuitRelayServer({ reservations: { maxReservations: 0 } })

export function relayTransport(): ReturnType<typeof circuitRelayTransport> {
  return components => {
    const transport = circuitRelayTransport()(components)
    // Otherwise each incoming circuit starts a listener on its relay, which is never closed.
    const insides = transport as unknown as { reservationStore: { hasReservation(): boolean } }
    insides.reservationStore.hasReservation = () => true
    return transport
  }
}

/** Lets others reach the far end of `connection` through this peer. */
export function signalFor(relay: CircuitRelayService, connection: Connection): void {
  const signal = Object.assign(sharedController().signal, { reset() {}, clear() {} })
  const reservation: RelayReservation = {
    addr: connection.remoteAddr,
    expiry: new Date(8e15),
    limit: CIRCUIT_LIMIT,
    signal
  }
  relay.reservations.set(connection.remotePeer, reservation)
}

export function signalledAddress(relay: PeerId, target: PeerId): Multiaddr {
  return multiaddr(`/p2p/${relay.toString()}/p2p-circuit/webrtc/p2p/${target.toString()}`)
}
