// All that needs Rapier, which weighs more than the rest of Vorld.
import rapier from '@dimforge/rapier3d-compat'
import type { Vector3 } from '../../model/objects.js'
import { Slopes } from './slopes.js'
import { Space } from './space.js'

export interface PhysicsEngine {
  createSpace(near: Readonly<Vector3>, gravity: number, stepSeconds: number): Space
  Slopes: typeof Slopes
}

export async function startEngine(): Promise<PhysicsEngine> {
  await rapier.init()
  return { createSpace: (near, gravity, stepSeconds) => new Space(rapier, near, gravity, stepSeconds), Slopes }
}
