// All that needs Rapier, which weighs more than the rest of Vorld.
import rapier from '@dimforge/rapier3d-compat'
import { Slopes } from './slopes.js'
import { Space } from './space.js'

export interface PhysicsEngine {
  Space: typeof Space
  Slopes: typeof Slopes
}

export async function startEngine(): Promise<PhysicsEngine> {
  await rapier.init()
  return { Space, Slopes }
}
