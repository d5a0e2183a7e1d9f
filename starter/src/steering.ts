// Walks the avatar by the keys, or toward a pointer that is held down.
import type { Peer } from 'vorld'

const METRES_PER_SECOND = 7

export function steer(peer: Peer): void {
  const held = new Set<string>()
  let pointer: PointerEvent | undefined
  addEventListener('keydown', ({ code }) => held.add(code))
  addEventListener('keyup', ({ code }) => held.delete(code))
  addEventListener('blur', () => held.clear())
  for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel'] as const)
    addEventListener(type, event => (pointer = event.buttons > 0 ? event : undefined))

  const pressed = (...codes: string[]): number => Number(codes.some(code => held.has(code)))
  function walk(): void {
    const dx = pointer ? pointer.x - innerWidth / 2 : pressed('KeyD', 'ArrowRight') - pressed('KeyA', 'ArrowLeft')
    const dz = pointer ? pointer.y - innerHeight / 2 : pressed('KeyS', 'ArrowDown') - pressed('KeyW', 'ArrowUp')
    const pace = METRES_PER_SECOND / (Math.hypot(dx, dz) || 1)
    // The avatar glides on by itself, and walls stop it. Only surprises are sent, however often this is called.
    const [x, , z] = peer.avatar.position
    peer.move({ position: [x, peer.groundAt(x, z), z], velocity: [pace * dx, 0, pace * dz] })
  }

  setInterval(walk, 20)
}
