// open-dis, with types for the parts that are used. Its classes for version 6 serve version 7 too, whose PDUs of these
// types have the same layout.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { compileFunction } from 'node:vm'

export type Triple = Record<'x' | 'y' | 'z', number>
export type RawId = Record<'site' | 'application' | 'entity', number>
export type RawEvent = Record<'site' | 'application' | 'eventNumber', number>
export type RawType = Record<
  'entityKind' | 'domain' | 'country' | 'category' | 'subcategory' | 'spec' | 'extra',
  number
>

type Input = object
interface Output {
  toByteArray(): ArrayBuffer
}

export interface RawPdu {
  protocolVersion: number
  exerciseID: number
  protocolFamily: number
  timestamp: number
  pduLength: number
  padding: number
  initFromBinary(input: Input): void
  encodeToBinary(output: Output): void
}

export interface RawUpdate extends RawPdu {
  entityID: RawId
  entityLinearVelocity: Triple
  entityLocation: Triple
  entityOrientation: Record<'psi' | 'theta' | 'phi', number>
  entityAppearance: number
}

interface RawState extends RawUpdate {
  forceId: number
  entityType: RawType
  alternativeEntityType: RawType
  deadReckoningParameters: {
    deadReckoningAlgorithm: number
    otherParameters: number[]
    entityLinearAcceleration: Triple
    entityAngularVelocity: Triple
  }
  marking: { characterSet: number; characters: number[] }
  capabilities: number
}

export interface RawWarfare extends RawPdu {
  firingEntityID: RawId
  targetEntityID: RawId
  munitionID: RawId
  eventID: RawEvent
  locationInWorldCoordinates: Triple
  velocity: Triple
  burstDescriptor: { munition: RawType } & Record<'warhead' | 'fuse' | 'quantity' | 'rate', number>
}

interface RawCollision extends RawPdu {
  issuingEntityID: RawId
  collidingEntityID: RawId
  eventID: RawEvent
  collisionType: number
  velocity: Triple
  mass: number
  location: Triple
}

interface Library {
  InputStream: new (bytes: ArrayBufferLike) => Input
  OutputStream: new (bytes: ArrayBuffer) => Output
  EntityStatePdu: new () => RawState
  EntityStateUpdatePdu: new () => RawUpdate
  FirePdu: new () => RawWarfare & { fireMissionIndex: number; rangeToTarget: number }
  DetonationPdu: new () => RawWarfare & { locationInEntityCoordinates: Triple; detonationResult: number }
  CollisionPdu: new () => RawCollision
  CommentPdu: new () => RawPdu & { originatingEntityID: RawId; receivingEntityID: RawId }
}

/** Loaded as usual it would write to the global `dis`, and break any other copy in the process. */
function load(): Library {
  const filename = createRequire(import.meta.url).resolve('open-dis')
  const library = {}
  const run = compileFunction(readFileSync(filename, 'utf8'), ['dis', 'exports', 'require'], { filename })
  run(library, {}, createRequire(filename))
  return library as Library
}

export const dis = load()

/** Bytes before a PDU's list of records, and the place among them of that list's length. */
export const FIXED = {
  state: { bytes: 144, countAt: 19 },
  update: { bytes: 72, countAt: 19 },
  fire: { bytes: 96 },
  detonation: { bytes: 104, countAt: 101 },
  collision: { bytes: 60 },
  comment: { bytes: 32 }
}
export const HEADER_BYTES = 12
export const RECORD_BYTES = 16
