import type { PhysicsEngine } from '../../src/world/index.js'

let loading: Promise<PhysicsEngine> | undefined

/** The real Rapier, for `Settings.objects.physics`. */
export function loadPhysics(): Promise<PhysicsEngine> {
  return (loading ??= import('@dimforge/rapier3d-compat').then(async ({ default: engine }) => {
    await engine.init()
    return engine
  }))
}
