// An object's list of behaviours, checked against those that are registered.
import type { Behaviour, Json } from '../../model/objects.js'
import { isBuiltIn } from '../../model/wires.js'
import type { Behaviours } from '../../model/world.js'
import { BUILT_IN } from '../../world/behaviours/built-in/index.js'
import type { Draft } from './drafts.js'
import { fit } from './fit.js'
import { quoted, type Mistakes } from './mistakes.js'
import { jsonSchemaOf, OBJECT, type JsonSchema } from './schema.js'
import { respelt, suggestion } from './suggest.js'
import { entriesOf, field, isBlank, itemsOf, jsonOf, textOf, type Mapping, type Tree } from './tree.js'

export interface Attached {
  type: string
  behaviour: Behaviour<unknown, unknown>
  settings: Record<string, Json>
}

const OBJECT_KEYS = Object.keys(OBJECT.properties ?? {})
const schemas = new WeakMap<object, JsonSchema>()

export function behavioursOf(draft: Draft, known: Behaviours, mistakes: Mistakes): Attached[] {
  const before = mistakes.count
  const attached: Attached[] = []
  for (const written of itemsOf(field(draft.tree, 'behaviours'))) {
    const next = attach(written, known, mistakes)
    if (!next) continue
    const rival = isMover(next) ? attached.find(isMover) : undefined
    if (rival) {
      const advice = 'Give one of them to a group, and make this object its child.'
      mistakes.add(written.place, `The ${rival.type} and the ${next.type} would both move this object. ${advice}`)
    }
    attached.push(next)
  }
  if (mistakes.count > before) draft.isFaulty = true
  return attached
}

/** Takes out, and reports, the settings of a built-in behaviour that were written beside it as the object's keys. */
export function withoutStraySettings(object: Tree, mistakes: Mistakes): Tree {
  const types = itemsOf(field(object, 'behaviours')).map(one => textOf(field(one, 'type') ?? one) ?? '')
  if (object.kind !== 'map' || types.length === 0) return object
  const entries = new Map(object.entries)
  for (const [key, { place, value }] of object.entries) {
    // An object's `on` holds wires, and a switch's is true or false.
    const isOwn = key === 'on' ? value.kind !== 'scalar' || isBlank(value) : respelt(key, OBJECT_KEYS) !== undefined
    const type = isOwn ? undefined : types.find(name => hasSetting(name, key))
    if (type === undefined) continue
    mistakes.add(place, `${quoted(key)} is a setting of the ${type}. Write "behaviours: { type: ${type}, ${key}: … }".`)
    entries.delete(key)
  }
  return { ...object, entries }
}

function hasSetting(type: string, key: string): boolean {
  const behaviour = Object.hasOwn(BUILT_IN, type) ? BUILT_IN[type] : undefined
  return behaviour !== undefined && isBuiltIn(behaviour) && Object.hasOwn(behaviour.schema.shape, key)
}

/** An application's own behaviours may have been written to share the work. */
function isMover({ behaviour }: Attached): boolean {
  return behaviour.moves === true && isBuiltIn(behaviour)
}

function attach(written: Tree, known: Behaviours, mistakes: Mistakes): Attached | undefined {
  const types = Object.keys(known)
  const entries = new Map(entriesOf(written))
  const typeKey = respelt('type', [...entries.keys()]) ?? 'type'
  const named = written.kind === 'map' ? field(written, typeKey) : written
  const name = textOf(named)
  if (!named || name === undefined) {
    const example = [...entries.keys()].find(key => types.includes(key)) ?? 'timer'
    return mistakes.add(written.place, `A behaviour needs a type. Write "type: ${example}" beside its settings.`)
  }
  const type = respelt(name, types)
  if (type === undefined) {
    const advice = suggestion(name, types, 'For one of your own, name its module with --behaviours.')
    return mistakes.add(named.place, `No behaviour is named ${quoted(name)}. ${advice}`)
  }
  entries.delete(typeKey)
  const behaviour = known[type]
  const given: Mapping = { kind: 'map', place: written.place, entries }
  if (!isBuiltIn(behaviour)) return { type, behaviour, settings: jsonOf(given) as Record<string, Json> }
  const schema = schemas.get(behaviour) ?? jsonSchemaOf(behaviour.schema)
  schemas.set(behaviour, schema)
  const fitted = fit(given, schema, `The ${type}`, mistakes)
  return { type, behaviour, settings: fitted ? (jsonOf(fitted) as Record<string, Json>) : {} }
}
