// What an object's behaviours' states were made for, against the code that this peer has.
import { hashOfText } from '../../crdt/edits.js'
import type { Blueprint } from '../../model/blueprint.js'
import { ensure } from '../../model/lists.js'
import { isBuiltIn } from '../../model/wires.js'
import type { Behaviours } from '../../model/world.js'
import type { Role } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'

const firsts = new WeakMap<Blueprint, Role[]>()

/** At version 1. */
function rolesIn(blueprint: Blueprint): Role[] {
  return ensure(firsts, blueprint, () =>
    (blueprint.behaviours ?? []).map(({ type, ...settings }) => [type, 1, hashOfText(JSON.stringify(settings))])
  )
}

/** Those of a state that names none. */
export function firstRolesOf({ definition: { revised, blueprint } }: LiveObject): Role[] {
  const first = revised ? revised.first : blueprint
  return first ? rolesIn(first) : []
}

/** For an object whose behaviours this peer has. */
export function rolesUnder(behaviours: Behaviours, { blueprint }: LiveObject): Role[] {
  return rolesIn(blueprint).map(([type, , settings]) => [type, behaviours[type].version ?? 1, settings])
}

/** Whether newer code than this peer's has written the object's state: for any behaviour, or for that one. */
export function isBehind(behaviours: Behaviours, { state }: LiveObject, only?: string): boolean {
  const isNewer = ([type, version]: Role): boolean =>
    type === (only ?? type) &&
    Object.hasOwn(behaviours, type) &&
    !isBuiltIn(behaviours[type]) &&
    version > (behaviours[type].version ?? 1)
  return state?.memory.roles?.some(isNewer) ?? false
}

/** Whether older code than this peer's has. For an object whose behaviours this peer has. */
export function isAhead(behaviours: Behaviours, { state, blueprint }: LiveObject): boolean {
  const versionOf = (type: string): number => state?.memory.roles?.find(([other]) => other === type)?.[1] ?? 1
  const isOlder = ({ type }: { type: string }): boolean => versionOf(type) < (behaviours[type].version ?? 1)
  return state?.memory.states !== undefined && (blueprint.behaviours?.some(isOlder) ?? false)
}

/** Of two peers' code for one object, the newer has the higher sum. */
export function versionSum(behaviours: Behaviours, { blueprint }: LiveObject): number {
  const versionOf = (type: string): number => (Object.hasOwn(behaviours, type) ? (behaviours[type].version ?? 1) : 0)
  return (blueprint.behaviours ?? []).reduce((sum, { type }) => sum + versionOf(type), 0)
}
