// Walks that every process of a case can work out for itself, from a seed and the clock.
import { seededRandom } from '../../overlay/index.js'
import { STEP_MS, Wanderer } from '../../sim/workloads/movement/walkers.js'
import type { Vector3 } from '../../src/index.js'

export const [AOI, SPEED, MAX_SPEED] = [50, 3, 20]

export type Walk = Record<'seed' | 'index' | 'size' | 'beganMs', number>
export type Motion = Record<'position' | 'velocity', Vector3>

/** Returns the motion at a time of `Date.now()`. No time may be asked for after a later one. */
export function walkOf({ seed, index, size, beganMs }: Walk): (atMs: number) => Motion {
  const walker = new Wanderer(seededRandom(1000 * seed + index), size, SPEED)
  let steppedMs = beganMs
  return atMs => {
    for (; steppedMs + STEP_MS <= atMs; steppedMs += STEP_MS) walker.step()
    const { x, z, vx, vz } = walker
    const seconds = (atMs - steppedMs) / 1000
    return { position: [x + vx * seconds, 0, z + vz * seconds], velocity: [vx, 0, vz] }
  }
}

/** Calls back just after each step of the walks. */
export function onSteps({ beganMs }: Walk, step: (nowMs: number) => unknown): void {
  const wait = (): unknown =>
    setTimeout(() => (step(Date.now()), wait()), STEP_MS + 1 - ((Date.now() - beganMs) % STEP_MS))
  wait()
}
