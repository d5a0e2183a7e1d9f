// Keys of one moment, packed for the wire: about 15 bytes each in a heavy stream.
import { Malformed, MAX_COORDINATE, Reader, type Writer } from '../../../overlay/index.js'
import { MAX_OBJECT_SPEED } from '../../model/limits.js'
import { clamped, unit } from '../../model/maths.js'
import type { Quaternion, Vector3 } from '../../model/objects.js'
import { encoded } from '../../wire/fields.js'
import { readId, writeId } from '../../wire/ids.js'
import type { LiveObject } from '../objects/live-object.js'
import { shortIdOf } from '../objects/store.js'
import { readColumn, writeColumn } from './columns.js'
import type { Keyframe } from './keyframe.js'

export const MAX_ROWS = 64

const IS_COARSE = 1
const HAS_IDS = 2

/** Steps in a unit. In a heavy stream no velocity holds for long, so more digits would buy nothing. */
const FINE = { position: 500, rotation: 1000, velocity: 500, spin: 500 }
const COARSE = { position: 64, rotation: 89, velocity: 10, spin: 4 }

export interface Row {
  /** The id, or only its short id where that is enough. */
  name: string | number
  /** The low byte of the sequence of the source's running state. */
  sequence: number
  /** From `basisOf`. */
  basis: number
  key: Keyframe
}

export const BASIS_MASK = 0xffff

/** Which edits of its position and rotation an object's motion follows. Mostly none, which is 0. */
export function basisOf({ placeBasis }: LiveObject): number {
  return placeBasis & BASIS_MASK
}

export function writePacket(
  items: ReadonlyArray<Row & { name: string }>,
  isCoarse: boolean,
  hasIds: boolean
): Uint8Array {
  const steps = isCoarse ? COARSE : FINE
  const keys = items.map(({ key }) => key)
  const turns = keys.map(({ rotation }) => smallestThree(rotation))
  return encoded(writer => {
    writer.u8((isCoarse ? IS_COARSE : 0) | (hasIds ? HAS_IDS : 0))
    writer.u8(items.length)
    for (const { name } of items) {
      if (hasIds) writeId(writer, name)
      else writer.u24(shortIdOf(name))
    }
    writeColumn(
      writer,
      items.map(({ sequence, key }) => 2 * (sequence & 255) + Number(key.isFalling))
    )
    writeColumn(
      writer,
      items.map(({ basis }) => Number(basis !== 0))
    )
    for (const { basis } of items) if (basis !== 0) writer.u16(basis)
    writeVectors(
      writer,
      keys.map(({ position }) => position),
      steps.position,
      MAX_COORDINATE
    )
    writeColumn(
      writer,
      turns.map(({ largest }) => largest)
    )
    writeVectors(
      writer,
      turns.map(({ rest }) => rest),
      steps.rotation,
      1
    )
    writeVectors(
      writer,
      keys.map(({ velocity }) => velocity),
      steps.velocity,
      MAX_OBJECT_SPEED
    )
    writeVectors(
      writer,
      keys.map(({ spin }) => spin),
      steps.spin,
      MAX_OBJECT_SPEED
    )
  })
}

/** Throws `Malformed`. */
export function readPacket(bytes: Uint8Array, at: number): Row[] {
  const reader = new Reader(bytes)
  const [flags, rows] = [reader.u8(), reader.varint(MAX_ROWS)]
  const steps = flags & IS_COARSE ? COARSE : FINE
  const names = Array.from({ length: rows }, () => (flags & HAS_IDS ? readId(reader) : reader.u24()))
  const fingerprints = readColumn(reader, rows, 511)
  const bases = readColumn(reader, rows, 1).map(isEdited => (isEdited ? reader.u16() : 0))
  const positions = readVectors(reader, rows, steps.position, MAX_COORDINATE)
  const largest = readColumn(reader, rows, 3)
  const rests = readVectors(reader, rows, steps.rotation, 1)
  const velocities = readVectors(reader, rows, steps.velocity, MAX_OBJECT_SPEED)
  const spins = readVectors(reader, rows, steps.spin, MAX_OBJECT_SPEED)
  if (!reader.isDone) throw new Malformed('bytes after the keys')
  return names.map((name, row) => ({
    name,
    sequence: fingerprints[row] >> 1,
    basis: bases[row],
    key: {
      at,
      position: positions[row],
      rotation: rotationFrom(largest[row] & 3, rests[row]),
      velocity: velocities[row],
      spin: spins[row],
      isFalling: (fingerprints[row] & 1) === 1
    }
  }))
}

/** A rotation's largest part follows from the other three, once it is made positive. */
function smallestThree(rotation: Readonly<Quaternion>): { largest: number; rest: Vector3 } {
  const largest = rotation.reduce((best, part, index) => (Math.abs(part) > Math.abs(rotation[best]) ? index : best), 0)
  const sign = Math.sign(rotation[largest])
  return { largest, rest: rotation.filter((_, index) => index !== largest).map(part => part * sign) as Vector3 }
}

function rotationFrom(largest: number, rest: Vector3): Quaternion {
  const [a, b, c] = rest
  return unit(rest.toSpliced(largest, 0, Math.sqrt(Math.max(0, 1 - a * a - b * b - c * c))) as Quaternion)
}

function writeVectors(writer: Writer, vectors: ReadonlyArray<Readonly<Vector3>>, steps: number, max: number): void {
  for (let axis = 0; axis < 3; axis++) {
    writeColumn(
      writer,
      vectors.map(vector => Math.round(clamped(vector[axis], max) * steps))
    )
  }
}

function readVectors(reader: Reader, rows: number, steps: number, max: number): Vector3[] {
  const [xs, ys, zs] = [0, 1, 2].map(() => readColumn(reader, rows, max * steps))
  return xs.map((x, row) => [x / steps, ys[row] / steps, zs[row] / steps])
}
