// The PDUs of IEEE 1278.1 that the gateway knows, the same for versions 6 and 7.
import type { Vector3 } from '../../../world/index.js'

export const ENTITY_STATE = 1
export const FIRE = 2
export const DETONATION = 3
export const COLLISION = 4
export const COMMENT = 22
export const SIGNAL = 26
export const ENTITY_UPDATE = 67

/** Bits of an appearance. */
export const FLAMING = 1 << 15
export const FROZEN = 1 << 21
export const DEACTIVATED = 1 << 23

export const ARTICULATED = 0

/** Site, application, and the number of an entity or an event. */
export type Id = [site: number, application: number, number: number]
/** Kind, domain, country, category, subcategory, specific and extra. */
export type EntityType = number[]

export interface Header {
  version: number
  exercise: number
  /** Time past the hour in steps of 1 / 2³¹ hours, shifted up by one bit. */
  timestamp: number
  /** Of version 7. */
  status: number
}

/** A turret's turn, say: `type` is the part's class plus the number of what is measured. */
interface Articulation {
  record: typeof ARTICULATED
  change: number
  attachedTo: number
  type: number
  value: number
}

export type VariableRecord = Articulation | { record: number; [field: string]: number | number[] }

interface Update {
  entity: Id
  /** Metres from the Earth's centre. */
  location: Vector3
  /** Psi, theta and phi. */
  orientation: Vector3
  velocity: Vector3
  appearance: number
  records: VariableRecord[]
}

export interface EntityState extends Header, Update {
  type: typeof ENTITY_STATE
  force: number
  entityType: EntityType
  alternativeType: EntityType
  algorithm: number
  /** The 15 bytes that dead reckoning leaves to its user. */
  parameters: number[]
  acceleration: Vector3
  angularVelocity: Vector3
  marking: string
  capabilities: number
}

export interface EntityUpdate extends Header, Update {
  type: typeof ENTITY_UPDATE
}

interface Warfare extends Header {
  /** The firer. */
  entity: Id
  target: Id
  munition: Id
  event: Id
  location: Vector3
  velocity: Vector3
  descriptor: { type: EntityType; warhead: number; fuse: number; quantity: number; rate: number }
}

export interface Fire extends Warfare {
  type: typeof FIRE
  mission: number
  range: number
}

export interface Detonation extends Warfare {
  type: typeof DETONATION
  /** Along the target's axes. */
  offset: Vector3
  result: number
  /** What the descriptor's bytes mean if the status says that it is no munition's. */
  explosion?: { material: number; force: number }
  records: VariableRecord[]
}

export interface Collision extends Header {
  type: typeof COLLISION
  entity: Id
  target: Id
  event: Id
  collision: number
  velocity: Vector3
  mass: number
  /** Along the entity's axes. */
  offset: Vector3
}

export interface Comment extends Header {
  type: typeof COMMENT
  entity: Id
  text: string
}

export type Incident = Fire | Detonation | Collision
export type Pdu = EntityState | EntityUpdate | Incident | Comment

/** Of a type that the gateway does not bridge. */
export interface Unknown extends Header {
  type: number
  entity?: Id
  signal?: Record<'radio' | 'encoding' | 'link' | 'sampleRate' | 'bits' | 'samples', number>
}

export function keyOf(id: Readonly<Id>): string {
  return `${id[0]}:${id[1]}:${id[2]}`
}

export function isArticulation(record: VariableRecord): record is Articulation {
  return record.record === ARTICULATED
}
