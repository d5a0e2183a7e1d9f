// How an object looks and weighs, as people write it: in a scene file, or for a spawner.
import { z } from 'zod'
import { MAX_KEY_LENGTH, MAX_OBJECT_NAME_LENGTH, MAX_SIZE, MIN_SIZE } from '../../../model/limits.js'
import type { Json, ObjectOptions } from '../../../model/objects.js'

const COLOR = /^(#([0-9a-fA-F]{3}){1,2}|[a-zA-Z]+)$/
const side = z.number().min(MIN_SIZE).max(MAX_SIZE)

export const appearance = z
  .strictObject({
    name: z.string().min(1).max(MAX_OBJECT_NAME_LENGTH),
    shape: z.enum(['none', 'box', 'sphere', 'cylinder', 'cone']),
    size: z.union([side, z.tuple([side, side, side])]).describe('Metres: [width, height, depth], or one for all.'),
    color: z.string().regex(COLOR).meta({ title: 'a CSS colour name, or hex in quotes such as "#ff8800"' }),
    text: z.string(),
    opacity: z.number().min(0).max(1),
    glow: z.boolean(),
    visible: z.boolean(),
    props: z.record(z.string().min(1).max(MAX_KEY_LENGTH), z.unknown()).describe('Properties of your own.'),
    body: z.enum(['none', 'fixed', 'dynamic']).describe('A fixed body is solid; a dynamic one also falls.'),
    mass: z.number().min(0.001).max(1e9).describe('Kilograms.'),
    friction: z.number().min(0).max(2),
    bounce: z.number().min(0).max(1)
  })
  .partial()

export type Appearance = z.output<typeof appearance>

/** Spells out the shorthands. What was left out is undefined in the result. */
export function optionsOf(given: Appearance): ObjectOptions {
  const { name, shape, size, color, text, opacity, glow, visible, body, mass, friction, bounce } = given
  const drawn = Object.entries({ color, text, opacity, glow, visible }).filter(([, value]) => value !== undefined)
  const props = { ...given.props, ...Object.fromEntries(drawn) } as Record<string, Json>
  return {
    name,
    shape,
    size: typeof size === 'number' ? [size, size, size] : size,
    props: Object.keys(props).length > 0 ? props : undefined,
    body: body === 'none' ? undefined : body,
    mass,
    friction,
    bounce
  }
}
