// Follows each event from where it arises to every field that it reaches, through other fields and prototypes' interfaces.
import type { Place } from '../../scene/mistakes.js'
import { MAX_HOPS } from './limits.js'
import { knownType, type Node, type Route } from './nodes.js'
import type { Report } from './report.js'

/** A field as an end of links. One of a prototype's interface has no node. */
export interface Port {
  readonly node?: Node
  readonly field: string
}

/** `set_scale` and `scale_changed` are the field `scale`. */
export function plainName(field: string): string {
  return field.toLowerCase().replace(/^set_|_changed$/g, '')
}

/** Events arise there, even if a prototype's field that goes both ways leads back to it. */
function isOutput({ node, field }: Port): boolean {
  return (
    /^(value|is(active|over)|(touch|enter|exit|cycle)time)$/.test(field) ||
    (node?.type === 'TimeSensor' && field === 'fraction')
  )
}

export class Links {
  count = 0
  private readonly ports = new Map<Node, Map<string, Port>>()
  private readonly outOf = new Map<Port, Array<{ to: Port; place: Place }>>()
  private readonly fed = new Set<Port>()

  /** All that have a link. */
  get nodes(): Node[] {
    return [...this.ports.keys()]
  }

  portOf(node: Node, name: string): Port {
    const [ports, field] = [this.ports.get(node) ?? new Map<string, Port>(), plainName(name)]
    this.ports.set(node, ports)
    if (!ports.has(field)) ports.set(field, { node, field })
    return ports.get(field)!
  }

  add(from: Port, to: Port, place: Place): void {
    if (!this.outOf.has(from)) this.outOf.set(from, [])
    this.outOf.get(from)!.push({ to, place })
    this.fed.add(to)
    this.count++
  }

  /** One from each source straight to each field that it reaches. */
  routes(report: Report): Route[] {
    const routes: Route[] = []
    let hops = 0
    for (const source of this.outOf.keys()) {
      if (!source.node || (this.fed.has(source) && !isOutput(source))) continue
      // A breadth-first search: iterating over a set also visits what is added to it.
      const reached = new Set([source])
      for (const port of reached) {
        // What a node that is left out would pass on is unknown.
        if (port.node && !knownType(port.node.type)) continue
        for (const { to, place } of this.outOf.get(port) ?? []) {
          if (++hops > MAX_HOPS) report.stop(place, `Followed from each source, routes take at most ${MAX_HOPS} steps.`)
          if (to.node && !reached.has(to))
            routes.push({ place, from: source.node, output: source.field, to: to.node, input: to.field })
          reached.add(to)
        }
      }
    }
    return routes
  }
}
