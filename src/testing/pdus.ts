// PDUs for tests.
import { UPRIGHT, ZERO } from '../model/maths.js'
import type { Vector3 } from '../world/index.js'
import { mappingAbout, type Geodetic } from '../gateways/dis/earth.js'
import { ENTITY_STATE, type EntityState, type Fire } from '../gateways/dis/pdu/types.js'
import { orientationOf } from '../gateways/dis/dead-reckoning.js'

export const ORIGIN: Geodetic = [36.6, -121.9, 20]
export const HEADER = { version: 7, exercise: 1, timestamp: 0, status: 0 }
const mapping = mappingAbout(ORIGIN)

/** A friendly tank that faces north, at a place and with a velocity of the world about `ORIGIN`. */
export function stateAt(position: Readonly<Vector3>, velocity = ZERO, more: Partial<EntityState> = {}): EntityState {
  const pose = mapping.toEarth({ position, velocity, rotation: UPRIGHT, spin: ZERO })!
  return {
    type: ENTITY_STATE,
    ...HEADER,
    entity: [7, 8, 9],
    location: [...pose.position],
    orientation: orientationOf(pose.rotation),
    velocity: [...pose.velocity],
    appearance: 0,
    force: 1,
    entityType: [1, 1, 225, 1, 1, 3, 0],
    alternativeType: [1, 1, 225, 1, 1, 3, 0],
    algorithm: 2,
    parameters: Array<number>(15).fill(0),
    acceleration: [0, 0, 0],
    angularVelocity: [0, 0, 0],
    marking: 'Tank',
    capabilities: 0,
    records: [],
    ...more
  }
}

export function fireAt(position: Vector3, event = 1): Fire {
  const { entity, location, velocity } = stateAt(position, [0, 0, -800])
  const descriptor = { type: [2, 2, 225, 2, 1, 0, 0], warhead: 1000, fuse: 1100, quantity: 1, rate: 0 }
  const ids = { entity, target: [7, 8, 10], munition: [0, 0, 0], event: [7, 8, event] } satisfies Partial<Fire>
  return { type: 2, ...HEADER, ...ids, location, velocity, descriptor, mission: 4, range: 250 }
}
