// The ledger's keys, and what each kind of record holds. A value is JSON text, and `null` while there is none.
import { z } from 'zod'
import { Malformed, MAX_COORDINATE } from '../../overlay/index.js'
import { checkedJson } from '../model/json.js'
import { MAX_GUESTS, MAX_KEY_LENGTH, MAX_OFFERS, MAX_PROPS } from '../model/limits.js'
import type { Json } from '../model/objects.js'
import { Refusal } from '../model/refusal.js'
import { PERSON } from './ids.js'
import { MAX_COUNT } from './record-codec.js'
import { text } from './schema.js'

export const NOTHING = 'null'
/** Proofs of an object and its parts that one change of owner can vouch for. */
export const MAX_KEPT_FINGERPRINTS = 512

const ID = '[0-9a-f]{24}'
export const WORD = `[\\p{L}\\p{M}\\p{N}_.~-]{1,${MAX_KEY_LENGTH}}`
const PLOT = '(0|-?[1-9]\\d{0,8}),(0|-?[1-9]\\d{0,8})'
export const MAX_PATH_PARTS = 8
export const COUNTER = new RegExp(`^${PERSON}/${WORD}$`, 'u')
export const PATH = new RegExp(`^(/${WORD}){1,${MAX_PATH_PARTS}}$`, 'u')
const KEYS = [
  `thing/${PERSON}/${ID}/(0|[1-9]\\d{0,3})`,
  `count/${PERSON}/${PERSON}/${WORD}`,
  `name(/${WORD}){1,${MAX_PATH_PARTS}}`,
  `plot/${PLOT}`,
  `home/${PERSON}`,
  `offer/${PERSON}/(${Array.from({ length: MAX_OFFERS }, (_, slot) => slot).join('|')})`
]
export const MAX_KEY_BYTES = 4 * MAX_PATH_PARTS * (MAX_KEY_LENGTH + 2)
export const ledgerKey = text(MAX_KEY_BYTES, new RegExp(`^(${KEYS.join('|')})$`, 'u'))

const whole = (pattern: string): z.ZodString => z.string().regex(new RegExp(`^${pattern}$`))
const [person, id, plot] = [whole(PERSON), whole(ID), whole(PLOT)]
const guests = z.array(person).max(MAX_GUESTS)
const coordinate = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE)
const position = z.tuple([coordinate, coordinate, coordinate])
export const targetSchema = z.union([
  z.strictObject({ object: id }),
  z.strictObject({ position }),
  z.strictObject({ home: person })
])

const SCHEMAS = {
  thing: z.strictObject({
    held: z.boolean(),
    shared: z.boolean(),
    /** The region in which the object is archived. */
    region: plot,
    stowed: z.literal(true).optional(),
    /** Where it was last dropped, as an edit would say it. */
    drop: z.strictObject({ by: person, position, zone: z.int32(), clock: z.int().min(1).max(MAX_COUNT) }).optional(),
    props: z
      .record(z.string().min(1).max(MAX_KEY_LENGTH), z.custom<Json>())
      .refine(props => Object.keys(props).length <= MAX_PROPS)
      .optional(),
    /** Only as it changes hands: the fingerprints of the proofs that stay valid, though their signer no longer owns it. */
    kept: z.array(z.int().min(0)).max(MAX_KEPT_FINGERPRINTS).optional(),
    /** The object marks its owner's home. */
    home: z.strictObject({ plot, guests }).optional()
  }),
  count: z.int().min(0),
  name: z.strictObject({ owner: person, target: targetSchema }),
  plot: z.strictObject({ owner: person, marker: id }),
  home: z.strictObject({ plot, marker: id, region: plot, guests }),
  offer: z.literal(true)
}

export type Kind = keyof typeof SCHEMAS
export type Value<K extends Kind> = z.infer<(typeof SCHEMAS)[K]>
export type Thing = Value<'thing'>

export function kindOf(key: string): Kind {
  return key.slice(0, key.indexOf('/')) as Kind
}

/** Throws `Malformed`. */
export function valueOf<K extends Kind>(kind: K, json: string): Value<K> | undefined {
  if (json === NOTHING) return undefined
  try {
    const parsed: unknown = JSON.parse(json)
    const props = kind === 'thing' ? (parsed as Thing | null)?.props : undefined
    if (props !== undefined) checkedJson('The properties', props)
    const { data } = SCHEMAS[kind].safeParse(parsed)
    // Padding could make another's record too long to be written again.
    if (data !== undefined && JSON.stringify(parsed) === json) return data as Value<K>
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof Refusal)) throw error
  }
  throw new Malformed('a record of another form')
}

/** Each owner in an object's life has a record of its own, which is made once and spent once. */
export function thingKey(owner: string, object: string, tenure: number): string {
  return `thing/${owner}/${object}/${tenure}`
}

export function thingIn(key: string): { owner: string; object: string; tenure: number } {
  const [, owner, object, tenure] = key.split('/')
  return { owner, object, tenure: Number(tenure) }
}

export function countKey(holder: string, counter: string): string {
  return `count/${holder}/${counter}`
}

/** For a key whose home is a person. */
export function holderIn(key: string): string {
  return key.split('/', 2)[1]
}

export function counterIn(key: string): string {
  return key.split('/').slice(2).join('/')
}
