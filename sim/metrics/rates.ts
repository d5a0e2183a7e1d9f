import type { SimulatedPeer, Simulation } from '../engine/simulation.js'

/** Bytes a second: the overlay's frames and gossip, before transport headers. */
export interface Rates {
  sent: number
  received: number
  /** Sent and received on keepers' lines, which the other two leave out. */
  onLines: number
}

/** For each peer, in the simulation's order. No peer may come or go meanwhile. */
export function ratesDuring(simulation: Simulation, action: () => void): Rates[] {
  const startMs = simulation.now
  const before = simulation.peers.map(totalsOf)
  action()
  const seconds = (simulation.now - startMs) / 1000
  return simulation.peers.map(totalsOf).map(({ sent, received, onLines }, index) => ({
    sent: (sent - before[index].sent) / seconds,
    received: (received - before[index].received) / seconds,
    onLines: (onLines - before[index].onLines) / seconds
  }))
}

function totalsOf({ traffic, lineTraffic }: SimulatedPeer): Rates {
  return { sent: traffic.sent, received: traffic.received, onLines: lineTraffic.sent + lineTraffic.received }
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}
