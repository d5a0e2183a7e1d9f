// Scenery's id is the hash of its name, and a file numbers what has none by its order. So in a revision each such object
// takes the name that an earlier one of the same content had, and a line that is added above it changes nothing.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { isMap } from '../../model/json.js'
import { ensure, groupBy } from '../../model/lists.js'
import type { Scenery } from '../../model/world.js'
import { idFrom } from '../../wire/ids.js'

/** An unnamed object, and after a slash whatever its part names. */
const NUMBERED = /^(.*?#)\d+(?=$|\/)/
/** New ones get nine digits, and so never a number that a file has given. */
const FIRST_NUMBER = 100_000_000

export const isNumbered = (name: string): boolean => NUMBERED.test(name)

const hashOf = (value: unknown): string => idFrom(utf8ToBytes(JSON.stringify(value, sorted)))
const sorted = (_: string, value: unknown): unknown =>
  isMap(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value

function renamed(one: Scenery, rename: (name: string) => string): Scenery {
  const wires = Object.entries(one.on ?? {}).map(([event, some]) => [
    event,
    some.map(wire => ({ ...wire, tell: rename(wire.tell) }))
  ])
  const parent = one.parent === undefined ? {} : { parent: rename(one.parent) }
  return { ...one, name: rename(one.name), ...parent, ...(one.on && { on: Object.fromEntries(wires) }) }
}

/** For each, parents first: the hash of its content with its children's, and of its own alone. */
function contentsOf(objects: readonly Scenery[]): Map<Scenery, [whole: string, own: string]> {
  const below = new Map<string | undefined, string[]>()
  const contents = new Map<Scenery, [string, string]>()
  for (const one of objects.toReversed()) {
    // The last two come from the behaviours' code, and not from the file.
    const { parent: _, drives: __, moves: ___, ...content } = renamed(one, name => name.replace(NUMBERED, '$1'))
    const own = hashOf(content)
    const whole = hashOf([own, below.get(one.name)?.sort()])
    ensure(below, one.parent, () => []).push(whole)
    contents.set(one, [whole, own])
  }
  return contents
}

/** `formers` are earlier lists of objects, the latest first. */
export function matchNames(objects: Scenery[], unnamed: readonly string[], formers: readonly Scenery[][]): Scenery[] {
  const [wanting, names] = [new Set(unnamed), new Map<string, string>()]
  const taken = new Set(objects.map(({ name }) => name).filter(name => !wanting.has(name)))
  const rename = (name: string): string => name.replace(NUMBERED, root => names.get(root) ?? root)
  const give = ({ name }: Scenery, next: string): unknown => names.set(name, next) && taken.add(next)

  const offers = new Map<string, string[]>()
  for (const former of formers) {
    const contents = contentsOf(former)
    for (const one of former.filter(({ name }) => isNumbered(name)))
      for (const content of contents.get(one)!) ensure(offers, `${content} ${one.parent}`, () => []).push(one.name)
  }
  for (const some of offers.values()) some.reverse()

  const [contents, depths] = [contentsOf(objects), new Map<string | undefined, number>()]
  for (const { name, parent } of objects) depths.set(name, (depths.get(parent) ?? 0) + 1)
  const wanted = objects.filter(({ name }) => wanting.has(name))
  const levels = [...groupBy(wanted, ({ name }) => depths.get(name)!)].sort(([a], [b]) => a - b)
  const lastNumbers = new Map<string, number>()
  for (const [, level] of levels) {
    const keyOf = (one: Scenery, pass: number): string =>
      `${contents.get(one)![pass]} ${one.parent && rename(one.parent)}`
    const left = (): Scenery[] => level.filter(({ name }) => !names.has(name))
    for (const pass of [0, 1])
      for (const one of left()) {
        const some = offers.get(keyOf(one, pass)) ?? []
        while (some.length > 0 && taken.has(some.at(-1)!)) some.pop()
        if (some.length > 0) give(one, some.pop()!)
      }
    for (const one of left()) {
      const [key, stem] = [keyOf(one, 1), one.name.replace(/\d+$/, '')]
      let number = lastNumbers.get(key) ?? FIRST_NUMBER + (Number.parseInt(hashOf(key).slice(0, 8), 16) % 800_000_000)
      while (taken.has(stem + number)) number++
      lastNumbers.set(key, number)
      give(one, stem + number)
    }
  }
  return objects.map(one => renamed(one, rename))
}
