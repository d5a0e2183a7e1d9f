// An object together with its parts.
import { restingFrame } from '../../crdt/frames.js'
import type { Described, Json } from '../../model/objects.js'
import type { LiveObject } from './live-object.js'

/** Parents first. */
export function familyOf(root: LiveObject): LiveObject[] {
  const family = [root]
  for (const { children } of family) for (const child of children) if (!child.isDead) family.push(child)
  return family
}

/** As they were made and edited, without what behaviours have done. The first is placed in the world. */
export function describe(root: LiveObject): Described[] {
  return familyOf(root).map(object => {
    const { drives = [], moves, ...blueprint } = object.blueprint
    const props: Record<string, Json> = { ...object.props }
    for (const name of drives) {
      if (blueprint.props && Object.hasOwn(blueprint.props, name)) props[name] = blueprint.props[name]
      else delete props[name]
    }
    const own = { ...(moves ? object.origin : object.anchor), scale: object.scale }
    const { position, rotation, scale } = object === root && root.parent ? restingFrame(root) : own
    const place = { position: [...position], rotation: [...rotation], scale: scale === 1 ? undefined : scale }
    const options = { ...blueprint, ...place, shape: object.shape, size: [...object.size], props }
    return { id: object.id, options: structuredClone(options) as Described['options'] }
  })
}
