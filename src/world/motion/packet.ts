// Keys of one moment, packed for the wire.
import { MAX_COORDINATE, packOrientation, Reader, unpackOrientation, type Writer } from '../../../overlay/index.js'
import { MAX_OBJECT_SPEED } from '../limits.js'
import { add, UPRIGHT, ZERO } from '../maths.js'
import type { Vector3 } from '../model.js'
import { encoded, readWide, writeWide } from '../records/fields.js'
import { readId, writeId } from '../records/ids.js'
import { stubOf } from '../store/store.js'
import type { Key } from './key.js'

const HAS_ID = 1
const IS_TURNED = 2
const HAS_VELOCITY = 4
const HAS_SPIN = 8
const IS_FALLING = 16
const IS_COARSE = 32

/** Steps in a metre, and in a metre or radian a second. A body's velocity never holds for long, so it is coarse. */
const POSITION_STEPS = 200
const COARSE_STEPS = 16
const FINE_STEPS = 1000

export interface Item {
  /** The id, or only its stub where that is enough. */
  name: string | number
  /** The low byte of the sequence of the source's running state. */
  sequence: number
  key: Key
}

export function nameOf(id: string, isStubUnique: boolean): Item['name'] {
  return isStubUnique ? stubOf(id) : id
}

/** Positions are given from the first one's nearest whole metres. */
export function writePacket(items: ReadonlyArray<Item & { isCoarse: boolean }>): Uint8Array {
  const origin = within(items[0].key.position, MAX_COORDINATE).map(Math.round) as Vector3
  return encoded(writer => {
    writeSteps(writer, origin, 1)
    for (const { name, sequence, key, isCoarse } of items) {
      const steps = isCoarse ? COARSE_STEPS : FINE_STEPS
      const shows = (vector: Readonly<Vector3>): boolean => vector.some(part => Math.abs(part) * steps >= 0.5)
      const flags =
        (typeof name === 'string' ? HAS_ID : 0) |
        (Math.abs(key.rotation[3]) < 1 - 1e-7 ? IS_TURNED : 0) |
        (shows(key.velocity) ? HAS_VELOCITY : 0) |
        (shows(key.spin) ? HAS_SPIN : 0) |
        (key.isFalling ? IS_FALLING : 0) |
        (isCoarse ? IS_COARSE : 0)
      writer.u8(flags)
      if (typeof name === 'string') writeId(writer, name)
      else writer.u24(name)
      writer.u8(sequence)
      writeSteps(writer, add(within(key.position, MAX_COORDINATE), origin, -1), POSITION_STEPS)
      if (flags & IS_TURNED) writer.u32(packOrientation(key.rotation))
      if (flags & HAS_VELOCITY) writeSteps(writer, within(key.velocity, MAX_OBJECT_SPEED), steps)
      if (flags & HAS_SPIN) writeSteps(writer, within(key.spin, MAX_OBJECT_SPEED), steps)
    }
  })
}

/** Throws `Malformed`. */
export function readPacket(bytes: Uint8Array, at: number): Item[] {
  const reader = new Reader(bytes)
  const origin = readSteps(reader, 1, MAX_COORDINATE)
  const items: Item[] = []
  while (!reader.isDone) {
    const flags = reader.u8()
    const steps = flags & IS_COARSE ? COARSE_STEPS : FINE_STEPS
    const [name, sequence] = [flags & HAS_ID ? readId(reader) : reader.u24(), reader.u8()]
    const position = add(origin, readSteps(reader, POSITION_STEPS, 2 * MAX_COORDINATE))
    const rotation = flags & IS_TURNED ? unpackOrientation(reader.i32()) : UPRIGHT
    const velocity = flags & HAS_VELOCITY ? readSteps(reader, steps, MAX_OBJECT_SPEED) : ZERO
    const spin = flags & HAS_SPIN ? readSteps(reader, steps, MAX_OBJECT_SPEED) : ZERO
    items.push({
      name,
      sequence,
      key: { at, position, rotation, velocity, spin, isFalling: (flags & IS_FALLING) !== 0 }
    })
  }
  return items
}

function within(vector: Readonly<Vector3>, max: number): Vector3 {
  return vector.map(part => Math.max(-max, Math.min(max, part || 0))) as Vector3
}

function writeSteps(writer: Writer, vector: Readonly<Vector3>, steps: number): void {
  for (const part of vector) writeWide(writer, Math.round(part * steps))
}

function readSteps(reader: Reader, steps: number, max: number): Vector3 {
  return [
    readWide(reader, max * steps) / steps,
    readWide(reader, max * steps) / steps,
    readWide(reader, max * steps) / steps
  ]
}
