// Rapier weighs more than all the rest, so it is fetched only when a dynamic body is near.
import type { PhysicsEngine } from '../../model/world.js'

let loading: Promise<PhysicsEngine | undefined> | undefined

async function load(): Promise<PhysicsEngine> {
  const { default: engine } = await import('@dimforge/rapier3d-compat')
  await engine.init()
  return engine
}

/** One engine for all the peers of a process. Never rejects. */
export function loadPhysics(): Promise<PhysicsEngine | undefined> {
  loading ??= load().catch((error: unknown) => {
    console.warn('Vorld could not load its physics engine, so this peer leaves bodies to others:', error)
    return undefined
  })
  return loading
}
