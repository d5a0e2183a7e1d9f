// Keyframes of one moment, packed for the wire: about 15 bytes each in a heavy stream.
import { Malformed, MAX_COORDINATE, Reader } from '../../../overlay/index.js'
import { MAX_OBJECT_SPEED } from '../../model/limits.js'
import { clamped, unit } from '../../model/maths.js'
import type { Quaternion, Vector3 } from '../../model/objects.js'
import { encoded } from '../../wire/schema.js'
import { readId, writeId } from '../../wire/ids.js'
import type { LiveObject } from '../objects/live-object.js'
import { shortIdOf } from '../objects/store.js'
import { readColumn, writeColumn } from './columns.js'
import type { Keyframe } from './keyframe.js'

export const MAX_ROWS = 64

const AXES = [0, 1, 2]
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

export function writePacket(rows: Array<Row & { name: string }>, isCoarse: boolean, hasIds: boolean): Uint8Array {
  const steps = isCoarse ? COARSE : FINE
  const turns = rows.map(({ key }) => smallestThree(key.rotation))
  return encoded(writer => {
    const column = (valueOf: (row: Row, index: number) => number): void => writeColumn(writer, rows.map(valueOf))
    const vectors = (of: (key: Keyframe, index: number) => Readonly<Vector3>, steps: number, max: number): void => {
      for (const axis of AXES) column(({ key }, index) => Math.round(clamped(of(key, index)[axis], max) * steps))
    }
    writer.u8((isCoarse ? IS_COARSE : 0) | (hasIds ? HAS_IDS : 0))
    writer.u8(rows.length)
    for (const { name } of rows) {
      if (hasIds) writeId(writer, name)
      else writer.u24(shortIdOf(name))
    }
    column(({ sequence, key }) => 2 * (sequence & 255) + Number(key.isFalling))
    column(({ basis }) => Number(basis !== 0))
    for (const { basis } of rows) if (basis !== 0) writer.u16(basis)
    vectors(key => key.position, steps.position, MAX_COORDINATE)
    column((_, index) => turns[index].largest)
    vectors((_, index) => turns[index].rest, steps.rotation, 1)
    vectors(key => key.velocity, steps.velocity, MAX_OBJECT_SPEED)
    vectors(key => key.spin, steps.spin, MAX_OBJECT_SPEED)
  })
}

/** Throws `Malformed`. */
export function readPacket(bytes: Uint8Array, at: number): Row[] {
  const reader = new Reader(bytes)
  const [flags, rows] = [reader.u8(), reader.varint(MAX_ROWS)]
  const steps = flags & IS_COARSE ? COARSE : FINE
  const names = Array.from({ length: rows }, () => (flags & HAS_IDS ? readId(reader) : reader.u24()))
  const sequences = readColumn(reader, rows, 511)
  const bases = readColumn(reader, rows, 1).map(isEdited => (isEdited ? reader.u16() : 0))
  const positions = readVectors(reader, rows, steps.position, MAX_COORDINATE)
  const largest = readColumn(reader, rows, 3)
  const rests = readVectors(reader, rows, steps.rotation, 1)
  const velocities = readVectors(reader, rows, steps.velocity, MAX_OBJECT_SPEED)
  const spins = readVectors(reader, rows, steps.spin, MAX_OBJECT_SPEED)
  if (!reader.isDone) throw new Malformed('bytes after the keyframes')
  return names.map((name, row) => ({
    name,
    sequence: sequences[row] >> 1,
    basis: bases[row],
    key: {
      at,
      position: positions[row],
      rotation: rotationFrom(largest[row] & 3, rests[row]),
      velocity: velocities[row],
      spin: spins[row],
      isFalling: (sequences[row] & 1) === 1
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

function readVectors(reader: Reader, rows: number, steps: number, max: number): Vector3[] {
  const [xs, ys, zs] = AXES.map(() => readColumn(reader, rows, max * steps))
  return xs.map((x, row) => [x / steps, ys[row] / steps, zs[row] / steps])
}
