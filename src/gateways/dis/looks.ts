// How an entity looks in the world: plain shapes by its kind and domain, in its force's colour.
import { spun } from '../../../overlay/index.js'
import type { Json, ObjectMotion, ObjectOptions, Vector3 } from '../../world/index.js'
import { add, multiply, rotate, scaled, UPRIGHT } from '../../model/maths.js'
import { MAX_PARTS } from './limits.js'
import { FLAMING, isArticulation, type EntityState } from './pdu/types.js'
import type { EntityProps, Source } from './props.js'

const [PLATFORM, MUNITION, LIFE_FORM] = [1, 2, 3]
const [LAND, AIR, SURFACE, SUBSURFACE, SPACE] = [1, 2, 3, 4, 5]
/** Other, friendly, opposing and neutral. Further forces repeat the last three. */
const COLOURS = ['#d9c65a', '#3f78d8', '#d8483f', '#4fae62']
const WRECK = '#3a3a40'
const DESTROYED = 3 << 3
/** Types of articulation. Each one's rate is the next number. */
const [TURRET_AZIMUTH, GUN_ELEVATION] = [4107, 4429]
const TURRET: Vector3 = [0, 1.7, 0]
const GUN_METRES = 4.5

type Form = Pick<ObjectOptions, 'shape' | 'size'> & { isStanding?: boolean; parts?: ObjectOptions[] }

const part = (name: string, position: Vector3, size: Vector3): ObjectOptions => ({ name, position, size })

export function isAloft({ entityType: [kind, domain] }: EntityState): boolean {
  return kind === MUNITION || domain === AIR || domain === SPACE
}

export function formOf(state: EntityState): Form {
  const [kind, domain] = state.entityType
  if (kind === MUNITION) return { shape: 'sphere', size: [0.4, 0.4, 1.6] }
  if (kind === LIFE_FORM) return { shape: 'cylinder', size: [0.6, 1.8, 0.6], isStanding: true }
  if (kind !== PLATFORM) return { size: [2, 2, 2], isStanding: true }
  if (domain === AIR || domain === SPACE) {
    const parts = [part('wings', [0, 0, -0.3], [9, 0.2, 2]), part('fin', [0, 1, 4], [0.2, 2, 1.4])]
    return { shape: 'sphere', size: [1.6, 1.6, 10], parts }
  }
  if (domain === SURFACE || domain === SUBSURFACE)
    return { size: [7, 4, 36], parts: [part('bridge', [0, 4, 5], [5, 4, 8])] }
  const parts = hasTurret(state)
    ? [part('turret', TURRET, [2.2, 0.8, 2.6]), part('gun', TURRET, [0.2, 0.2, GUN_METRES])]
    : [part('cab', [0, 1.8, -1.9], [2.6, 1, 1.8])]
  return { size: [3, 1.3, 6.4], isStanding: true, parts }
}

/** Then its parts are the turret and the gun. */
export function hasTurret({ records, entityType: [kind, domain] }: EntityState): boolean {
  return kind === PLATFORM && domain === LAND && records.some(record => record.type === TURRET_AZIMUTH)
}

export function colourOf({ force, appearance }: EntityState): string {
  return (appearance & DESTROYED) === DESTROYED ? WRECK : COLOURS[force && ((force - 1) % 3) + 1]
}

export function propsOf(state: EntityState, source: Source): Record<string, Json> {
  const { entity, force, entityType, marking, appearance, records } = state
  const parts = records.filter(isArticulation).slice(0, MAX_PARTS)
  const facts: Required<EntityProps> = {
    dis: { entity, force, entityType, marking, appearance, ...source },
    parts: parts.map(({ type, attachedTo, value }) => [type, attachedTo, Number(value.toPrecision(4))])
  }
  return { ...facts, color: colourOf(state), glow: (appearance & FLAMING) !== 0, text: marking }
}

/** Of the turret and the gun, relative to the hull. */
export function turretAt({ records }: EntityState, seconds: number): [Required<ObjectMotion>, Required<ObjectMotion>] {
  const valueOf = (type: number): number => records.filter(isArticulation).find(one => one.type === type)?.value ?? 0
  const rateOf = (type: number): number => Math.max(-10, Math.min(10, valueOf(type + 1)))
  // Azimuth is clockwise from above.
  const turning: Vector3 = [0, -rateOf(TURRET_AZIMUTH), 0]
  const rising: Vector3 = [rateOf(GUN_ELEVATION), 0, 0]
  const rotation = spun(spun(UPRIGHT, [0, -valueOf(TURRET_AZIMUTH), 0], 1), turning, seconds)
  const aim = multiply(rotation, spun(spun(UPRIGHT, [valueOf(GUN_ELEVATION), 0, 0], 1), rising, seconds))
  const [barrel, swinging] = [rotate(aim, [0, 0, -GUN_METRES / 2]), add(turning, rotate(rotation, rising))]
  const velocity = scaled(add(rotate(spun(UPRIGHT, swinging, 0.01), barrel), barrel, -1), 100)
  return [
    { position: TURRET, rotation, velocity: [0, 0, 0], angularVelocity: turning },
    { position: add(TURRET, barrel), rotation: aim, velocity, angularVelocity: swinging }
  ]
}
