// A world's definition: its rules and scene under its founder's signature. The world's id is the signed part's hash.
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base32 } from 'multiformats/bases/base32'
import { Malformed, MAX_AOI, MAX_SPEED_LIMIT, MIN_AOI, MIN_SPEED_LIMIT, Reader, Writer } from '../../overlay/index.js'
import type { World, WorldOptions } from '../api.js'
import { checkSize } from '../checks.js'
import { VorldError } from '../errors.js'
import { isSigned, KEY_BYTES, personId, SIGNATURE_BYTES, type Person } from '../keys.js'
import { checkedScene, MAX_SCENE_BYTES, Refusal, type Scene } from '../world/index.js'
import { jsonBytes, parseJson } from '../world/json.js'

const FORMAT = 1
const NONCE_BYTES = 16
const MAX_SCENE_NAME_BYTES = 64
/** All but the scene's JSON. */
const MAX_HEAD_BYTES = 256
export const WORLD_ID_BYTES = 20
export const MAX_DEFINITION_BYTES = MAX_HEAD_BYTES + MAX_SCENE_BYTES

export interface NamedScene {
  name: string
  scene: Scene
}

/** A definition holds no JSON for it. */
export const EMPTY: NamedScene = { name: 'empty', scene: { gravity: 9.81, objects: [] } }

export interface Definition {
  readonly world: World
  /** `world.founder` as bytes. */
  readonly founder: Uint8Array
  readonly scene: Scene
  /** `world.id` as bytes. */
  readonly hash: Uint8Array
  readonly bytes: Uint8Array
}

export function worldId(hash: Uint8Array): string {
  return base32.baseEncode(hash)
}

export function createDefinition(founder: Person, rules: Omit<WorldOptions, 'scene'>, named = EMPTY): Definition {
  const { aoi = 100, maxSpeed = 20 } = rules
  const json = named === EMPTY ? new Uint8Array(0) : jsonBytes(named.scene)
  checkSize('The scene', json, MAX_SCENE_BYTES)
  const numbers = new DataView(new ArrayBuffer(16))
  numbers.setFloat64(0, aoi, true)
  numbers.setFloat64(8, maxSpeed, true)
  const writer = new Writer(MAX_HEAD_BYTES + json.length)
  writer.u8(FORMAT)
  writer.raw(founder.key)
  writer.raw(randomBytes(NONCE_BYTES))
  writer.raw(new Uint8Array(numbers.buffer))
  writer.sized(utf8ToBytes(named.name))
  writer.raw(json)
  return decodeDefinition(concatBytes(writer.view(), founder.sign('world', writer.view())))
}

/** Throws `Malformed`, or a `VorldError` for a world that this version cannot enter. */
export function decodeDefinition(input: Uint8Array): Definition {
  const bytes = new Uint8Array(input)
  const reader = new Reader(bytes)
  const format = reader.u8()
  if (format > FORMAT)
    throw new VorldError('version', 'A newer version of Vorld founded this world; upgrade to enter it.')
  const founder = reader.raw(KEY_BYTES)
  reader.raw(NONCE_BYTES)
  const numbers = new DataView(reader.raw(16).slice().buffer)
  const [aoi, maxSpeed] = [numbers.getFloat64(0, true), numbers.getFloat64(8, true)]
  const name = new TextDecoder().decode(reader.sized(MAX_SCENE_NAME_BYTES))
  const json = reader.raw(Math.max(0, bytes.length - reader.offset - SIGNATURE_BYTES))
  const signature = reader.raw(SIGNATURE_BYTES)
  const body = bytes.subarray(0, -SIGNATURE_BYTES)
  if (format !== FORMAT || !isSigned(founder, signature, 'world', body)) {
    throw new Malformed('not signed by its founder')
  }
  if (!(aoi >= MIN_AOI && aoi <= MAX_AOI && maxSpeed >= MIN_SPEED_LIMIT && maxSpeed <= MAX_SPEED_LIMIT)) {
    throw new Malformed('rules out of range')
  }
  const scene = json.length === 0 ? EMPTY.scene : decodeScene(json)
  const hash = sha256(body).slice(0, WORLD_ID_BYTES)
  const world = Object.freeze({ id: worldId(hash), founder: personId(founder), scene: name, aoi, maxSpeed })
  return { world, founder, scene, hash, bytes }
}

function decodeScene(json: Uint8Array): Scene {
  if (json.length > MAX_SCENE_BYTES) throw new Malformed('scene too large')
  try {
    return checkedScene(parseJson(json))
  } catch (error) {
    throw error instanceof Refusal ? new Malformed(error.message) : error
  }
}
