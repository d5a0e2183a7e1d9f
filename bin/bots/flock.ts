// Boids: each keeps clear of everyone, goes the way of its mates, stays with them, and circles home.
import { createBot, type Peer, type Vector3 } from '../../src/index.js'

const CLEARANCE_METRES = 3.5
const ESCAPE_SECONDS = 1.5

/** `mates` are the flock's ids, to which this peer's is added. */
export function joinFlock(peer: Peer, home: Vector3, mates: Set<string>): void {
  const range = Math.min(0.2 * peer.world.aoi, 17)
  const speed = Math.min(0.5 * peer.world.maxSpeed, 0.25 * range)
  let whim = 2 * Math.PI * Math.random()
  let escapeSeconds = 0
  mates.add(peer.id)
  createBot(peer).steer(({ position, velocity }, seconds) => {
    // Brought to a stop, as in a corner of a hut, it tries some other way for a while.
    if ((escapeSeconds -= seconds) < -ESCAPE_SECONDS && Math.hypot(...velocity) < 0.2 * speed)
      [escapeSeconds, whim] = [ESCAPE_SECONDS, 2 * Math.PI * Math.random()]
    const wish = [0, 0, 0]
    const pull = ([x, , z]: readonly number[], weight: number): void => {
      const length = Math.hypot(x, z) || 1
      wish[0] += (weight * x) / length
      wish[2] += (weight * z) / length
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
    whim += 4 * (Math.random() - 0.5) * Math.sqrt(seconds)
    pull([Math.sin(whim), 0, Math.cos(whim)], escapeSeconds > 0 ? 4 : 0.4)
    return wish.map(part => (speed * part) / (Math.hypot(...wish) || 1)) as Vector3
  })
}
