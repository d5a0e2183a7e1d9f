import type { PhysicsEngine } from './engine.js'

let loading: Promise<PhysicsEngine> | undefined

/** One engine for all the peers of a process. */
export function loadPhysics(): Promise<PhysicsEngine> {
  return (loading ??= import('./engine.js').then(({ startEngine }) => startEngine()))
}
