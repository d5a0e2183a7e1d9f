// Spells out children and parts as one list of named objects.
import { MAX_OBJECT_NAME_LENGTH, MAX_SCENE_OBJECTS } from '../../model/limits.js'
import { withoutStraySettings } from './behaviours.js'
import type { Contents } from './files.js'
import { fit } from './fit.js'
import { MAX_PART_DEPTH, MAX_VALUES } from './limits.js'
import { quoted, ring, type Mistakes } from './mistakes.js'
import { copyOf, overlaid, parametersOf } from './parts.js'
import { OBJECT } from './schema.js'
import { suggestion } from './suggest.js'
import { extentOf, field, isBlank, itemsOf, textOf, type Mapping, type Scope, type Tree } from './tree.js'

export interface Draft {
  /** Unique: within a part, it begins with the name of the part's user and a slash. */
  readonly name: string
  /** Its keys, checked. */
  readonly tree: Mapping
  parent: Draft | undefined
  /** It holds a mistake already, so what seems to follow from that is not reported. */
  isFaulty: boolean
}

export type Drafts = ReadonlyMap<string, Draft>

export function draftsOf({ parts, objects }: Contents, mistakes: Mistakes): Drafts {
  const scene = new Drafter(parts, mistakes)
  for (const object of objects) scene.add(object, undefined)
  const spare = new Drafter(parts, mistakes)
  for (const name of parts.keys()) if (!scene.used.has(name) && !spare.used.has(name)) spare.tryPart(name)
  return scene.drafts
}

/** The object that a name means where it was written: in its own part first, and then outward. */
export function lookUp(drafts: Drafts, written: Tree, mistakes: Mistakes): Draft | undefined {
  const name = textOf(written) ?? ''
  const scopes = scopesOf(written.scope)
  const meanings = scopes.flatMap(({ part, root }) => [`${root}/${name}`, ...(part === name ? [root] : [])])
  const found = [...meanings, name].find(meaning => drafts.has(meaning))
  if (found !== undefined) return drafts.get(found)
  // A part that could not be copied has left its objects out.
  const isExplained = [...meanings, name].some(meaning => {
    const user = drafts.get(meaning.slice(0, meaning.lastIndexOf('/') + 1).slice(0, -1))
    return name.includes('/') && user?.isFaulty
  })
  if (!isExplained && !mistakes.hasAt(written.place)) {
    const named = [...drafts.values()].filter(({ tree }) => tree.entries.has('name')).map(draft => draft.name)
    const near = scopes.flatMap(({ part, root }) => [
      part,
      ...named.filter(other => other.startsWith(`${root}/`)).map(other => other.slice(root.length + 1))
    ])
    mistakes.add(written.place, `No object is named ${quoted(name)}. ${suggestion(name, [...near, ...named])}`)
  }
  return undefined
}

function scopesOf(scope: Scope | undefined): Scope[] {
  return scope ? [scope, ...scopesOf(scope.outer)] : []
}

class Drafter {
  readonly drafts = new Map<string, Draft>()
  readonly used = new Set<string>()
  private objects = 0
  private values = 0

  constructor(
    private readonly parts: Contents['parts'],
    private readonly mistakes: Mistakes
  ) {}

  add(written: Tree, parent: Draft | undefined): void {
    if (++this.objects > MAX_SCENE_OBJECTS) {
      this.mistakes.stop(written.place, `A scene holds at most ${MAX_SCENE_OBJECTS} objects. Use fewer.`)
    }
    const before = this.mistakes.count
    const own = fit(withoutStraySettings(written, this.mistakes), OBJECT, 'An object', this.mistakes)
    if (own?.kind !== 'map') return
    const name = this.nameOf(own)
    const tree = this.withPart(own, name)
    const draft: Draft = { name, tree, parent, isFaulty: this.mistakes.count > before }
    this.drafts.set(name, draft)
    for (const child of itemsOf(field(tree, 'children'))) if (!isBlank(child)) this.add(child, draft)
  }

  /** So that a part's mistakes show before it is used. One that needs values cannot be tried. */
  tryPart(name: string): void {
    const part = this.parts.get(name)
    if (!part || [...parametersOf(part).values()].some(({ value }) => isBlank(value))) return
    const { place } = part
    const value: Tree = { kind: 'scalar', place, value: name, text: name }
    this.add({ kind: 'map', place, entries: new Map([['part', { place, value }]]) }, undefined)
  }

  private nameOf(object: Mapping): string {
    const written = field(object, 'name')
    const fallback = `${textOf(field(object, 'part')) ?? ''}#${this.objects}`
    if (!written) return fallback
    const name = (object.scope ? `${object.scope.root}/` : '') + textOf(written)
    const first = field(this.drafts.get(name)?.tree, 'name')?.place
    if (first) {
      this.mistakes.add(written.place, `The name ${quoted(name)} is taken, at ${first.file}:${first.line}. Change one.`)
    } else if (name.length > MAX_OBJECT_NAME_LENGTH) {
      this.mistakes.add(written.place, `With its parts' names, this one exceeds ${MAX_OBJECT_NAME_LENGTH} characters.`)
    } else return name
    return fallback
  }

  private withPart(object: Mapping, root: string): Mapping {
    const written = field(object, 'part')
    const name = textOf(written)
    if (!written || name === undefined) {
      const stray = object.entries.get('with')
      if (stray) this.mistakes.add(stray.place, '"with" gives values to a part. Add "part", or remove it.')
      return object
    }
    const part = this.parts.get(name)
    const around = scopesOf(object.scope).map(scope => scope.part)
    if (!part) {
      this.mistakes.add(written.place, `No part is named ${quoted(name)}. ${suggestion(name, this.parts.keys())}`)
    } else if (around.includes(name)) {
      const names = around.slice(0, around.indexOf(name) + 1).reverse()
      this.mistakes.add(written.place, `A part cannot hold itself: ${ring(names)}. Remove this use of it.`)
    } else if (around.length >= MAX_PART_DEPTH) {
      this.mistakes.stop(written.place, `Parts are nested more than ${MAX_PART_DEPTH} deep. Flatten them.`)
    } else {
      this.used.add(name)
      const copy = this.copy(part, object, { part: name, root, outer: object.scope })
      if (copy) return overlaid(this.withPart(copy, root), object)
    }
    return object
  }

  private copy(part: Tree, user: Mapping, scope: Scope): Mapping | undefined {
    const copy = copyOf(part, user, scope, this.mistakes)
    this.values += extentOf(part).values + (copy ? extentOf(copy).values : 0)
    // Each value was counted before and after its parameters were filled in.
    if (this.values > 2 * MAX_VALUES) {
      this.mistakes.stop(user.place, `Spelt out, the parts hold over ${MAX_VALUES} values. Use fewer.`)
    }
    const fitted = copy && fit(copy, OBJECT, 'A part', this.mistakes)
    if (fitted?.kind !== 'map') return undefined
    const named = fitted.entries.get('name')
    if (named) this.mistakes.add(named.place, 'A part takes its name from the object that uses it. Remove "name".')
    return fitted
  }
}
