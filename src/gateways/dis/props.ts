// What objects and events say of the PDUs that they stand for. Any peer can write the same, so it is checked when read.
import { z } from 'zod'
import { MAX_COORDINATE } from '../../../overlay/index.js'
import { MAX_PARTS } from './limits.js'
import { COLLISION, DETONATION, FIRE, keyOf, type Id } from './pdu/types.js'

const whole = (bits: number): z.ZodNumber =>
  z
    .number()
    .int()
    .min(0)
    .max(2 ** bits - 1)
const [u8, u16, u32] = [whole(8), whole(16), whole(32)]
const real = z.number().min(-1e30).max(1e30)
const vector = z.tuple([real, real, real])
const id = z.tuple([u16, u16, u16])
const entityType = z.array(u16).length(7)

const geodetic = z.tuple([
  z.number().min(-90).max(90),
  z.number().min(-360).max(360),
  z.number().min(-100_000).max(MAX_COORDINATE)
])

const origin = z.union([geodetic, z.literal('flat')])

export const entityProps = z.object({
  dis: z.object({
    entity: id,
    force: u8,
    entityType,
    marking: z.string(),
    appearance: u32,
    origin,
    /** The hash of the gateway that has brought it. */
    gateway: u32
  }),
  /** Type, the number of the part that it is attached to, and value. */
  parts: z
    .array(z.tuple([u32, u16, real]))
    .max(MAX_PARTS)
    .optional()
})

export type EntityProps = z.infer<typeof entityProps>

const ofAny = { entity: id, target: id, event: id, status: u8, velocity: vector, origin }
const descriptor = z.object({ type: entityType, warhead: u16, fuse: u16, quantity: u16, rate: u16 })

/** The velocity is in the world's axes. */
export const incidentData = z.discriminatedUnion('type', [
  z.object({ type: z.literal(FIRE), ...ofAny, munition: id, descriptor, mission: u32, range: real }),
  z.object({ type: z.literal(DETONATION), ...ofAny, munition: id, descriptor, offset: vector, result: u8 }),
  z.object({ type: z.literal(COLLISION), ...ofAny, collision: u8, mass: real, offset: vector })
])

export type IncidentData = z.infer<typeof incidentData>

export const INCIDENT_NAMES = { [FIRE]: 'fire', [DETONATION]: 'detonation', [COLLISION]: 'collision' }

/** Of an entity's object. */
export function nameOf(entity: Readonly<Id>): string {
  return `dis:${keyOf(entity)}`
}

/** What a gateway says of itself in each of its entities. */
export type Source = Pick<EntityProps['dis'], 'origin' | 'gateway'>
