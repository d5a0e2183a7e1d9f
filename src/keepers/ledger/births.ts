// An object's id is the hash of its definition. That proves its creator to keepers who have never seen the object.
import { isMap, parseJson } from '../../model/json.js'
import { idFrom, personOf } from '../../wire/ids.js'
import { thingIn, type Thing } from '../../wire/ledger-values.js'
import { unlessMalformed } from '../../wire/schema.js'
import type { Needs } from './needs.js'

/** A batch's format, key and incarnation id. The serial, the zone and the JSON follow as text. */
const HEADER_BYTES = 39
const OPEN_BRACE = 123

/** For the record of an object's first owner. */
export function provesBirth(
  { founder, live }: Needs<'live'>,
  births: readonly Uint8Array[],
  key: string,
  { shared }: Thing
): boolean {
  const { owner, object } = thingIn(key)
  const known = live.sceneObject(object)
  if (known) return owner === founder && !known.isFixture && shared === (known.blueprint.shared ?? false)
  const birth = births.find(bytes => bytes.length > HEADER_BYTES && bytes[0] === 1 && idFrom(bytes) === object)
  const blueprint = birth && unlessMalformed(() => parseJson(birth.subarray(birth.indexOf(OPEN_BRACE, HEADER_BYTES))))
  return isMap(blueprint) && personOf(birth!.subarray(1, 33)) === owner && shared === (blueprint.shared ?? false)
}
