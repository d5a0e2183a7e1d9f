import { Vector3 } from 'three'

/** A throw takes its speed from this last part of a drag. */
const WINDOW_MS = 120
/** A screen has no depth to drag in, so a flick upward throws forward too, by this share of its speed. */
const FORWARD_SHARE = 1.1

/** The latest places that a drag has asked for, from which a throw follows. */
export class Swing {
  #samples: Array<{ place: Vector3; atMs: number }> = []

  add(place: Vector3, atMs: number): void {
    this.#samples.push({ place, atMs })
    // One older sample stays, since a slow page may hear of the pointer only once within the window.
    while (this.#samples.length > 2 && this.#samples[1].atMs < atMs - WINDOW_MS) this.#samples.shift()
  }

  /** Zero if the pointer had come to rest. */
  velocity(nowMs: number, forward: Vector3): Vector3 {
    const [first, last] = [this.#samples[0], this.#samples.at(-1)]
    if (!last || nowMs - last.atMs > WINDOW_MS || last.atMs <= first.atMs) return new Vector3()
    const velocity = last.place.clone().sub(first.place)
    velocity.multiplyScalar(1000 / (last.atMs - first.atMs))
    return velocity.addScaledVector(forward, FORWARD_SHARE * Math.max(0, velocity.y))
  }
}
