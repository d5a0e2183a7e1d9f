// From one file's elements to nodes and routes, with each USE and each end of a ROUTE looked up.
import { XmlElement } from '@rgrove/parse-xml'
import { quoted } from '../scene/mistakes.js'
import { suggestion } from '../scene/suggest.js'
import { MAX_NESTING } from './limits.js'
import { isRemark, knownType, type Node, type Route, type Units } from './nodes.js'
import type { Report } from './report.js'
import type { Xml } from './xml.js'

const CAVEATS: Record<string, string> = {
  Anchor: "An Anchor's link is left out; its children are shown.",
  LOD: "Only a LOD's first level is shown."
}

/** Children that are listed a second time, or are never drawn. */
const UNSHOWN = /^(proxy|joints|segments|sites|viewpoints)$/i

export interface Graph {
  root: Node
  routes: Route[]
  inlines: Node[]
  count: number
}

const tagOf = ({ name }: XmlElement): string => name.replace(/^.*:/, '')
const elementsIn = ({ children }: XmlElement): XmlElement[] => children.filter(child => child instanceof XmlElement)
const fieldsOf = ({ attributes }: XmlElement): Map<string, string> =>
  new Map(Object.entries(attributes).map(([name, value]) => [name.toLowerCase(), value]))

export function graphOf({ root, placeOf }: Xml, report: Report): Graph {
  if (knownType(tagOf(root)) !== 'X3D') report.stop(placeOf(root), `This is not X3D: its root is ${quoted(root.name)}.`)
  const [named, open, units] = [new Map<string, Node>(), new Set<Node>(), unitsOf(root)]
  const routes: Array<{ node: Node; ends: Array<Node | undefined> }> = []
  const inlines: Node[] = []
  let count = 0

  const lookUp = ({ place }: Pick<Node, 'place'>, name: string): Node | undefined =>
    named.get(name) ??
    report.add(place, `No node is named ${quoted(name)}. ${suggestion(name, [...named.keys()].slice(0, 2000))}`)
  const endsOf = ({ fields }: Node): string[] => ['fromnode', 'tonode'].map(end => fields.get(end)?.trim() ?? '')

  /** What is inside a node that is left out is read only for its names. */
  function read(element: XmlElement, isLeftOut: boolean): Node | undefined {
    const [tag, place, fields] = [tagOf(element), placeOf(element), fieldsOf(element)]
    const [known, used] = [knownType(tag), fields.get('use')?.trim()]
    if (used) {
      const node = isLeftOut || isRemark(tag) ? undefined : lookUp({ place }, used)
      return node && open.has(node) ? report.add(place, `${quoted(used)} is used inside itself.`) : node
    }
    if (open.size >= MAX_NESTING) report.stop(place, `Nodes nest at most ${MAX_NESTING} deep.`)
    const def = (fields.get('def') ?? fields.get('as') ?? fields.get('importeddef'))?.trim() || undefined
    const node: Node = { type: known ?? tag, def, place, units, fields, children: [] }
    count++
    if (def && !/^export$/i.test(tag)) named.set(def, node)
    if (known === 'ROUTE') return void routes.push({ node, ends: endsOf(node).map(name => named.get(name)) })
    if (known === 'Inline' && !isLeftOut) inlines.push(node)
    if (!isLeftOut && !known && !isRemark(tag))
      report.warn(
        place,
        /^script$/i.test(tag)
          ? 'A Script never runs, and is left out.'
          : `${quoted(tag)} is not supported, and is left out.`
      )
    if (!isLeftOut && known && Object.hasOwn(CAVEATS, known)) report.warn(place, CAVEATS[known])
    // A prototype's names are its own.
    if (/ProtoDeclare$/i.test(tag)) return undefined
    open.add(node)
    for (const inner of elementsIn(element)) {
      const child = read(inner, isLeftOut || !known)
      if (child && !isRemark(child.type) && !UNSHOWN.test(fieldsOf(inner).get('containerfield') ?? ''))
        node.children.push(child)
    }
    open.delete(node)
    return node
  }

  const top = read(root, false)!
  const joined = routes.flatMap(({ node, ends }): Route[] => {
    const [from, to] = endsOf(node).map((name, index) => ends[index] ?? lookUp(node, name))
    const [output, input] = ['fromfield', 'tofield'].map(end =>
      (node.fields.get(end) ?? '')
        .trim()
        .toLowerCase()
        .replace(/^set_|_changed$/g, '')
    )
    return from && to ? [{ place: node.place, from, to, output, input }] : []
  })
  return { root: top, routes: joined, inlines, count }
}

function unitsOf(root: XmlElement): Units {
  const statements = elementsIn(root)
    .filter(element => /^head$/i.test(tagOf(element)))
    .flatMap(elementsIn)
    .map(fieldsOf)
  const factorOf = (category: string): number =>
    Math.abs(Number(statements.find(fields => fields.get('category') === category)?.get('conversionfactor'))) || 1
  return { length: factorOf('length'), angle: factorOf('angle') }
}
