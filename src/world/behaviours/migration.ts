// Carries the states of an object's behaviours over to a newer version of their code, or to a revised scene's list.
import { checkedJson, isMap } from '../../model/json.js'
import type { Json } from '../../model/objects.js'
import { isBuiltIn } from '../../model/wires.js'
import type { AnyBehaviour } from '../../model/world.js'
import type { Role } from '../../wire/records.js'

/** For each of `roles`, the index among `former` whose state it takes over, or -1. Equal settings pair first. */
export function pairRoles(former: readonly Role[], roles: readonly Role[]): number[] {
  const pairs = roles.map(() => -1)
  for (const isExact of [true, false])
    for (const [index, [type, , settings]] of roles.entries())
      if (pairs[index] < 0)
        pairs[index] = former.findIndex(
          (role, at) => !pairs.includes(at) && role[0] === type && (!isExact || role[2] === settings)
        )
  return pairs
}

/** A built-in's state has the form of its settings, so with other settings it starts again. */
export function startsAgain(behaviour: AnyBehaviour, former: Role, role: Role): boolean {
  return isBuiltIn(behaviour) && former[2] !== role[2] && !behaviour.keepsState
}

/** Throws what `migrate` throws, or why its result is no state. */
export function migrated(behaviour: AnyBehaviour, state: Json, from: number, settings: unknown): Json {
  if (from >= (behaviour.version ?? 1)) return state
  if (!behaviour.migrate) {
    const first = behaviour.state?.(settings)
    return isMap(first) && isMap(state) ? checkedJson('The state', { ...first, ...state }) : state
  }
  const next = behaviour.migrate(structuredClone(state) as Record<string, Json>, from, settings)
  if (next === undefined) throw new Error('migrate must return the new state.')
  return checkedJson('The migrated state', next)
}
