import { Vector3 } from 'three'

/** A throw takes its speed from this last part of a drag. */
const WINDOW_MS = 120
/** Over less than this, the pointer's jitter would pass for speed. */
const LEAST_MS = 40
/** A screen has no depth to drag in, so a flick upward throws forward too, by this share of its speed. */
const FORWARD_SHARE = 1.1

/** The latest positions of a drag, from which a throw's velocity is estimated. */
export class Swing {
  #samples: Array<{ place: Vector3; atMs: number }> = []

  add(place: Vector3, atMs: number): void {
    this.#samples.push({ place, atMs })
    const age = (index: number): number => atMs - this.#samples[index].atMs
    // A sample from before the window may precede a pause, so it is kept only if a slow page has too few newer ones.
    while (this.#samples.length > 2 && age(0) > WINDOW_MS && age(1) >= LEAST_MS) this.#samples.shift()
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
