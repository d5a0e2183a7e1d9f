// The scene format. The loader checks files against these schemas, and editors against the JSON Schema made of them.
import { z } from 'zod'
import { LANDS } from '../../model/land.js'
import { MAX_BEHAVIOURS, MAX_KEY_LENGTH, MAX_OBJECT_NAME_LENGTH, MAX_SCALE } from '../../model/limits.js'
import { isBuiltIn } from '../../model/wires.js'
import type { Behaviours } from '../../model/world.js'
import { appearance } from '../../world/behaviours/built-in/appearance.js'
import { vector } from '../../world/behaviours/built-in/define.js'

export const FORMAT = 1
export const PARAMETER = /^\$[A-Za-z_][\w-]*$/

export type JsonSchema = z.core.JSONSchema.JSONSchema

const key = z.string().min(1).max(MAX_KEY_LENGTH)
const name = z.string().min(1).max(MAX_OBJECT_NAME_LENGTH)
const degrees = z.number().min(-3600).max(3600)
const anything = z.unknown()

function oneOrList(item: z.ZodType, max?: number): z.ZodType {
  return z.union([max === undefined ? z.array(item) : z.array(item).max(max), item])
}

const wire = z
  .strictObject({
    tell: name.optional().describe('The name of the object to tell. Default: this one.'),
    message: key,
    data: anything.optional().describe("Default: the event's data.")
  })
  .meta({ title: 'a wire such as { tell: door, message: open }' })

const placing = z
  .strictObject({
    parent: name.describe('The name of the object that this one belongs to.'),
    position: vector.describe('Metres from the parent to its centre: [x, y, z], with y up.'),
    rotation: z.union([degrees, z.tuple([degrees, degrees, degrees])]).describe('Degrees about [x, y, z], or about y.'),
    scale: z
      .number()
      .min(1 / MAX_SCALE)
      .max(MAX_SCALE),
    types: z.record(key, z.enum(['boolean', 'number', 'string', 'vector', 'list', 'map'])),
    shared: z.boolean().describe('Anyone may edit and grab it. Default: only for a dynamic body.'),
    container: z.boolean().describe('Its size is a room, which hides inside from outside and the reverse.')
  })
  .partial()

export type Placing = z.output<typeof placing>

function objectSchema(child: z.ZodType, behaviour: z.ZodType): z.ZodObject {
  return z
    .strictObject({
      ...appearance.shape,
      ...placing.shape,
      model: z.string().min(1).describe('A glTF, GLB, OBJ or 3DS file, relative to this one, to show within its size.'),
      behaviours: oneOrList(behaviour, MAX_BEHAVIOURS),
      on: z.record(key, oneOrList(wire)).describe('For each event: whom to tell, and what.'),
      children: z.array(child),
      part: key.describe('The part that this object is a copy of. Its other keys override the part.'),
      with: z.record(key, anything).describe("Values for the part's parameters.")
    })
    .partial()
}

const parameters = z.record(key, anything).optional().describe('Each with its default, and used as $name.')

function fileSchema(object: z.ZodType, part: z.ZodType): z.ZodType {
  return z
    .strictObject({
      $schema: z.string(),
      vorld: z.int().min(1).describe(`The version of the format: ${FORMAT}.`),
      gravity: z.number().min(-1000).max(1000).describe('Metres a second squared, downward.'),
      land: z.enum(LANDS).describe('What the ground is. Only snow has hills.'),
      sculpting: z.boolean().describe('Whether people may change the land. Default true.'),
      include: oneOrList(z.string().min(1)).describe('Scene files, relative to this one.'),
      parts: z.record(key, part),
      objects: z.array(object)
    })
    .partial()
}

export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: 'input' })
}

// The loader checks one level at a time, since parameters must be filled in first.
export const FILE = jsonSchemaOf(fileSchema(anything, z.record(z.string(), anything)))
export const OBJECT = jsonSchemaOf(objectSchema(anything, anything))

/** What worlds/scene.schema.json holds. */
export function editorSchema(behaviours: Behaviours): JsonSchema {
  // Stands in for a definition, since zod knows nothing of parameters and so cannot write the whole.
  const use = (id: string): z.ZodType => z.unknown().meta({ $ref: `#/$defs/${id}` })
  const builtIn = Object.entries(behaviours).flatMap(([type, behaviour]) =>
    isBuiltIn(behaviour) ? [z.strictObject({ type: z.literal(type), ...behaviour.schema.shape })] : []
  )
  const types = Object.keys(behaviours)
  const custom = z.looseObject({ type: key.regex(new RegExp(`^(?!(${types.join('|')})$)`)) })
  const object = objectSchema(use('object'), use('behaviour'))
  const definitions = {
    behaviour: z.union([z.enum(types), key, ...builtIn, custom]),
    object,
    part: object.omit({ name: true }).extend({ parameters })
  }
  const $defs = Object.fromEntries(
    Object.entries(definitions).map(([id, schema]) => {
      const { $schema: _, ...definition } = jsonSchemaOf(schema)
      return [id, withParameters(definition)]
    })
  )
  return {
    title: 'A Vorld scene',
    ...jsonSchemaOf(fileSchema(use('object'), use('part'))),
    $defs: { ...$defs, parameter: { type: 'string', pattern: PARAMETER.source } }
  }
}

/** Lets `$name` stand for any value within. */
function withParameters(schema: JsonSchema): JsonSchema {
  const widened = <T>(inner: T): T | JsonSchema => {
    if (typeof inner !== 'object' || Object.keys(inner as object).length === 0) return inner
    const { description, ...rest } = withParameters(inner as JsonSchema)
    return { description, anyOf: [...(rest.anyOf ?? [rest]), { $ref: '#/$defs/parameter' }] }
  }
  const { anyOf, properties, additionalProperties, items, prefixItems } = schema
  return {
    ...schema,
    anyOf: anyOf?.map(withParameters),
    properties: properties && Object.fromEntries(Object.entries(properties).map(([id, inner]) => [id, widened(inner)])),
    additionalProperties: widened(additionalProperties),
    items: widened(items),
    prefixItems: prefixItems?.map(widened)
  }
}
