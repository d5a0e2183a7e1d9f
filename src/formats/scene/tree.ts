// A file's values, each of which remembers where it was written.
import type { Json } from '../../model/objects.js'
import type { Place } from './mistakes.js'

/** One use of a part. Names that are written in the part are looked up here first. */
export interface Scope {
  readonly part: string
  /** The full name of the object that uses the part. */
  readonly root: string
  readonly outer: Scope | undefined
}

interface Written {
  readonly place: Place
  readonly scope?: Scope
}

export interface Scalar extends Written {
  readonly kind: 'scalar'
  readonly value: null | boolean | number | string
  /** As it was typed, for a number that stands where text should: `007`. */
  readonly text: string
}

export interface List extends Written {
  readonly kind: 'list'
  readonly items: readonly Tree[]
}

export interface Mapping extends Written {
  readonly kind: 'map'
  readonly entries: ReadonlyMap<string, Entry>
}

export interface Entry {
  /** Of the key. */
  readonly place: Place
  readonly value: Tree
}

export type Tree = Scalar | List | Mapping

export function field(tree: Tree | undefined, key: string): Tree | undefined {
  return entriesOf(tree).get(key)?.value
}

export function entriesOf(tree: Tree | undefined): ReadonlyMap<string, Entry> {
  return tree?.kind === 'map' ? tree.entries : new Map()
}

/** One value may stand for a list of one. */
export function itemsOf(tree: Tree | undefined): readonly Tree[] {
  if (tree === undefined || isBlank(tree)) return []
  return tree.kind === 'list' ? tree.items : [tree]
}

export function textOf(tree: Tree | undefined): string | undefined {
  return tree?.kind === 'scalar' && tree.value !== null ? tree.text : undefined
}

export function isBlank(tree: Tree): boolean {
  return tree.kind === 'scalar' && tree.value === null
}

export function jsonOf(tree: Tree): Json {
  if (tree.kind === 'scalar') return tree.value
  if (tree.kind === 'list') return tree.items.map(jsonOf)
  return Object.fromEntries(Array.from(tree.entries, ([key, { value }]) => [key, jsonOf(value)]))
}

/** The place of the last thing along `path` that was written. */
export function placeAt(tree: Tree, path: ReadonlyArray<string | number>): Place {
  if (path.length === 0) return tree.place
  const [step, ...rest] = path
  const next = typeof step === 'number' ? itemsOf(tree)[step] : field(tree, step)
  return next ? placeAt(next, rest) : tree.place
}

interface Extent {
  values: number
  characters: number
  depth: number
}

const extents = new WeakMap<Tree, Extent>()

/** Its size when spelt out. A value that is shared is measured once, so nested aliases cannot make this slow. */
export function extentOf(tree: Tree): Extent {
  if (tree.kind === 'scalar') return { values: 1, characters: tree.text.length, depth: 0 }
  let extent = extents.get(tree)
  if (extent) return extent
  extent = { values: 1, characters: [...entriesOf(tree).keys()].join('').length, depth: 1 }
  for (const inner of tree.kind === 'list' ? tree.items : Array.from(tree.entries.values(), ({ value }) => value)) {
    const { values, characters, depth } = extentOf(inner)
    extent.characters += characters
    extent.values += values
    extent.depth = Math.max(extent.depth, depth + 1)
  }
  extents.set(tree, extent)
  return extent
}
