// The values of a node's fields. A wrong one is a mistake, and its default stands in so that reading can go on.
import { spun } from '../../../../overlay/index.js'
import { quoted } from '../../scene/mistakes.js'
import { directionOf, UPRIGHT } from '../../../model/maths.js'
import type { Quaternion, Vector3 } from '../../../model/objects.js'
import { BACKSTAGE, type Node, type Value } from './nodes.js'
import { Understood } from './omissions.js'
import type { Report } from './report.js'

/** Beyond what a 32-bit float holds, products would overflow. */
const MAX_NUMBER = 1e38

/** What one field has at one key of an animation. */
interface Override {
  node: Node
  name: string
  values: readonly number[]
}

export function rotationOf([x, y, z, angle]: readonly number[], { header }: Node): Quaternion {
  return spun(UPRIGHT, directionOf([x, y, z]) ?? [0, 0, 0], angle * header.angle)
}

/** One that stands alone may lack its quotes, and pages for X3DOM often have single ones. */
export function textsIn(written: string): string[] {
  const text = written.trim()
  if (text.startsWith("'") && /^[\s,]*$/.test(text.replace(/'[^']*'/g, '')))
    return text.split("'").filter((_, index) => index % 2 === 1)
  if (!text.startsWith('"')) return text === '' ? [] : [text]
  return text
    .replace(/\\(["\\])/g, (_, escaped: string) => (escaped === '"' ? '\0' : '\\'))
    .split('"')
    .filter((_, index) => index % 2 === 1)
    .map(one => one.replaceAll('\0', '"'))
}

/** To X3D a comma is a space, so `1,5 0,0 2,5` would pass for two points. Commas that separate points fall between them. */
function hasDecimalCommas(text: string, width: number): boolean {
  if (/\.|,[^\s,]+,\S/.test(text)) return false
  let count = 0
  for (const [word] of text.matchAll(/[^\s,]+(,(?=\d))?/g)) if (++count % width !== 0 && word.endsWith(',')) return true
  return false
}

export class Fields {
  constructor(
    readonly report: Report,
    readonly understood = new Understood(),
    private readonly override?: Override,
    private readonly parsed = new Map<Value, readonly number[]>()
  ) {}

  with(override: Override): Fields {
    return new Fields(this.report, this.understood, override, this.parsed)
  }

  /** The first of one of these types, in a role that fits. */
  child(parent: Node | undefined, types: readonly string[], roles = /^/): Node | undefined {
    const child = parent?.children.find(
      ({ node, role }) => types.includes(node.type) && role !== BACKSTAGE && role !== 'metadata' && roles.test(role)
    )
    if (!child) return undefined
    this.understood.children.add(child)
    this.understood.open(child.node)
    return child.node
  }

  /** A multiple of `width` numbers. */
  list(node: Node | undefined, name: string, width: number, usual: readonly number[] = []): readonly number[] {
    const value = this.value(node, name)
    if (node && this.override?.node === node && this.override.name === name.toLowerCase()) return this.override.values
    if (!node || !value) return usual
    if (!this.parsed.has(value)) this.parsed.set(value, this.parse(node, name, value.text, width))
    const values = this.parsed.get(value)!
    if (values.length % width === 0) return values.length > 0 ? values : usual
    this.mistake(node, name, `has ${values.length} numbers, which is no multiple of ${width}`)
    return usual
  }

  /** As many numbers as `usual` has. */
  tuple<Tuple extends readonly number[]>(node: Node | undefined, name: string, usual: Tuple): Tuple {
    const values = this.list(node, name, 1, usual)
    if (values.length === usual.length) return values as Tuple
    const needed = `${usual.length} ${usual.length === 1 ? 'number' : 'numbers'}`
    this.mistake(node!, name, `needs ${needed}, and has ${values.length}`)
    return usual
  }

  number(node: Node | undefined, name: string, usual: number): number {
    return this.tuple(node, name, [usual])[0]
  }

  vector(node: Node | undefined, name: string, usual: Readonly<Vector3> = [0, 0, 0]): Readonly<Vector3> {
    return this.tuple(node, name, usual)
  }

  rotation(node: Node, name: string): Quaternion {
    return rotationOf(this.tuple(node, name, [0, 0, 1, 0]), node)
  }

  flag(node: Node, name: string, usual: boolean): boolean {
    const text = this.text(node, name).toLowerCase()
    if (text === 'true' || text === 'false') return text === 'true'
    if (text !== '') this.mistake(node, name, `must be true or false, not ${quoted(text)}`)
    return usual
  }

  text(node: Node | undefined, name: string): string {
    return this.value(node, name)?.text.trim() ?? ''
  }

  texts(node: Node | undefined, name: string): string[] {
    return textsIn(this.text(node, name))
  }

  mistake(node: Node, name: string, problem: string): undefined {
    return this.report.add((this.value(node, name) ?? node).place, `The ${node.type}'s ${name} ${problem}.`)
  }

  private value(node: Node | undefined, name: string): Value | undefined {
    if (node) this.understood.open(node).add(name.toLowerCase())
    return node?.fields.get(name.toLowerCase())
  }

  private parse(node: Node, name: string, text: string, width: number): number[] {
    if (width >= 3 && hasDecimalCommas(text, width))
      return this.mistake(node, name, 'seems to have decimal commas. Write 1.5, not 1,5') ?? []
    const values: number[] = []
    for (const [word] of text.matchAll(/[^\s,]+/g)) {
      // Exporters write NaN for the normal of a face that has no area. One that points nowhere is worked out anew.
      const value = node.type === 'Normal' && /nan|#/i.test(word) ? 0 : Number(word)
      if (!(Math.abs(value) <= MAX_NUMBER))
        return this.mistake(node, name, `holds ${quoted(word)}, which is no number`) ?? []
      values.push(value)
    }
    return values
  }
}
