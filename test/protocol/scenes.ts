// Small worlds for the protocol's tests.
import { createOverlay, seededRandom, type OverlayHost, type Sighting, type Vector3 } from '../../overlay/index.js'
import type { OverlayFactory, SimulatedPeer, Simulation } from '../../sim/index.js'

export const SEEDS = [1, 2]

/** Adds `count` standing peers, at random in a square from the origin, and lets them settle. */
export function populate(sim: Simulation, count: number, side: number): SimulatedPeer[] {
  const random = seededRandom(sim.settings.seed)
  return settle(
    sim,
    Array.from({ length: count }, () => [side * random(), 0, side * random()])
  )
}

export function settle(sim: Simulation, positions: Vector3[]): SimulatedPeer[] {
  const peers = positions.map(position => {
    sim.runFor(20)
    return sim.add(position)
  })
  sim.runFor(10_000)
  return peers
}

/** Walks each peer in a circle of 2 m at 3 m/s, denying the turn, so that reckoning fails. `each` runs every 100 ms. */
export function circle(sim: Simulation, peers: SimulatedPeer[], seconds: number, each?: () => void): void {
  for (let step = 0; step < 10 * seconds; step++) {
    peers.forEach((peer, index) => {
      const heading = index + (1.5 * sim.now) / 1000
      sim.move(peer, {
        position: peer.position,
        velocity: [3 * Math.cos(heading), 0, 3 * Math.sin(heading)],
        acceleration: [0, 0, 0]
      })
    })
    sim.runFor(100)
    each?.()
  }
}

export function stop(sim: Simulation): void {
  for (const peer of sim.peers) sim.move(peer, { position: peer.position, velocity: [0, 0, 0] })
}

export function sighting(watcher: SimulatedPeer, other: SimulatedPeer, smooth = false): Sighting | undefined {
  return watcher.overlay.look(watcher.now, smooth).find(({ peerRecord }) => peerRecord.id === other.peerRecord.id)
}

export function apart(a: Readonly<Vector3>, b: Readonly<Vector3>): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])
}

/** Infinite when `other` is not seen at all. */
export function errorOf(watcher: SimulatedPeer, other: SimulatedPeer): number {
  const seen = sighting(watcher, other)
  return seen ? apart(seen.position, other.position) : Infinity
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}

export function bytesSentDuring(peer: SimulatedPeer, action: () => void): number {
  const before = peer.overlay.stats.bytesSent
  action()
  return peer.overlay.stats.bytesSent - before
}

/** The real overlay, with some of what it does to the outside watched or changed. */
export function tapped(tap: (host: OverlayHost, name: string) => Partial<OverlayHost>): OverlayFactory {
  return ({ host, ...options }) =>
    createOverlay({
      ...options,
      host: {
        dial: (...args) => host.dial(...args),
        send: (...args) => host.send(...args),
        close: (...args) => host.close(...args),
        readPeerRecord: bytes => host.readPeerRecord(bytes),
        revisePeerRecord: () => host.revisePeerRecord(),
        signProps: body => host.signProps(body),
        verifyProps: (...args) => host.verifyProps(...args),
        register: tile => host.register(tile),
        lookUp: tile => host.lookUp(tile),
        placed: hops => host.placed(hops),
        joinRouted: (...args) => host.joinRouted?.(...args),
        offended: (...args) => host.offended?.(...args),
        deliver: message => host.deliver(message),
        ...tap(host, options.peerRecord.name)
      }
    })
}
