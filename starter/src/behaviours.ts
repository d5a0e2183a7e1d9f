// What objects do. Each runs on one peer near it, and can pass to another at any moment, so all that it remembers is in `state`.
import type { Behaviour, Vector3 } from 'vorld'

/** Steps of this angle never come back to the same place. */
const GOLDEN_ANGLE = 2.4
const HOP_METRES = 12

/** Whoever touches it first scores, and it hops elsewhere. */
export const gem: Behaviour<{ hops: number }> = {
  moves: true,
  state: () => ({ hops: 0 }),
  tick(self) {
    const [finder] = self.avatars(1.5)
    if (!finder) return
    self.emit('scored', 1, finder.id)
    const angle = ++self.state.hops * GOLDEN_ANGLE
    const [x, y, z] = self.origin.position
    self.move({
      position: [x + HOP_METRES * Math.cos(angle), y, z + HOP_METRES * Math.sin(angle)],
      velocity: [0, 0, 0]
    })
  }
}

/** It floats through walls after the nearest player, takes a gem from whoever it touches, and goes home. */
export const ghost: Behaviour<{ restsUntil: number }, { speed: number }> = {
  version: 1,
  moves: true,
  settings: ({ speed = 3 }) => ({ speed: Number(speed) }),
  state: () => ({ restsUntil: 0 }),
  tick(self) {
    const { position, settings, state } = self
    const away = ([x, , z]: Vector3): number => Math.hypot(x - position[0], z - position[2])
    const [prey] = self.avatars(15).sort((a, b) => away(a.position) - away(b.position))
    if (!prey || self.time < state.restsUntil) return self.move({ position, velocity: [0, 0, 0] })
    if (away(prey.position) < 1) {
      self.emit('scored', -1, prey.id)
      state.restsUntil = self.time + 5
      return self.move({ position: self.origin.position, velocity: [0, 0, 0] })
    }
    const [[x, , z], pace] = [prey.position, settings.speed / away(prey.position)]
    self.move({ position, velocity: [pace * (x - position[0]), 0, pace * (z - position[2])] })
  }
}
