// What a founder signs to change its world's scene, speed limit and teleports. Each holds all three, and the highest wins.
import { concatBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../overlay/index.js'
import { jsonBytes, parseJson } from '../model/json.js'
import { MAX_DRIVES_BYTES, MAX_RETIRED_BYTES, MAX_SCENE_BYTES } from '../model/limits.js'
import * as s from '../wire/schema.js'
import { splitSigned } from '../wire/signed.js'
import { checkedScene, Refusal, type Scene } from '../world/index.js'
import { isSigned, type Person } from './keys.js'

const FORMAT = 1
export const MAX_SCENE_NAME_BYTES = 64
/** With the keys of the two further lists. */
export const MAX_SCENE_JSON_BYTES = MAX_SCENE_BYTES + MAX_RETIRED_BYTES + MAX_DRIVES_BYTES + 64
export const MAX_REVISION_BYTES = MAX_SCENE_JSON_BYTES + 256

const body = s.struct({
  format: s.count,
  revision: s.wide,
  maxSpeed: s.mapped(s.text(32), Number, String),
  teleports: s.flag,
  name: s.text(MAX_SCENE_NAME_BYTES),
  scene: s.mapped(s.bytes(MAX_SCENE_JSON_BYTES), decodeScene, jsonBytes)
})

export type Terms = Omit<s.Of<typeof body>, 'format'>
export type Revision = Terms & { readonly bytes: Uint8Array }

/** `world` is the world's id, as bytes. */
export function signRevision(founder: Person, world: Uint8Array, terms: Terms): Uint8Array {
  const signed = s.encode(body, { ...terms, format: FORMAT })
  return concatBytes(signed, founder.sign('revision', world, signed))
}

/** Throws `Malformed`. */
export function decodeRevision(input: Uint8Array, founder: Uint8Array, world: Uint8Array): Revision {
  const bytes = new Uint8Array(input)
  const { signed, signature } = splitSigned(bytes)
  if (signed[0] !== FORMAT || !isSigned(founder, signature, 'revision', world, signed))
    throw new Malformed("no revision of the founder's")
  const { format: _, ...terms } = s.decode(body, signed)
  return { ...terms, bytes }
}

/** Throws `Malformed`. */
export function decodeScene(json: Uint8Array): Scene {
  try {
    return checkedScene(parseJson(json))
  } catch (error) {
    throw error instanceof Refusal ? new Malformed(error.message) : error
  }
}
