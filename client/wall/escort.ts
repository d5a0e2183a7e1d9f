// Keeps a screen's peer beside its leader, where it gets the same land and models.
import type { Peer, Vector3 } from '../../src/browser.js'
import { metresApart } from './whereabouts.js'

const STEER_MS = 100
/** It closes the gap in about this time. */
const CHASE_SECONDS = 0.25
/** From this share of the radius, it jumps. */
const FAR = 0.5
/** Where it may not jump, it reloads only if that is quicker than the way. */
const RELOAD_SECONDS = 5

/** Where this page is to enter, if it has reloaded to get there. */
export const entryPoint = (): Vector3 | undefined => (history.state as { at?: Vector3 } | null)?.at

/** Returns a function that sets where the leader is. */
export function startEscort(
  peer: Pick<Peer, 'avatar' | 'world' | 'move' | 'teleport'>,
  signal: AbortSignal
): (place: Readonly<Vector3>) => void {
  let [goal, steeredMs, isJumping] = [peer.avatar.position as Readonly<Vector3>, performance.now(), false]

  const jump = (): void => {
    isJumping = true
    if (peer.world.teleports)
      return void peer
        .teleport([...goal])
        .catch(() => {})
        .finally(() => (isJumping = false))
    // Such a world still lets a newcomer begin anywhere.
    history.replaceState({ at: goal }, '')
    location.reload()
  }
  const steer = (): void => {
    const [{ position }, nowMs] = [peer.avatar, performance.now()]
    // Timers may be late, and it must not overshoot before the next.
    const seconds = Math.max(CHASE_SECONDS, (2 * (nowMs - steeredMs)) / 1000)
    steeredMs = nowMs
    if (isJumping) return
    const { aoi, teleports, maxSpeed } = peer.world
    if (metresApart(position, goal) > FAR * aoi + (teleports ? 0 : RELOAD_SECONDS * maxSpeed)) return jump()
    const velocity = position.map((part, axis) => (document.hidden ? 0 : (goal[axis] - part) / seconds)) as Vector3
    peer.move({ position, velocity })
  }
  const timer = setInterval(steer, STEER_MS)
  signal.addEventListener('abort', () => clearInterval(timer))
  return place => (goal = place)
}
