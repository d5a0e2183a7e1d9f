// The names of one file, or of one prototype's instance, and the statements that use them: ROUTE, IMPORT and EXPORT.
import { quoted } from '../../scene/mistakes.js'
import { suggestion } from '../../scene/suggest.js'
import type { Interface } from './interface.js'
import { absent, type Element, type Node } from './nodes.js'
import type { Report } from './report.js'
import type { Links, Port } from './routes.js'
import { textOf } from './xml.js'

export interface Named {
  node: Node
  /** Of a prototype's instance. Routes lead to these, and not to the node's own. */
  fields?: Interface
  /** Of an Inline whose file was read. */
  exports?: ReadonlyMap<string, Named>
}

export class Names {
  private readonly named = new Map<string, Named>()
  private readonly imports: Element[] = []
  private readonly exports: Element[] = []
  private readonly routes: Array<{ route: Element; ends: Array<Named | undefined> }> = []

  constructor(
    private readonly links: Links,
    private readonly report: Report,
    /** Around a prototype's declaration. It may USE their nodes. */
    private readonly outer?: Names
  ) {}

  define(name: string | undefined, named: Named): void {
    if (name) this.named.set(name, named)
  }

  /** An unknown name is a mistake only where its node would be shown. */
  use({ place, tag }: Element, name: string): Node {
    const explain = (): void =>
      this.report.add(place, this.named.has(name) ? `${quoted(name)} is used before its DEF.` : this.lacks(name))
    return this.find(name)?.node ?? absent(tag, place, explain)
  }

  /** False if it is no statement about names. A name that is not defined yet is looked up by `close`. */
  take(element: Element): boolean {
    const tag = element.tag.toUpperCase()
    if (tag === 'ROUTE')
      this.routes.push({
        route: element,
        ends: ['fromNode', 'toNode'].map(end => this.named.get(textOf(element, end)))
      })
    else if (tag === 'EXPORT') this.exports.push(element)
    else if (tag !== 'IMPORT') return false
    else if (this.named.has(textOf(element, 'inlineDEF'))) this.import(element)
    else this.imports.push(element)
    return true
  }

  /** Links the routes, and gives what is exported. */
  close(): Map<string, Named> {
    for (const statement of this.imports) this.import(statement)
    for (const { route, ends } of this.routes) {
      const [from, to] = ['from', 'to'].map((end, at) =>
        this.portOf(ends[at] ?? this.lookUp(route, `${end}Node`), textOf(route, `${end}Field`), route)
      )
      if (from && to) this.links.add(from, to, route.place)
    }
    const exported = new Map<string, Named>()
    for (const statement of this.exports) {
      const name = textOf(statement, 'localDEF')
      if (this.named.has(name)) exported.set(textOf(statement, 'AS') || name, this.named.get(name)!)
      else this.report.warn(statement.place, `This EXPORT is left out: no node is named ${quoted(name)}.`)
    }
    return exported
  }

  private find(name: string): Named | undefined {
    return this.named.get(name) ?? this.outer?.find(name)
  }

  private import(statement: Element): void {
    const { place } = statement
    // X3D 3.0 has the second spelling.
    const name = textOf(statement, 'importedDEF') || textOf(statement, 'exportedDEF')
    const inline = textOf(statement, 'inlineDEF')
    const found = this.named.get(inline)?.exports?.get(name)
    const warn = (): void =>
      this.report.warn(place, `This IMPORT is left out: no Inline ${quoted(inline)} exports ${quoted(name)}.`)
    if (!found) warn()
    this.define(textOf(statement, 'AS') || name, found ?? { node: absent('IMPORT', place, warn) })
  }

  private portOf(named: Named | undefined, field: string, { place }: Element): Port | undefined {
    if (!named?.fields) return named && this.links.portOf(named.node, field)
    return named.fields.find(field, place)
  }

  private lookUp(statement: Element, field: string): Named | undefined {
    const name = textOf(statement, field)
    return this.named.get(name) ?? this.report.add(statement.place, this.lacks(name))
  }

  private lacks(name: string): string {
    return `No node is named ${quoted(name)}. ${suggestion(name, [...this.named.keys()].slice(0, 2000))}`
  }
}
