// Peers that wander in a square.
import type { Random, SimulatedPeer, Simulation } from '../../../sim/index.js'
import { STEP_MS, Wanderer } from '../../../sim/workloads/movement/walkers.js'

export const AOI = 50
export const MAX_SPEED = 3.5
const SPEED = 3

export class Walkers {
  private readonly walkers = new Map<SimulatedPeer, Wanderer>()

  constructor(
    private readonly simulation: Simulation,
    private readonly random: Random,
    private readonly side: number,
    private readonly speed = SPEED,
    /** Of the square, on both axes. */
    private readonly corner = -side / 2
  ) {}

  add(): void {
    const walker = new Wanderer(this.random, this.side, this.speed)
    this.walkers.set(this.simulation.add([walker.x + this.corner, 0, walker.z + this.corner]), walker)
  }

  /** Adds one peer at each step. */
  enter(count: number): void {
    for (let i = 0; i < count; i++) {
      this.add()
      this.walk(STEP_MS)
    }
  }

  /** `each` runs at every step. */
  walk(durationMs: number, each?: () => void): void {
    for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += STEP_MS) {
      for (const [peer, walker] of this.walkers) {
        walker.step()
        const { x, z, vx, vz } = walker
        this.simulation.move(peer, { position: [x + this.corner, 0, z + this.corner], velocity: [vx, 0, vz] })
      }
      each?.()
      this.simulation.runFor(STEP_MS)
    }
  }
}
