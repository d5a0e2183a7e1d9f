// The fields of one instance of a prototype, and the IS statements that connect its body to them.
import { quoted, type Place } from '../../scene/mistakes.js'
import type { Element, Node, Value } from './nodes.js'
import { valueOf, zeroOf } from './prototypes.js'
import type { Report } from './report.js'
import { plainName, type Links, type Port } from './routes.js'
import { childrenNamed, textOf } from './xml.js'

interface Parameter extends Port {
  readonly takesEvents: boolean
  readonly sendsEvents: boolean
  /** Undefined if it only passes events. */
  held: { value: Value; nodes: Node[] } | undefined
}

export class Interface {
  private readonly exact = new Map<string, Parameter>()
  private readonly plain = new Map<string, Parameter>()

  constructor(
    private readonly prototype: string,
    private readonly report: Report
  ) {}

  /** From a `field` element, and the nodes in it. Converters leave VRML's words for the kinds of access. */
  declare(element: Element, nodes: Node[]): void {
    const [field, access] = [textOf(element, 'name'), textOf(element, 'accessType')]
    const [isInput, isOutput, isFixed] = [
      /^(inputOnly|eventIn)$/i,
      /^(outputOnly|eventOut)$/i,
      /^(initializeOnly|field)$/i
    ].map(kind => kind.test(access))
    const value = valueOf(element) ?? { name: 'value', text: zeroOf(element), place: element.place }
    const parameter: Parameter = {
      field,
      takesEvents: !isOutput && !isFixed,
      sendsEvents: !isInput && !isFixed,
      held: isInput || isOutput ? undefined : { value, nodes }
    }
    this.exact.set(field, parameter)
    if (parameter.held || !this.plain.has(plainName(field))) this.plain.set(plainName(field), parameter)
  }

  /** Warns if there is none. */
  find(name: string, place: Place): Parameter | undefined {
    const found = this.exact.get(name) ?? this.plain.get(plainName(name))
    // Every node has this one.
    if (found || name === 'metadata') return found
    return this.report.warn(
      place,
      `The prototype ${quoted(this.prototype)} has no field ${quoted(name)}, so this is left out.`
    )
  }

  /** Links the element's connected fields to these, and gives the values that they get. */
  connect(
    element: Element,
    portOf: (name: string, place: Place) => Port | undefined,
    links: Links
  ): Array<{ name: string; place: Place; value: Value; nodes: Node[] }> {
    return childrenNamed(element, 'IS').flatMap(({ children }) =>
      children.flatMap(connect => {
        const [{ place }, name] = [connect, textOf(connect, 'nodeField')]
        const [outer, inner] = [this.find(textOf(connect, 'protoField'), place), portOf(name, place)]
        if (!outer || !inner) return []
        if (outer.takesEvents) links.add(outer, inner, place)
        if (outer.sendsEvents) links.add(inner, outer, place)
        return outer.held ? { name, place, ...outer.held } : []
      })
    )
  }
}
