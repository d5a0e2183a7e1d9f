// Checks a tree against a JSON Schema. It corrects what can have only one meaning, and reports the rest.
import { quoted, type Mistakes } from './mistakes.js'
import { repeated } from './parse.js'
import type { JsonSchema } from './schema.js'
import { respelt, suggestion } from './suggest.js'
import { isBlank, type Entry, type List, type Mapping, type Scalar, type Tree } from './tree.js'

const TRUTHS = new Map([
  ...['true', 'yes', 'on'].map(word => [word, true] as const),
  ...['false', 'no', 'off'].map(word => [word, false] as const)
])

/** The tree with its keys and words in their proper spelling, and without what was wrong. `what` begins a sentence. */
export function fit(tree: Tree, schema: JsonSchema, what: string, mistakes: Mistakes): Tree | undefined {
  const options = schema.anyOf ?? [schema]
  const chosen = options.find(option => option.type === undefined || kindOf(option) === tree.kind)
  if (chosen && chosen.type === undefined) return tree
  // A heading with nothing under it yet.
  if (isBlank(tree) && options.some(isOpenEnded)) return { kind: 'scalar', place: tree.place, value: null, text: '' }
  let fitted: Tree | undefined
  if (chosen && tree.kind === 'map') return fitMap(tree, chosen, what, mistakes)
  if (chosen && tree.kind === 'list' && hasLength(tree.items.length, chosen))
    return fitList(tree, chosen, what, mistakes)
  if (chosen && tree.kind === 'scalar') fitted = fitScalar(tree, chosen)
  if (!fitted) mistakes.add(tree.place, complaint(tree, options, what))
  return fitted
}

function kindOf({ type }: JsonSchema): Tree['kind'] {
  return type === 'array' ? 'list' : type === 'object' ? 'map' : 'scalar'
}

function isOpenEnded(schema: JsonSchema): boolean {
  return kindOf(schema) !== 'scalar' && !schema.prefixItems && !schema.minItems && !schema.required?.length
}

function hasLength(length: number, { prefixItems, minItems = 0, maxItems = Infinity }: JsonSchema): boolean {
  return prefixItems ? length === prefixItems.length : length >= minItems && length <= maxItems
}

function fitList(tree: List, schema: JsonSchema, what: string, mistakes: Mistakes): List | undefined {
  const items = tree.items.map((item, index) =>
    fit(item, asSchema(schema.prefixItems?.[index] ?? schema.items), `Each item of ${lowered(what)}`, mistakes)
  )
  return items.every(item => item !== undefined) ? { ...tree, items } : undefined
}

function fitMap(tree: Mapping, schema: JsonSchema, what: string, mistakes: Mistakes): Mapping | undefined {
  const { properties = {}, additionalProperties, propertyNames, required = [] } = schema
  const known = Object.keys(properties)
  const entries = new Map<string, Entry>()
  const given = new Set<string>()
  let hasUnknown = false
  for (const [written, { place, value }] of tree.entries) {
    const key = respelt(written, known) ?? written
    if (!known.includes(key) && additionalProperties === false) {
      hasUnknown = true
      mistakes.add(place, `${what} has no key ${quoted(key)}. ${suggestion(key, known)}`)
    } else if (given.has(key)) {
      mistakes.add(place, repeated(key))
    } else if (fit({ kind: 'scalar', place, value: key, text: key }, asSchema(propertyNames), 'A key', mistakes)) {
      const inner = known.includes(key) ? properties[key] : additionalProperties
      const fitted = fit(value, asSchema(inner), quoted(key), mistakes)
      if (fitted) entries.set(key, { place, value: fitted })
    }
    given.add(key)
  }
  // An unknown key is most likely the missing one, misspelt.
  for (const key of hasUnknown ? [] : required.filter(name => !given.has(name))) {
    mistakes.add(tree.place, `${what} lacks ${quoted(key)}. Add it, as ${expectation(asSchema(properties[key]))}.`)
  }
  return required.every(key => entries.has(key)) ? { ...tree, entries } : undefined
}

function fitScalar(tree: Scalar, schema: JsonSchema): Scalar | undefined {
  const { minimum = -Infinity, maximum = Infinity, minLength = 0, maxLength = Infinity, pattern } = schema
  const { value, text } = tree
  if (value === null) return undefined
  if (schema.type === 'boolean') {
    const truth = TRUTHS.get(text.toLowerCase())
    return truth === undefined ? undefined : { ...tree, value: truth }
  }
  if (schema.type !== 'string') {
    const number = typeof value === 'number' ? value : /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : NaN
    const isOfType = schema.type === 'number' || Number.isInteger(number)
    return isOfType && number >= minimum && number <= maximum ? { ...tree, value: number } : undefined
  }
  const word = schema.enum ? respelt(text, schema.enum.map(String)) : text
  if (word === undefined || word.length < minLength || word.length > maxLength) return undefined
  return pattern === undefined || new RegExp(pattern).test(word) ? { ...tree, value: word, text: word } : undefined
}

function complaint(tree: Tree, options: JsonSchema[], what: string): string {
  const wanted = options.map(expectation).join(', or ')
  if (tree.kind === 'map') {
    const advice = options.some(option => option.items) ? ' Begin each item with "- ".' : ''
    return `${what} must be ${wanted}, not keys and values.${advice}`
  }
  if (tree.kind === 'list') return `${what} must be ${wanted}, not a list of ${tree.items.length}.`
  if (tree.value === null && tree.text !== '')
    return `${what} must be ${wanted}, not ${tree.text}. Give one, or leave it out.`
  if (tree.value === null) return `${what} is empty, and must be ${wanted}. Outside quotes, "#" begins a comment.`
  const words = options[0].enum
  if (words) return `${what} cannot be ${quoted(tree.text)}. ${suggestion(tree.text, words.map(String))}`
  return `${what} must be ${wanted}, not ${typeof tree.value === 'string' ? `the text ${quoted(tree.text)}` : tree.value}.`
}

function expectation(schema: JsonSchema): string {
  const { title, type, minimum, maximum, minLength = 0, maxLength, minItems = 0, maxItems, prefixItems } = schema
  if (title) return title
  if (schema.enum) return `one of ${schema.enum.join(', ')}`
  if (prefixItems) return 'three numbers in brackets, such as [1, 0.5, 2]'
  if (type === 'array') return maxItems === undefined ? 'a list' : `a list of ${minItems} to ${maxItems} items`
  if (type === 'object') return 'keys and values'
  if (type === 'boolean') return 'true or false'
  if (type === 'string') return maxLength === undefined ? 'text' : `text of ${minLength} to ${maxLength} characters`
  return `a ${type === 'integer' ? 'whole ' : ''}number from ${minimum} to ${maximum}`
}

function asSchema(schema: JsonSchema['items']): JsonSchema {
  return typeof schema === 'object' && !Array.isArray(schema) ? schema : {}
}

function lowered(what: string): string {
  return what[0].toLowerCase() + what.slice(1)
}
