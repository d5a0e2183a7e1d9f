// From drafts to blueprints: clocks and sensors become behaviours, and the routes between them wires.
import { BUILT_IN } from '../world/behaviours/index.js'
import { blueprintOf } from '../world/blueprint.js'
import { groupBy } from '../world/lists.js'
import type { ObjectOptions } from '../world/model.js'
import { Refusal } from '../world/refusal.js'
import type { Scene } from '../world/types.js'
import { rounded, type Draft, type Drafts } from './drafts.js'
import type { Node } from './nodes.js'

export function blueprintsOf(drafts: Drafts): Scene['objects'] {
  const { animations, fields } = drafts
  const heeded = (draft: Draft): Node[] => [
    ...new Set([draft.node, ...draft.plays.map(({ animation }) => animation.clock)])
  ]
  const hearers = groupBy(
    drafts.all.flatMap(draft => heeded(draft).map(node => ({ node, draft }))),
    ({ node }) => node
  )

  return drafts.all.flatMap(draft => {
    const { node, name, parent, options, plays, sensors } = draft
    const on: NonNullable<ObjectOptions['on']> = {}
    for (const { event, to, message } of sensors.flatMap(sensor => animations.signalsFrom(sensor))) {
      const data = to.type === 'TimeSensor' ? animations.timingOf(to).clock : undefined
      for (const hearer of hearers.get(to) ?? []) (on[event] ??= []).push({ tell: hearer.draft.name, message, data })
    }
    const isTouched = sensors.some(({ type }) => type === 'TouchSensor')
    const behaviours = [
      ...(options.behaviours ?? []),
      // In this order, so that a click enables a clock before it starts it.
      ...(isTouched && (on['turned-on'] ?? on['turned-off']) ? [{ type: 'switch' }] : []),
      ...(isTouched && on.pressed ? [{ type: 'button' }] : []),
      ...(plays.length > 0 ? [{ type: 'keyframes', tracks: drafts.tracksOf(draft) }] : [])
    ]
    const { position, rotation, size } = options
    try {
      const blueprint = blueprintOf(
        {
          ...options,
          name,
          parent: parent?.name,
          position: position?.some(Boolean) ? rounded(position) : undefined,
          rotation: rotation?.slice(0, 3).some(Boolean) ? rounded(rotation, 7) : undefined,
          size: size && rounded(size),
          behaviours: behaviours.length > 0 ? behaviours : undefined,
          on: Object.keys(on).length > 0 ? on : undefined
        },
        BUILT_IN
      )
      return { ...blueprint, name }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return fields.report.add(node.place, `This ${node.type} does not fit in a world. ${error.message}`) ?? []
    }
  })
}
