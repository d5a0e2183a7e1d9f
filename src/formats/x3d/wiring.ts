// From drafts to blueprints: clocks and sensors become behaviours, and the routes between them wires.
import { blueprintOf } from '../../model/blueprint.js'
import { jsonBytes } from '../../model/json.js'
import { MAX_SIZE } from '../../model/limits.js'
import { chunks, groupBy } from '../../model/lists.js'
import type { ObjectOptions } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import type { Scene } from '../../model/world.js'
import { BUILT_IN } from '../../world/behaviours/built-in/index.js'
import type { Signal } from './animations.js'
import { rounded, type Draft, type Drafts } from './drafts.js'
import type { Node } from './graph/nodes.js'

/** What one object has room for, beside its other events and its animations. */
const MAX_WIRE_BYTES = 600
const MAX_RELAYED_BYTES = 5000

type Wires = NonNullable<ObjectOptions['on']>[string]

/** Too many wires go to unseen buttons, which pass the event on. */
function fitted(wires: Wires, { node, parent, options: { position } }: Draft, drafts: Drafts): Wires {
  if (jsonBytes(wires).length <= MAX_WIRE_BYTES || wires.length === 1) return wires
  const each = wires.reduce((most, wire) => Math.max(most, jsonBytes(wire).length + 1), 0)
  return chunks(wires, Math.floor(MAX_RELAYED_BYTES / each)).map(pressed => {
    const relay = drafts.add(node, undefined, parent, { position, behaviours: [{ type: 'button' }], on: { pressed } })
    return { tell: relay.name, message: 'press' }
  })
}

function wire(drafts: Drafts): void {
  const { animations } = drafts
  const heeded = (draft: Draft): Node[] => [
    ...new Set([draft.node, ...draft.plays.map(({ animation }) => animation.clock)])
  ]
  const hearers = groupBy(
    drafts.all.flatMap(draft => heeded(draft).map(node => ({ node, draft }))),
    ({ node }) => node
  )
  for (const draft of drafts.all.filter(({ sensors }) => sensors.length > 0)) {
    const signals = draft.sensors.flatMap(sensor => animations.signalsFrom(sensor))
    const wiresOf = ({ to, message }: Signal): Wires => {
      const data = to.type === 'TimeSensor' ? { data: animations.timingOf(to).clock! } : {}
      return (hearers.get(to) ?? []).map(hearer => ({ tell: hearer.draft.name, message, ...data }))
    }
    const on = [...groupBy(signals, ({ event }) => event)].map(([event, some]) => [
      event,
      fitted(some.flatMap(wiresOf), draft, drafts)
    ])
    draft.options.on = Object.fromEntries(on)
  }
}

export function blueprintsOf(drafts: Drafts): Scene['objects'] {
  const { fields } = drafts
  wire(drafts)
  return drafts.all.flatMap(draft => {
    const { node, name, parent, options, plays, sensors } = draft
    const { on = {} } = options
    const isTouched = sensors.some(({ type }) => type === 'TouchSensor')
    const behaviours = [
      ...(options.behaviours ?? []),
      // In this order, so that a click enables a clock before it starts it.
      ...(isTouched && on['turned-on'] ? [{ type: 'switch' }] : []),
      ...(isTouched && on.pressed ? [{ type: 'button' }] : []),
      ...(plays.length > 0 ? [{ type: 'keyframes', tracks: drafts.tracksOf(draft) }] : [])
    ]
    if (options.size?.some(side => side > MAX_SIZE)) {
      fields.report.warn(
        node.place,
        `This is over ${MAX_SIZE} m across, and is left out. A file in other units needs a unit statement.`
      )
      Object.assign(options, { shape: 'none', size: undefined, props: undefined })
    }
    const { position, rotation, size } = options
    const placing = {
      parent: parent?.name,
      position: position?.some(Boolean) ? rounded(position) : undefined,
      rotation: rotation?.slice(0, 3).some(Boolean) ? rounded(rotation, 7) : undefined,
      size: size && rounded(size)
    }
    try {
      const given = { ...options, name, ...placing, behaviours: behaviours.length > 0 ? behaviours : undefined }
      return { ...blueprintOf(given, BUILT_IN), name }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return fields.report.add(node.place, `This ${node.type} does not fit in a world. ${error.message}`) ?? []
    }
  })
}
