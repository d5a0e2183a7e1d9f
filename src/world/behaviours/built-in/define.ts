// What a built-in behaviour adds to any other: enough about itself for a scene file to be checked without running it.
import { z } from 'zod'
import { MAX_COORDINATE } from '../../../../overlay/index.js'
import { mistakeIn } from '../../../model/blueprint.js'
import { length } from '../../../model/maths.js'
import type { Behaviour, BehaviourContext } from '../../../model/objects.js'
import { Refusal } from '../../../model/refusal.js'
import type { BuiltIn, Description } from '../../../model/wires.js'

/** A year: longer times are typing mistakes. */
export const duration = z.number().min(0).max(31_536_000)
export const coordinate = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE)
export const vector = z.tuple([coordinate, coordinate, coordinate])
export const axis = vector.refine(parts => length(parts) > 1e-6, 'it must point somewhere, as [0, 1, 0] does')

export type Context<State = unknown, Schema = z.ZodObject> = BehaviourContext<State, z.output<Schema>>

/** `events` names each event with the messages that cause it at once, so that a loop of wires can be refused. */
export function define<Schema extends z.ZodObject, State>(
  schema: Schema,
  behaviour: Behaviour<State, z.output<Schema>> & Omit<Description, 'schema'>
): BuiltIn {
  const settings = (given: unknown): unknown => {
    const result = schema.safeParse(given)
    if (result.success) return result.data
    const { path, problem = 'is not a setting' } = mistakeIn(result.error)
    throw new Refusal('bad-option', `${JSON.stringify(path.join('.'))} ${problem}.`, path)
  }
  return { ...behaviour, schema, settings }
}
