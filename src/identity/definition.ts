// A world's definition: its rules and scene under its founder's signature. The world's id is the signed part's hash.
// That of a revised world is the first one, followed by the latest revision.
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base32 } from 'multiformats/bases/base32'
import {
  equalBytes,
  Malformed,
  MAX_AOI,
  MAX_SPEED_LIMIT,
  MIN_AOI,
  MIN_SPEED_LIMIT,
  Reader,
  topSpeedOf,
  Writer
} from '../../overlay/index.js'
import type { World, WorldOptions } from '../api/types.js'
import { checkSize } from '../api/checks.js'
import { VorldError } from '../api/errors.js'
import { isSigned, KEY_BYTES, personOf, SIGNATURE_BYTES, type Person } from './keys.js'
import type { Compiled } from '../formats/scene/compiled.js'
import type { Edition, Scene } from '../world/index.js'
import { jsonBytes } from '../model/json.js'
import { MAX_SCENE_BYTES } from '../model/limits.js'
import {
  decodeRevision,
  decodeScene,
  MAX_REVISION_BYTES,
  MAX_SCENE_JSON_BYTES,
  MAX_SCENE_NAME_BYTES,
  signRevision,
  type Revision
} from './revision.js'

const FORMAT = 2
/** In place of the format. */
const REVISED = 128
const NONCE_BYTES = 16
export const SECRET_BYTES = 32
const LOCK_BYTES = 32
/** Flags. Format 1 lacks the last, so its keepers are named. */
const [PRIVATE, NO_TELEPORTS, ANYONE_KEEPS] = [1, 2, 4]
/** All but the scene's JSON. */
const MAX_HEAD_BYTES = 320
export const WORLD_ID_BYTES = 20
const MAX_FIRST_BYTES = MAX_HEAD_BYTES + MAX_SCENE_JSON_BYTES
export const MAX_DEFINITION_BYTES = MAX_FIRST_BYTES + MAX_REVISION_BYTES

export interface NamedScene extends Compiled {
  name: string
}

export const BUILT_IN_SCENES = ['ocean', 'snow', 'city', 'playground']

/** A definition holds no JSON for it. */
export const EMPTY: NamedScene = { name: 'empty', scene: { gravity: 9.81, objects: [] } }

export interface Definition {
  readonly world: World
  /** That of the version which founded the world. A reset keeps it. */
  readonly format: number
  /** `world.founder` as bytes. */
  readonly founder: Uint8Array
  readonly scene: Scene
  /** Of the land's hills. A reset keeps it. */
  readonly seed: number
  /** `world.id` as bytes. */
  readonly hash: Uint8Array
  /** What objects and transactions are signed under: `hash`, or for a world that was reset, the original's. */
  readonly context: Uint8Array
  /** The hash of a private world's secret. */
  readonly lock: Uint8Array
  /** The signed part of the original's definition. */
  readonly origin: Uint8Array
  /** These two are set once it has been revised. */
  readonly first?: Definition
  readonly revision?: Revision
  readonly bytes: Uint8Array
}

export function worldId(hash: Uint8Array): string {
  return base32.baseEncode(hash)
}

const hashOf = (body: Uint8Array): Uint8Array => sha256(body).slice(0, WORLD_ID_BYTES)
const signed = (founder: Person, body: Uint8Array): Definition =>
  decodeDefinition(concatBytes(body, founder.sign('world', body)))

export const newSecret = (): Uint8Array => randomBytes(SECRET_BYTES)

/** Whether this is all that entering takes: the world's own secret if it is private, and otherwise none. */
export function isOpenedBy({ world, lock }: Definition, secret: Uint8Array | undefined): boolean {
  return secret ? world.private && equalBytes(sha256(secret), lock) : !world.private
}

/** `secret` matters only if the rules make the world private. */
export function createDefinition(
  founder: Person,
  rules: Omit<WorldOptions, 'scene'>,
  named = EMPTY,
  secret = newSecret(),
  draw: (bytes: number) => Uint8Array = randomBytes
): Definition {
  const { aoi = 100, maxSpeed = 20, teleports = true, keepers = 'named' } = rules
  const json = named === EMPTY ? new Uint8Array(0) : jsonBytes(named.scene)
  checkSize('The scene', jsonBytes({ ...named.scene, drives: undefined }), MAX_SCENE_BYTES)
  const numbers = new DataView(new ArrayBuffer(16))
  numbers.setFloat64(0, aoi, true)
  numbers.setFloat64(8, maxSpeed, true)
  const writer = new Writer(MAX_HEAD_BYTES + json.length)
  writer.u8(FORMAT)
  writer.raw(founder.key)
  writer.raw(draw(NONCE_BYTES))
  writer.raw(new Uint8Array(numbers.buffer))
  writer.u8((rules.private ? PRIVATE : 0) | (teleports ? 0 : NO_TELEPORTS) | (keepers === 'anyone' ? ANYONE_KEEPS : 0))
  writer.raw(sha256(secret))
  writer.sized(utf8ToBytes(named.name))
  writer.sized(json)
  return signed(founder, writer.view())
}

/**
 * Another world, in which all that was signed in `old` holds. It is the original's definition with a new lock after
 * it, so nobody but the founder can make a world whose signatures count in the original.
 */
export function resetDefinition(founder: Person, old: Definition, secret: Uint8Array): Definition {
  const first = signed(founder, concatBytes(old.origin, sha256(secret)))
  return old.revision ? revisedDefinition(first, signRevision(founder, first.hash, old.revision)) : first
}

/** Throws `Malformed`. */
export function revisedDefinition(first: Definition, signedRevision: Uint8Array): Definition {
  const revision = decodeRevision(signedRevision, first.founder, first.hash)
  const { name, scene, maxSpeed, teleports } = revision
  if (!(revision.revision > 0 && maxSpeed >= MIN_SPEED_LIMIT && maxSpeed <= topSpeedOf(first.world)))
    throw new Malformed('rules out of range')
  const changes = { revision: revision.revision, scene: name, ...landOf(scene), maxSpeed, teleports }
  const writer = new Writer(8 + first.bytes.length + revision.bytes.length)
  writer.u8(REVISED)
  writer.sized(first.bytes)
  writer.raw(revision.bytes)
  const world = Object.freeze({ ...first.world, ...changes })
  return { ...first, world, scene, first, revision, bytes: writer.view() }
}

function landOf({ land = 'meadow', sculpting }: Scene): Pick<World, 'land' | 'sculpting'> {
  return { land, sculpting: sculpting ?? true }
}

/** As the pure core takes it. */
export function editionOf({ world, scene, seed, first, revision }: Definition): Edition {
  // Two devices of the founder's may give two revisions one number, but not one signature.
  const number = revision && new Reader(revision.bytes.subarray(-SIGNATURE_BYTES)).u48()
  return { rules: { ...world, first: first?.world }, scene, seed, firstScene: first?.scene, revision: number }
}

/** Throws `Malformed`, or a `VorldError` for a world that this version cannot enter. */
export function decodeDefinition(input: Uint8Array): Definition {
  if (input[0] !== REVISED) return decodeFirst(input)
  const reader = new Reader(input.subarray(1))
  return revisedDefinition(decodeFirst(reader.sized(MAX_FIRST_BYTES)), input.subarray(1 + reader.offset))
}

function decodeFirst(input: Uint8Array): Definition {
  const bytes = new Uint8Array(input)
  const reader = new Reader(bytes)
  const format = reader.u8()
  if (format > FORMAT)
    throw new VorldError('version', 'A newer version of Vorld founded this world; upgrade to enter it.')
  const founder = reader.raw(KEY_BYTES)
  reader.raw(NONCE_BYTES)
  const numbers = new DataView(reader.raw(16).slice().buffer)
  const [aoi, maxSpeed] = [numbers.getFloat64(0, true), numbers.getFloat64(8, true)]
  const flags = reader.varint(PRIVATE | NO_TELEPORTS | (format > 1 ? ANYONE_KEEPS : 0))
  const firstLock = reader.raw(LOCK_BYTES)
  const name = new TextDecoder().decode(reader.sized(MAX_SCENE_NAME_BYTES))
  const json = reader.sized(MAX_SCENE_JSON_BYTES)
  const origin = bytes.subarray(0, reader.offset)
  const lock = bytes.length - reader.offset > SIGNATURE_BYTES ? reader.raw(LOCK_BYTES) : firstLock
  const signature = reader.raw(SIGNATURE_BYTES)
  const body = bytes.subarray(0, -SIGNATURE_BYTES)
  if (format < 1 || !reader.isDone || !isSigned(founder, signature, 'world', body)) {
    throw new Malformed('not signed by its founder')
  }
  if (!(aoi >= MIN_AOI && aoi <= MAX_AOI && maxSpeed >= MIN_SPEED_LIMIT && maxSpeed <= MAX_SPEED_LIMIT)) {
    throw new Malformed('rules out of range')
  }
  const scene = json.length === 0 ? EMPTY.scene : decodeScene(json)
  const hash = hashOf(body)
  const rules = { aoi, maxSpeed, teleports: !(flags & NO_TELEPORTS), private: Boolean(flags & PRIVATE) }
  const world = Object.freeze<World>({
    id: worldId(hash),
    founder: personOf(founder),
    revision: 0,
    scene: name,
    ...landOf(scene),
    ...rules,
    keepers: flags & ANYONE_KEEPS ? 'anyone' : 'named'
  })
  const context = hashOf(origin)
  return { world, format, founder, scene, seed: new Reader(context).i32(), hash, context, lock, origin, bytes }
}
