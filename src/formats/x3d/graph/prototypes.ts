// The prototypes that a scene has declared, and the files in which its external ones are found.
import { quoted } from '../../scene/mistakes.js'
import { suggestion } from '../../scene/suggest.js'
import { unescaped } from '../../models/sources.js'
import { isXml, type Document, type Files } from './files.js'
import { MAX_PROTO_DEPTH } from './limits.js'
import type { Names } from './names.js'
import type { Element, Header, Value } from './nodes.js'
import type { Report } from './report.js'
import { textOf } from './xml.js'

/** What a field holds if its declaration gives no value. Lists, text and nodes are empty. */
const ZEROS: Array<[type: RegExp, value: string]> = [
  [/^SFBool$/i, 'false'],
  [/^SF(Float|Double|Time|Int32)$/i, '0'],
  [/^SFVec2/i, '0 0'],
  [/^SF(Vec3.|Color)$/i, '0 0 0'],
  [/^SFRotation$/i, '0 0 1 0']
]

export interface Prototype {
  declaration: Element
  header: Header
  /** Those that its body may use. */
  around: Prototypes
  /** Of where it is declared, unless that is a library. */
  names?: Names
}

export const isDeclaration = ({ tag }: Element): boolean => /^(Extern)?ProtoDeclare$/i.test(tag)
const isExternal = ({ tag }: Element): boolean => /^Extern/i.test(tag)

export function zeroOf(field: Element): string {
  return ZEROS.find(([type]) => type.test(textOf(field, 'type')))?.[1] ?? ''
}

/** Of a `field` or a `fieldValue`. */
export function valueOf({ fields }: Element): Value | undefined {
  return fields.get('value') ?? fields.get('loose text')
}

/** Early files lack the ProtoInterface and the ProtoBody around them. */
export function partsOf(declaration: Element): { fields: Element[]; body: Element[] } {
  const parts = declaration.children.flatMap(part => (/^Proto(Interface|Body)$/i.test(part.tag) ? part.children : part))
  const isField = ({ tag }: Element): boolean => /^field$/i.test(tag)
  return { fields: parts.filter(isField), body: parts.filter(part => !isField(part)) }
}

/** A ProtoInstance, written as the standard's node of that name. Files declare those for browsers that lack them. */
export function asStandardNode(instance: Element): Element {
  const fields = new Map([...instance.fields].filter(([key]) => key !== 'name'))
  const children = instance.children.flatMap(child => {
    if (!/^fieldValue$/i.test(child.tag)) return child
    const [name, value] = [textOf(child, 'name'), valueOf(child)]
    if (value) fields.set(name.toLowerCase(), { ...value, name })
    const role = { name: 'containerField', text: name, place: child.place }
    return child.children.map(one => ({ ...one, fields: new Map(one.fields).set('containerfield', role) }))
  })
  return { ...instance, tag: textOf(instance, 'name'), fields, children }
}

const declarationsIn = ({ children }: Element): Element[] =>
  children.flatMap(child => (isDeclaration(child) ? child : declarationsIn(child)))

/** Those of one file, or of one prototype's body. */
export class Prototypes {
  readonly own = new Map<string, Prototype>()

  constructor(
    private readonly report: Report,
    private readonly outer?: Prototypes
  ) {}

  declare(declaration: Element, header: Header, names?: Names): void {
    const name = textOf(declaration, 'name')
    if (this.own.has(name))
      this.report.warn(
        declaration.place,
        `The prototype ${quoted(name)} is declared again; this one replaces the earlier.`
      )
    this.own.set(name, { declaration, header, around: this, names })
  }

  find(name: string): Prototype | undefined {
    return this.own.get(name) ?? this.outer?.find(name)
  }

  lacks(name: string): string {
    return `No prototype is named ${quoted(name)}. ${suggestion(name, [...this.own.keys()].slice(0, 2000))}`
  }
}

export class Libraries {
  private readonly declared = new Map<Document, Prototypes>()
  private readonly found = new Map<Element, Prototype | string>()

  constructor(
    private readonly files: Files,
    private readonly report: Report
  ) {}

  /** The ProtoDeclare that an ExternProtoDeclare stands for, or why there is none. */
  async resolve(prototype: Prototype, depth = 0): Promise<Prototype | string> {
    const { declaration } = prototype
    if (!isExternal(declaration)) return prototype
    if (this.found.has(declaration)) return this.found.get(declaration)!
    // Until it is found, so that a ring of declarations ends.
    this.found.set(declaration, 'Its declarations only refer to each other.')
    const found = await this.files.firstOf(declaration.fields.get('url'), async (file, url) => {
      if (!isXml(file)) return `${quoted(url)} is not X3D in XML.`
      if (depth >= MAX_PROTO_DEPTH) return `It is declared by way of over ${MAX_PROTO_DEPTH} files.`
      const library = this.of(await this.files.document(file, declaration.place))
      const name = unescaped(/#(.+)/.exec(url)?.[1] ?? '')
      const named = name ? library.find(name) : [...library.own.values()].find(one => !isExternal(one.declaration))
      if (named) return this.resolve(named, depth + 1)
      return `${quoted(file)} declares no prototype${name ? ` ${quoted(name)}` : ''}.`
    })
    this.found.set(declaration, found)
    return found
  }

  /** The rest of a library's scene is not read. */
  private of(document: Document): Prototypes {
    if (!this.declared.has(document)) {
      const prototypes = new Prototypes(this.report)
      for (const one of declarationsIn(document.root)) prototypes.declare(one, document.header)
      this.declared.set(document, prototypes)
    }
    return this.declared.get(document)!
  }
}
