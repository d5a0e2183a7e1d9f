// Checks what users and peers say of an object. A blueprint is the checked form that its owner signs.
import { z } from 'zod'
import { MAX_COORDINATE } from '../../overlay/index.js'
import { checkedJson, isMap, jsonBytes, subjectOf, tooLong } from './json.js'
import * as limit from './limits.js'
import type { Json, ObjectChanges, ObjectMotion, ObjectOptions, Quaternion, Vector3 } from './objects.js'
import { Refusal } from './refusal.js'
import type { Behaviours } from './world.js'

export interface Blueprint extends ObjectOptions {
  /** The properties that the owner hands to behaviours. Receivers need not know a behaviour to hold it to this. */
  drives?: string[]
  /** Whether the owner hands its position and rotation to behaviours. */
  moves?: boolean
}

const triple = (min: number, max: number): z.ZodType<Vector3> => {
  const part = z.number().min(min).max(max)
  return z.tuple([part, part, part], 'it must be three numbers, such as [1, 0.5, 2]')
}
// `checkedJson` has been over the whole value before any of these schemas sees it.
const json = z.custom<Json>()
const key = z.string().min(1).max(limit.MAX_KEY_LENGTH)
const objectName = z.string().min(1).max(limit.MAX_OBJECT_NAME_LENGTH)
const reference = z.string("it must be an object's id or name").min(1).max(limit.MAX_OBJECT_NAME_LENGTH)
const wires = z.array(
  z.strictObject({ tell: reference, message: key, data: json.optional() }),
  'it must be a list, such as [{"tell": "door", "message": "open"}]'
)
const position = triple(-MAX_COORDINATE, MAX_COORDINATE)
const speed = triple(-limit.MAX_OBJECT_SPEED, limit.MAX_OBJECT_SPEED)
const rotation = z
  .tuple([z.number(), z.number(), z.number(), z.number()], 'it must be a quaternion, such as [0, 0, 0, 1]')
  .refine(parts => Math.hypot(...parts) > 1e-6 && Math.hypot(...parts) < 1e6, 'it must be a quaternion of some length')
  .transform(normalised)

const looks = {
  position,
  rotation,
  scale: z
    .number()
    .min(1 / limit.MAX_SCALE)
    .max(limit.MAX_SCALE),
  shape: z.enum(['none', 'box', 'sphere', 'cylinder', 'cone']),
  size: triple(limit.MIN_SIZE, limit.MAX_SIZE),
  props: z.record(key, json)
}
const changesSchema = z.strictObject(looks).partial()
const motionSchema = z.strictObject({ position, rotation, velocity: speed, angularVelocity: speed }).partial()
const optionsSchema = z
  .strictObject({
    ...looks,
    name: objectName,
    parent: reference,
    types: z.record(key, z.enum(['boolean', 'number', 'string', 'vector', 'list', 'map'])),
    shared: z.boolean(),
    lasting: z.boolean(),
    container: z.boolean(),
    body: z.enum(['fixed', 'dynamic']),
    mass: z.number().min(0.001).max(1e9),
    friction: z.number().min(0).max(2),
    bounce: z.number().min(0).max(1),
    behaviours: z
      .array(z.object({ type: key }, 'it must be an object, such as {"type": "spinner"}').catchall(json))
      .max(limit.MAX_BEHAVIOURS),
    on: z.record(key, wires)
  })
  .partial()
const blueprintSchema = optionsSchema.extend({ drives: z.array(key).optional(), moves: z.boolean().optional() })

/** Throws a `Refusal` whose path leads to the mistake. */
export function blueprintOf(options: ObjectOptions, behaviours: Behaviours): Blueprint {
  const blueprint: Blueprint = parse('The object', optionsSchema, options)
  const drives = new Set<string>()
  blueprint.behaviours?.forEach(({ type, ...settings }, index) => {
    const behaviour = Object.hasOwn(behaviours, type) ? behaviours[type] : undefined
    if (!behaviour) {
      const message = `The behaviour ${JSON.stringify(type)} is unknown; known: ${Object.keys(behaviours).join(', ')}.`
      throw new Refusal('unknown-behaviour', message, ['behaviours', index, 'type'])
    }
    try {
      behaviour.settings?.(settings)
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error)
      const path = ['behaviours', index, ...(error instanceof Refusal ? error.path : [])]
      throw new Refusal('bad-option', `The behaviour ${type} refuses its settings: ${cause}`, path)
    }
    behaviour.drives?.forEach(name => drives.add(name))
    if (behaviour.moves) blueprint.moves = true
  })
  if (drives.size > 0) blueprint.drives = [...drives]
  return checkedBlueprint(blueprint)
}

/** For a blueprint that was made elsewhere. */
export function checkedBlueprint(value: unknown): Blueprint {
  const blueprint: Blueprint = parse('The object', blueprintSchema, value)
  const { body, parent, moves, container, shape, props = {} } = blueprint
  const refuse = (message: string, field: string): never => {
    throw new Refusal('bad-option', message, [field])
  }
  if (body === 'dynamic' && parent !== undefined) refuse('A dynamic body cannot have a parent.', 'body')
  if (body === 'dynamic' && moves) refuse('A behaviour cannot move a dynamic body; make the body fixed.', 'body')
  if (body && container) refuse('A container cannot be a body; give it walls beside it.', 'body')
  if (body && shape === 'none') refuse('A body needs a shape.', 'shape')
  if (Object.keys(props).length > limit.MAX_PROPS) {
    throw new Refusal('too-large', `An object has at most ${limit.MAX_PROPS} properties.`, ['props'])
  }
  checkTypes(blueprint, props)
  return blueprint
}

/** The result's `props` lack those that `changes` deletes. */
export function checkedChanges(changes: unknown): ObjectChanges & { props?: Record<string, Json> } {
  return parse('The change', changesSchema, changes)
}

export function checkedObjectMotion(motion: unknown): ObjectMotion {
  return parse('The motion', motionSchema, motion)
}

export function checkKey(what: string, value: unknown): asserts value is string {
  if (key.safeParse(value).success && value !== '__proto__') return
  throw new Refusal('bad-option', `${what} must be text of 1 to ${limit.MAX_KEY_LENGTH} characters.`)
}

type Prop = readonly [name: string, value: Json | undefined]

export function typeMistake({ types }: Blueprint, props: readonly Prop[]): Refusal | undefined {
  const [name] =
    (types && props.find(([name, value]) => Object.hasOwn(types, name) && !isOfType(value, types[name]))) ?? []
  if (name === undefined) return undefined
  return new Refusal('bad-option', `The property ${JSON.stringify(name)} must be a ${types![name]}.`, ['props', name])
}

export function checkTypes(blueprint: Blueprint, props: Readonly<Record<string, Json | undefined>>): void {
  const mistake = typeMistake(blueprint, Object.entries(props))
  if (mistake) throw mistake
}

function isOfType(value: Json | undefined, type: NonNullable<Blueprint['types']>[string]): boolean {
  if (type === 'list') return Array.isArray(value)
  if (type === 'map') return isMap(value)
  if (type !== 'vector') return typeof value === type
  return Array.isArray(value) && value.length === 3 && value.every(part => typeof part === 'number')
}

const COORDINATES: unknown[] = ['position', 'rotation', 'velocity', 'angularVelocity']

/** A checked copy. Throws a `Refusal` whose path leads to the mistake. */
export function parse<T>(what: string, schema: z.ZodType<T> & { shape: object }, given: unknown): T {
  let value: Json
  try {
    value = checkedJson(what, given)
  } catch (error) {
    const isOfPlace = error instanceof Refusal && COORDINATES.includes(error.path[0])
    throw isOfPlace ? new Refusal('bad-coordinates', error.message, error.path) : error
  }
  if (jsonBytes(value).length > limit.MAX_RECORD_BYTES) throw tooLong(what, limit.MAX_RECORD_BYTES)
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const { path, problem } = mistakeIn(result.error)
  const isProperty = path.length === 1 && 'props' in schema.shape
  const unknown = `is not an option${isProperty ? '; properties go in "props"' : ''}`
  const message = `${subjectOf(what, path)} ${problem ?? unknown}.`
  throw new Refusal(COORDINATES.includes(path[0]) ? 'bad-coordinates' : 'bad-option', message, path)
}

/** The first that a schema has found. An unknown key has no `problem`. */
export function mistakeIn({ issues: [issue] }: z.ZodError): { path: string[]; problem?: string } {
  const path = issue.path as string[]
  return issue.code === 'unrecognized_keys'
    ? { path: [...path, issue.keys[0]] }
    : { path, problem: `is wrong: ${issue.message}` }
}

/** A unit quaternion passes unchanged, so that checking twice gives what checking once did. */
function normalised(parts: Quaternion): Quaternion {
  const length = Math.hypot(...parts)
  return Math.abs(length - 1) < 1e-6 ? parts : (parts.map(part => part / length) as Quaternion)
}
