import type { Simulation } from '../types.js'

/** Bytes a second: the overlay's frames and gossip, before transport headers. */
export interface Rates {
  sent: number
  received: number
}

/** For each peer, in the simulation's order. No peer may come or go meanwhile. */
export function ratesDuring(simulation: Simulation, action: () => void): Rates[] {
  const startMs = simulation.now
  const before = simulation.peers.map(({ traffic }) => ({ sent: traffic.sent, received: traffic.received }))
  action()
  const seconds = (simulation.now - startMs) / 1000
  return simulation.peers.map(({ traffic }, index) => ({
    sent: (traffic.sent - before[index].sent) / seconds,
    received: (traffic.received - before[index].received) / seconds
  }))
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}
