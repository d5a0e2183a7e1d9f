// Boids: each avoids everyone, aligns with its flockmates, stays near them, and circles its home.
import { createBot, type Peer, type Vector3 } from '../../src/index.js'

const CLEARANCE_METRES = 3.5
const ESCAPE_SECONDS = 1.5

/** `mates` are the flock's ids, to which this peer's is added. */
export function joinFlock(peer: Peer, home: Vector3, mates: Set<string>): void {
  const range = Math.min(0.2 * peer.world.aoi, 17)
  const speed = Math.min(0.5 * peer.world.maxSpeed, 0.25 * range)
  let wanderAngle = 2 * Math.PI * Math.random()
  let escapeSeconds = 0
  mates.add(peer.id)
  createBot(peer).steer(({ position, velocity }, seconds) => {
    // When it is stuck, as in the corner of a hut, it tries a random direction for a while.
    if ((escapeSeconds -= seconds) < -ESCAPE_SECONDS && Math.hypot(...velocity) < 0.2 * speed)
      [escapeSeconds, wanderAngle] = [ESCAPE_SECONDS, 2 * Math.PI * Math.random()]
    const steering = [0, 0, 0]
    const pull = ([x, , z]: readonly number[], weight: number): void => {
      const length = Math.hypot(x, z) || 1
      steering[0] += (weight * x) / length
      steering[2] += (weight * z) / length
    }
    const toward = (place: Vector3): number[] => place.map((part, axis) => part - position[axis])
    for (const other of peer.look({ objects: false }).peers) {
      const way = toward(other.position)
      pull(way, -4 * Math.max(0, 1 - Math.hypot(way[0], way[2]) / CLEARANCE_METRES))
      if (!mates.has(other.id)) continue
      pull(other.velocity, 0.8 / mates.size)
      pull(way, 0.7 / mates.size)
    }
    const [x, , z] = toward(home)
    pull([x, 0, z], 3 * (Math.hypot(x, z) / range - 1))
    pull([z, 0, -x], 0.8)
    wanderAngle += 4 * (Math.random() - 0.5) * Math.sqrt(seconds)
    pull([Math.sin(wanderAngle), 0, Math.cos(wanderAngle)], escapeSeconds > 0 ? 4 : 0.4)
    return steering.map(part => (speed * part) / (Math.hypot(...steering) || 1)) as Vector3
  })
}
