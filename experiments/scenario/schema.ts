// The scenario format. Files are checked against the JSON Schema that is made of this, which editors can use too.
import { z } from 'zod'
import type { JsonSchema } from '../../src/formats/scene/schema.js'
import { config } from './config.js'
import { PRESENTATION } from './presentation.js'

export const FORMAT = 1
const MAX_SEEDS = 1000
const MAX_VALUES = 1000

const CONFIG = z.toJSONSchema(config, { io: 'input' })

/** Each setting by its path, such as `network.loss`. */
function settingsOf({ properties = {} }: JsonSchema): Array<[string, JsonSchema]> {
  return Object.entries(properties as Record<string, JsonSchema>).flatMap(([key, inner]) =>
    inner.type === 'object'
      ? settingsOf(inner).map(([path, one]): [string, JsonSchema] => [`${key}.${path}`, one])
      : [[key, inner]]
  )
}

const listOf = (item: JsonSchema): JsonSchema => ({
  type: 'array',
  items: { ...item, default: undefined },
  minItems: 1,
  maxItems: MAX_VALUES
})
const GRID: JsonSchema = {
  type: 'object',
  properties: Object.fromEntries(settingsOf(CONFIG).map(([path, one]) => [path, listOf(one)])),
  // For parameters.NAME.
  additionalProperties: listOf({ type: 'number', minimum: 0, maximum: 1e12 })
}
const PLAN: Record<string, JsonSchema> = {
  ...(CONFIG.properties as Record<string, JsonSchema>),
  seeds: {
    anyOf: [
      { type: 'integer', minimum: 1, maximum: MAX_SEEDS },
      { ...listOf({ type: 'integer', minimum: -(2 ** 48), maximum: 2 ** 48 }), maxItems: MAX_SEEDS }
    ],
    description: 'How many, from 1, or a list of them. Default 3.'
  },
  sweep: { anyOf: [GRID, { type: 'array', items: GRID, minItems: 1, maxItems: 100 }] }
}

export const SWEPT_PATHS = Object.keys(GRID.properties!)

/** What scenarios/scenario.schema.json holds. */
export const SCENARIO: JsonSchema = {
  $schema: CONFIG.$schema,
  title: 'a scenario, as keys and values',
  type: 'object',
  properties: {
    $schema: { type: 'string' },
    vorld: { type: 'integer', minimum: 1, maximum: FORMAT, description: 'The version of the format.' },
    title: { type: 'string', minLength: 1, maxLength: 200 },
    description: { type: 'string', minLength: 1, maxLength: 4000 },
    ...PLAN,
    ...(z.toJSONSchema(PRESENTATION, { io: 'input' }).properties as Record<string, JsonSchema>),
    quick: { type: 'object', properties: PLAN, additionalProperties: false, description: 'What --quick replaces.' }
  },
  additionalProperties: false
}
