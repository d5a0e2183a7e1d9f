// An object together with its parts.
import type { Json } from '../../model/objects.js'
import type { Described } from '../types.js'
import type { Entry } from './live-object.js'
import { restingFrame } from '../../crdt/frames.js'

/** Parents first. */
export function familyOf(root: Entry): Entry[] {
  const family = [root]
  for (const { children } of family) for (const child of children) if (!child.isDead) family.push(child)
  return family
}

/** As they were made and edited, without what behaviours have done. The first is placed in the world. */
export function describe(root: Entry): Described[] {
  return familyOf(root).map(entry => {
    const { drives = [], moves, ...blueprint } = entry.blueprint
    const props: Record<string, Json> = { ...entry.props }
    for (const name of drives) {
      if (blueprint.props && Object.hasOwn(blueprint.props, name)) props[name] = blueprint.props[name]
      else delete props[name]
    }
    const own = { ...(moves ? entry.origin : entry.anchor), scale: entry.scale }
    const { position, rotation, scale } = entry === root && root.parent ? restingFrame(root) : own
    const place = { position: [...position], rotation: [...rotation], scale: scale === 1 ? undefined : scale }
    const options = { ...blueprint, ...place, shape: entry.shape, size: [...entry.size], props }
    return { id: entry.id, options: structuredClone(options) as Described['options'] }
  })
}
