// What an application may give its avatar as properties.
import { MAX_PROPS_BYTES } from '../../overlay/index.js'
import { checkKey } from './blueprint.js'
import { checkedJson, frozen, isMap, jsonBytes } from './json.js'
import type { Json } from './objects.js'
import { Refusal, tooLarge } from './refusal.js'

export type Props = Readonly<Record<string, Json>>

/** A frozen copy of `props` with the changes, in which `undefined` deletes a property. */
export function mergedProps(props: Props, changes: unknown): Props {
  const given = checkedJson('The avatar', { props: changes ?? null }) as Record<string, Json>
  if (!isMap(given.props)) throw new Refusal('bad-option', "An avatar's properties must be an object.")
  const merged = { ...props, ...given.props }
  for (const name of Object.keys(changes as object)) {
    checkKey("A property's name", name)
    if (!Object.hasOwn(given.props, name)) delete merged[name]
  }
  const { length } = jsonBytes(merged)
  if (length <= MAX_PROPS_BYTES) return frozen(merged)
  throw tooLarge(`The avatar's properties would take ${length} bytes as JSON; the limit is ${MAX_PROPS_BYTES}.`)
}
