// From elements to nodes and routes, with each USE looked up, each Inline read and each prototype expanded.
import type { Folder } from '../../files/folder.js'
import { quoted, ring, type Place } from '../../scene/mistakes.js'
import { Files, isXml, problemIn, type Document } from './files.js'
import { Interface } from './interface.js'
import { MAX_CHARACTERS, MAX_NESTING, MAX_NODES, MAX_PROTO_DEPTH } from './limits.js'
import { Names, type Named } from './names.js'
import {
  absent,
  BACKSTAGE,
  bareNode,
  isCommon,
  knownType,
  type Child,
  type Element,
  type Header,
  type Node,
  type Route,
  type Value
} from './nodes.js'
import { asStandardNode, isDeclaration, Libraries, partsOf, Prototypes, valueOf, type Prototype } from './prototypes.js'
import type { Report } from './report.js'
import { Links, plainName } from './routes.js'
import { textOf } from './xml.js'

interface Graph {
  root: Node
  routes: Route[]
  /** The nodes at the ends of routes, whether or not an event reaches them. */
  linked: Node[]
}

/** A file, or the body of one prototype's instance. */
interface Scope {
  header: Header
  names: Names
  prototypes: Prototypes
  /** Of the instance. */
  fields?: Interface
  /** The files and the declarations that led here. */
  inlining: readonly Document[]
  expanding: readonly Element[]
}

export async function readGraph(folder: Folder, file: string, report: Report): Promise<Graph> {
  const [files, links, start] = [new Files(folder, report), new Links(), { file, line: 1, column: 1 }]
  const document = await files
    .document(file, start)
    .catch((error: unknown) => report.stop(start, problemIn(file, error)))
  const { node } = await new Builder(files, links, report).scene(document, [], 0)
  report.throwIfAny()
  return { root: node, routes: links.routes(report), linked: links.nodes }
}

class Builder {
  private readonly libraries: Libraries
  /** Files without routes or exports, whose copies cannot be told apart. */
  private readonly shared = new Map<Document, Named>()
  private readonly left = { elements: MAX_NODES, characters: MAX_CHARACTERS }

  constructor(
    private readonly files: Files,
    private readonly links: Links,
    private readonly report: Report
  ) {
    this.libraries = new Libraries(files, report)
  }

  async scene(document: Document, outer: readonly Document[], depth: number): Promise<Named> {
    if (this.shared.has(document)) return this.shared.get(document)!
    const [{ root, header }, names, before] = [document, new Names(this.links, this.report), this.links.count]
    const prototypes = new Prototypes(this.report)
    const scope = { header, names, prototypes, inlining: [...outer, document], expanding: [] }
    const scene = { node: await this.node(root, scope, depth), exports: names.close() }
    if (this.links.count === before && scene.exports.size === 0) this.shared.set(document, scene)
    return scene
  }

  /** Statements among the elements take effect, and give no child. */
  private async children(elements: readonly Element[], scope: Scope, depth: number): Promise<Child[]> {
    const children: Child[] = []
    for (const element of elements) {
      const { tag, place } = element
      this.spend(place, /^IS$/i.test(tag) ? 1 + element.children.length : 1, depth)
      if (isDeclaration(element)) scope.prototypes.declare(element, scope.header, scope.names)
      else if (!scope.names.take(element) && !(scope.fields && /^IS$/i.test(tag))) {
        const used = textOf(element, 'USE')
        const isInstance = /^ProtoInstance$/i.test(tag) || (!knownType(tag) && scope.prototypes.find(tag))
        const node = used
          ? scope.names.use(element, used)
          : await (isInstance ? this.instance(element, scope, depth + 1) : this.node(element, scope, depth + 1))
        children.push({ node, place, role: textOf(element, 'containerField').toLowerCase() })
      }
    }
    return children
  }

  private async node(element: Element, scope: Scope, depth: number): Promise<Node> {
    const { tag, place } = element
    const fields = new Map(element.fields)
    const def = textOf(element, 'DEF') || undefined
    const node: Node = { type: knownType(tag) ?? tag, def, place, header: scope.header, fields, children: [] }
    const named: Named = { node }
    scope.names.define(def, named)
    const connected = scope.fields?.connect(element, name => this.links.portOf(node, name), this.links) ?? []
    for (const { name, value, nodes } of connected) {
      const role = plainName(name)
      fields.set(role, { ...value, name })
      this.spend(place, nodes.length, depth)
      for (const child of nodes) node.children.push({ node: child, place: child.place, role })
    }
    this.spendCharacters(fields)
    for (const child of await this.children(element.children, scope, depth)) node.children.push(child)
    if (node.type === 'Inline' && textOf(node, 'url') && !/^false$/i.test(textOf(node, 'load'))) {
      const { node: root, exports } = await this.inlined(node, scope, depth + 1)
      node.children.push({ node: root, place, role: '' })
      named.exports = exports
    }
    return node
  }

  private async inlined({ fields, place }: Node, { inlining }: Scope, depth: number): Promise<Named> {
    const { files, report } = this
    const found = await files.firstOf<Named>(fields.get('url'), async (file, url) => {
      if (/\.gl(tf|b)$/i.test(file)) {
        // Only to see that it is there.
        await files.folder.read(file, 0)
        return { node: { ...bareNode('glTF', place), file } }
      }
      if (!isXml(file)) return `${quoted(url)} is neither X3D in XML nor glTF.`
      const document = await files.document(file, place)
      if (!inlining.includes(document)) return this.scene(document, inlining, depth)
      const names = inlining.slice(inlining.indexOf(document)).map(({ root }) => root.place.file)
      return report.stop(place, `These files inline each other: ${ring(names)}.`)
    })
    if (typeof found !== 'string') return found
    return { node: absent('Inline', place, () => report.warn(place, `This Inline is left out. ${found}`)) }
  }

  /** It stands for the first node of its body. */
  private async instance(element: Element, scope: Scope, depth: number): Promise<Node> {
    const [{ place, tag }, { report }] = [element, this]
    const name = /^ProtoInstance$/i.test(tag) ? textOf(element, 'name') : tag
    const declared = scope.prototypes.find(name)
    const prototype = declared && (await this.libraries.resolve(declared))
    const def = textOf(element, 'DEF') || undefined
    if (typeof prototype !== 'object') {
      if (declared && knownType(name)) return this.node(asStandardNode(element), scope, depth)
      // For the names that are defined in it.
      await this.children(element.children, scope, depth)
      const node = absent(tag, place, () =>
        report.warn(place, `This ${quoted(name)} is left out. ${prototype ?? scope.prototypes.lacks(name)}`)
      )
      scope.names.define(def, { node })
      return node
    }
    const inner = await this.bodyScope(prototype, name, place, scope, depth)
    await this.setFields(element, inner, scope, depth)
    const [first, ...others] = await this.children(partsOf(prototype.declaration).body, inner, depth)
    inner.names.close()
    const node = first?.node ?? absent(tag, place, () => undefined)
    node.def = def ?? node.def
    for (const other of others) node.children.push({ ...other, role: BACKSTAGE })
    scope.names.define(def, { node, fields: inner.fields })
    return node
  }

  /** With its fields at their defaults. */
  private async bodyScope(
    { declaration, header, around, names }: Prototype,
    name: string,
    place: Place,
    { inlining, expanding }: Scope,
    depth: number
  ): Promise<Required<Scope>> {
    const { links, report } = this
    if (expanding.includes(declaration)) report.stop(place, `The prototype ${quoted(name)} is used inside itself.`)
    if (expanding.length >= MAX_PROTO_DEPTH) report.stop(place, `Prototypes nest at most ${MAX_PROTO_DEPTH} deep.`)
    const scope = {
      header,
      names: new Names(links, report, names),
      prototypes: new Prototypes(report, around),
      fields: new Interface(name, report),
      inlining,
      expanding: [...expanding, declaration]
    }
    this.spend(place, declaration.children.length, depth)
    for (const field of partsOf(declaration).fields) {
      this.spend(place, 1, depth)
      scope.fields.declare(field, nodesOf(await this.children(field.children, scope, depth)))
    }
    return scope
  }

  /** What an instance gives is read in the scope where it stands. */
  private async setFields(element: Element, inner: Required<Scope>, scope: Scope, depth: number): Promise<void> {
    const { fields, header } = inner
    const hasOtherUnits = header.length !== scope.header.length || header.angle !== scope.header.angle
    const set = (name: string, place: Place, value: Value | undefined, nodes: Node[] = []): void => {
      const parameter = fields.find(name, place)
      if (parameter) parameter.held = { value: value ?? parameter.held?.value ?? { name, text: '', place }, nodes }
      if (value && hasOtherUnits) this.report.warn(place, "This value is taken in the units of its prototype's file.")
    }
    // X3D 4's browsers also take a prototype's name as a tag, with its fields written like any node's.
    const isShort = !/^ProtoInstance$/i.test(element.tag)
    this.spendCharacters(element.fields)
    for (const [key, value] of element.fields)
      if (!isCommon(key) && (isShort || key !== 'name')) set(value.name, value.place, value)
    const loose = new Map<string, Node[]>()
    for (const child of element.children) {
      if (/^fieldValue$/i.test(child.tag)) {
        this.spend(child.place, 1, depth)
        const nodes = nodesOf(await this.children(child.children, scope, depth))
        set(textOf(child, 'name'), child.place, valueOf(child), nodes)
        continue
      }
      for (const { node, role } of await this.children([child], scope, depth)) {
        const name = role || (/^Metadata/i.test(node.type) ? 'metadata' : 'children')
        if (!loose.has(name)) set(name, child.place, undefined, loose.set(name, []).get(name))
        loose.get(name)!.push(node)
      }
    }
    const connected = scope.fields?.connect(element, (name, place) => fields.find(name, place), this.links) ?? []
    for (const { name, place, value, nodes } of connected) set(name, place, value, nodes)
  }

  private spendCharacters(fields: ReadonlyMap<string, Value>): void {
    for (const { name, text } of fields.values()) this.left.characters -= name.length + text.length
  }

  private spend(place: Place, elements: number, depth: number): void {
    const { left, report } = this
    if (depth >= MAX_NESTING) report.stop(place, `Nodes nest at most ${MAX_NESTING} deep.`)
    if ((left.elements -= elements) < 0)
      report.stop(place, `With each prototype and Inline spelt out, a scene has at most ${MAX_NODES} nodes.`)
    if (left.characters < 0)
      report.stop(place, `With each prototype and Inline spelt out, fields take at most ${MAX_CHARACTERS >> 20} MiB.`)
  }
}

const nodesOf = (children: readonly Child[]): Node[] => children.map(({ node }) => node)
