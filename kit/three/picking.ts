// From what a ray has hit, back to the id of its object or avatar.
import type { Object3D } from 'three'
import { Instances } from './instances.js'

/** A raycaster's intersection, or the event of a library that wraps one. */
export interface Hit {
  object: Object3D
  instanceId?: number
}

/** Not `userData`, which a stranger's model can fill. */
const keys = new WeakMap<Object3D, string>()

export function label(root: Object3D, key: string): void {
  keys.set(root, key)
}

export function keyOf({ object, instanceId }: Hit): string | undefined {
  if (object instanceof Instances) return object.keys[instanceId ?? -1]
  return keys.get(object) ?? (object.parent ? keyOf({ object: object.parent }) : undefined)
}
