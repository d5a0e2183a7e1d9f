// Makes one copy of a part: fills in its parameters, and lays the user's keys over it.
import { quoted, type Mistakes } from './mistakes.js'
import { bounded } from './parse.js'
import { PARAMETER } from './schema.js'
import { respelt, suggestion } from './suggest.js'
import { entriesOf, field, isBlank, itemsOf, type Entry, type Mapping, type Scope, type Tree } from './tree.js'

/** Each with its default, which is blank if a value must be given. */
export function parametersOf(part: Tree): ReadonlyMap<string, Entry> {
  return entriesOf(field(part, parametersKey(part)))
}

function parametersKey(part: Tree): string {
  return respelt('parameters', [...entriesOf(part).keys()]) ?? 'parameters'
}

/** Undefined if a parameter is wrong. Values that `user` gives keep their own scope, and so their meaning as names. */
export function copyOf(part: Tree, user: Mapping, scope: Scope, mistakes: Mistakes): Mapping | undefined {
  const before = mistakes.count
  const values = new Map<string, Tree>()
  const bind = (tree: Tree): Tree => {
    if (tree.kind === 'list') return { ...tree, scope, items: tree.items.map(bind) }
    if (tree.kind === 'map') return { ...tree, scope, entries: bindEntries(tree.entries) }
    if (tree.text.startsWith('$$')) return { ...tree, scope, value: tree.text.slice(1), text: tree.text.slice(1) }
    if (!PARAMETER.test(tree.text)) return { ...tree, scope }
    const name = tree.text.slice(1)
    const value = values.get(name)
    if (!value) mistakes.add(tree.place, noParameter(scope, name, values.keys()))
    return value ?? tree
  }
  const bindEntries = (entries: Iterable<[string, Entry]>): Map<string, Entry> =>
    new Map(Array.from(entries, ([key, { place, value }]) => [key, { place, value: bind(value) }]))

  const declared = field(part, parametersKey(part))
  if (declared && declared.kind !== 'map' && !isBlank(declared)) {
    return mistakes.add(declared.place, '"parameters" must be names with defaults, such as { color: red }.')
  }
  const parameters = parametersOf(part)
  const given = entriesOf(field(user, 'with'))
  for (const [name, { place }] of given) {
    if (!parameters.has(name)) mistakes.add(place, noParameter(scope, name, parameters.keys()))
  }
  if (mistakes.count > before) return undefined
  for (const [name, { value: fallback }] of parameters) {
    if (!given.has(name) && isBlank(fallback)) {
      mistakes.add(user.place, `The part ${quoted(scope.part)} needs ${quoted(name)}. Add "with: { ${name}: … }".`)
    }
    values.set(name, given.get(name)?.value ?? bind(fallback))
  }
  const key = parametersKey(part)
  const entries = bindEntries([...entriesOf(part)].filter(([other]) => other !== key))
  return mistakes.count > before ? undefined : bounded({ kind: 'map', place: part.place, scope, entries }, mistakes)
}

function noParameter({ part }: Scope, name: string, known: Iterable<string>): string {
  return `The part ${quoted(part)} has no parameter ${quoted(name)}. ${suggestion(name, known)}`
}

/** Children, behaviours and wires are added to the part's, properties merged, and all else replaced. */
export function overlaid(copy: Mapping, user: Mapping): Mapping {
  const entries = merged(copy, user, (key, under, over) => {
    if (key === 'children' || key === 'behaviours') return joined(under, over)
    if (key !== 'on' && key !== 'props' && key !== 'types') return over
    const inner = merged(under, over, (_, first, second) => (key === 'on' ? joined(first, second) : second))
    return { kind: 'map', place: over.place, entries: inner }
  })
  entries.delete('part')
  entries.delete('with')
  return { ...user, entries }
}

function joined(under: Tree, over: Tree): Tree {
  return { kind: 'list', place: over.place, items: [...itemsOf(under), ...itemsOf(over)] }
}

function merged(under: Tree, over: Tree, both: (key: string, under: Tree, over: Tree) => Tree): Map<string, Entry> {
  const entries = new Map(entriesOf(under))
  for (const [key, { place, value }] of entriesOf(over)) {
    const earlier = entries.get(key)?.value
    entries.set(key, { place, value: earlier ? both(key, earlier, value) : value })
  }
  return entries
}
