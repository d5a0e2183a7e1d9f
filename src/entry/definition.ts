// A world's definition: its rules under its founder's signature. The world's id is the hash of the signed part.
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base32 } from 'multiformats/bases/base32'
import { Malformed, MAX_AOI, MAX_SPEED_LIMIT, MIN_AOI, MIN_SPEED_LIMIT, Reader, Writer } from '../../overlay/index.js'
import type { World, WorldOptions } from '../api.js'
import { VorldError } from '../errors.js'
import { isSigned, KEY_BYTES, personId, SIGNATURE_BYTES, type Person } from '../keys.js'

const FORMAT = 1
const NONCE_BYTES = 16
const MAX_SCENE_BYTES = 64
const SCENES = ['empty']
export const WORLD_ID_BYTES = 20
export const MAX_DEFINITION_BYTES = 256

export interface Definition {
  readonly world: World
  /** `world.id` as bytes. */
  readonly hash: Uint8Array
  readonly bytes: Uint8Array
}

export function worldId(hash: Uint8Array): string {
  return base32.baseEncode(hash)
}

export function checkScene(scene: string): void {
  if (SCENES.includes(scene)) return
  throw new VorldError(
    'unknown-scene',
    `The scene ${JSON.stringify(scene)} is unknown; built in: ${SCENES.join(', ')}.`
  )
}

export function createDefinition(founder: Person, options: WorldOptions): Definition {
  const { scene = 'empty', aoi = 100, maxSpeed = 20 } = options
  const numbers = new DataView(new ArrayBuffer(16))
  numbers.setFloat64(0, aoi, true)
  numbers.setFloat64(8, maxSpeed, true)
  const writer = new Writer(MAX_DEFINITION_BYTES)
  writer.u8(FORMAT)
  writer.raw(founder.key)
  writer.raw(randomBytes(NONCE_BYTES))
  writer.raw(new Uint8Array(numbers.buffer))
  writer.sized(utf8ToBytes(scene))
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
  const scene = new TextDecoder().decode(reader.sized(MAX_SCENE_BYTES))
  const signature = reader.raw(SIGNATURE_BYTES)
  const body = bytes.subarray(0, -SIGNATURE_BYTES)
  if (format !== FORMAT || !reader.isDone || !isSigned(founder, signature, 'world', body)) {
    throw new Malformed('not signed by its founder')
  }
  if (!(aoi >= MIN_AOI && aoi <= MAX_AOI && maxSpeed >= MIN_SPEED_LIMIT && maxSpeed <= MAX_SPEED_LIMIT)) {
    throw new Malformed('rules out of range')
  }
  checkScene(scene)
  const hash = sha256(body).slice(0, WORLD_ID_BYTES)
  return { world: Object.freeze({ id: worldId(hash), founder: personId(founder), scene, aoi, maxSpeed }), hash, bytes }
}
