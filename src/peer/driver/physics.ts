// The engine is fetched only when a dynamic body is near.
import type { PhysicsEngine } from '../../world/physics/engine.js'
import { loadPhysics } from '../../world/physics/load.js'

let trying: Promise<PhysicsEngine | undefined> | undefined

export function tryLoadingPhysics(): Promise<PhysicsEngine | undefined> {
  trying ??= loadPhysics().catch((error: unknown) => {
    console.warn('Vorld could not load its physics engine, so this peer leaves bodies to others:', error)
    return undefined
  })
  return trying
}
