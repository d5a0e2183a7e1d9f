// Numbers and places as records and messages write them.
import { Malformed, MAX_COORDINATE, type Reader, type Writer } from '../../overlay/index.js'
import { MAX_OBJECT_SPEED } from '../model/limits.js'
import { clamped, length, unit, ZERO } from '../model/maths.js'
import type { Quaternion, Vector3 } from '../model/objects.js'
import type { Pose, TileId } from './records.js'

/** Steps in a metre, a metre a second or a radian a second. */
const STEPS = 1000
const ROTATION_STEPS = 32_767
/** A quarter of the least radius, across the whole world. */
const MAX_TILE = 4 * MAX_COORDINATE + 1

/** A zigzag varint that may exceed 32 bits. */
export function writeWide(writer: Writer, value: number): void {
  let rest = value < 0 ? -2 * value - 1 : 2 * value
  for (; rest > 127; rest = Math.floor(rest / 128)) writer.u8((rest % 128) | 128)
  writer.u8(rest)
}

export function readWide(reader: Reader, maxMagnitude: number): number {
  let coded = 0
  for (let scale = 1; scale <= 2 * maxMagnitude; scale *= 128) {
    const byte = reader.u8()
    coded += (byte & 127) * scale
    if (byte > 127) continue
    if (coded > 2 * maxMagnitude) break
    return coded % 2 === 0 ? coded / 2 : -(coded + 1) / 2
  }
  throw new Malformed('number out of range')
}

export function writeTileId(writer: Writer, { zone, tileX, tileZ }: TileId): void {
  writer.zigzag(zone)
  writer.zigzag(tileX)
  writer.zigzag(tileZ)
}

export function readTileId(reader: Reader): TileId {
  return { zone: readSigned(reader), tileX: reader.zigzag(MAX_TILE), tileZ: reader.zigzag(MAX_TILE) }
}

/** A zigzag varint of any 32 bits. */
export function readSigned(reader: Reader): number {
  const coded = reader.varint()
  return (coded >>> 1) ^ -(coded & 1)
}

export function keyOf({ zone, tileX, tileZ }: TileId): string {
  return `${zone}/${tileX}/${tileZ}`
}

export function readList<T>(reader: Reader, max: number, readOne: () => T): T[] {
  const items: T[] = []
  for (let count = reader.varint(max); count > 0; count--) items.push(readOne())
  return items
}

export function writeList<T>(writer: Writer, items: readonly T[], writeOne: (item: T) => void): void {
  writer.varint(items.length)
  for (const item of items) writeOne(item)
}

export function isMoving({ velocity, spin }: Pose): boolean {
  return length(velocity) + length(spin) > 0
}

export function writePose(writer: Writer, pose: Pose): void {
  writeVector(writer, pose.position, MAX_COORDINATE)
  for (const part of pose.rotation) writer.u16(Math.round(part * ROTATION_STEPS))
  if (!isMoving(pose)) return
  writeVector(writer, pose.velocity, MAX_OBJECT_SPEED)
  writeVector(writer, pose.spin, MAX_OBJECT_SPEED)
}

export function readPose(reader: Reader, hasVelocity: boolean): Pose {
  const position = readVector(reader, MAX_COORDINATE)
  const rotation = unit([0, 0, 0, 0].map(() => (reader.u16() << 16) >> 16) as Quaternion)
  const velocity = hasVelocity ? readVector(reader, MAX_OBJECT_SPEED) : ZERO
  return { position, rotation, velocity, spin: hasVelocity ? readVector(reader, MAX_OBJECT_SPEED) : ZERO }
}

function writeVector(writer: Writer, vector: Readonly<Vector3>, max: number): void {
  for (const part of vector) writeWide(writer, Math.round(clamped(part, max) * STEPS))
}

function readVector(reader: Reader, max: number): Vector3 {
  return [0, 0, 0].map(() => readWide(reader, max * STEPS) / STEPS) as Vector3
}
