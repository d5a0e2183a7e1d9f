// An object's list of behaviours, checked against those that are registered.
import { isBuiltIn } from '../world/behaviours/define.js'
import type { Behaviour, Json } from '../world/model.js'
import type { Behaviours } from '../world/types.js'
import type { Draft } from './drafts.js'
import { fit } from './fit.js'
import { quoted, type Mistakes } from './mistakes.js'
import { jsonSchemaOf, type JsonSchema } from './schema.js'
import { respelt, suggestion } from './suggest.js'
import { entriesOf, field, itemsOf, jsonOf, textOf, type Mapping, type Tree } from './tree.js'

export interface Attached {
  type: string
  behaviour: Behaviour<unknown, unknown>
  settings: Record<string, Json>
}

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
    return mistakes.add(named.place, `No behaviour is named ${quoted(name)}. ${suggestion(name, types)}`)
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
