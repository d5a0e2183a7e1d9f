// The baselines' messages as bytes. Poses go through Vorld's own encoder.
import { Pose, readPose, tune, writePose, Place, type Reader, type Tuning, type Writer } from '../../overlay/index.js'
import { InputError } from '../kernel/errors.js'
import { MAX_PEERS } from '../kernel/settings.js'
import type { Message, State, World } from './protocol.js'

export const MAX_TYPE = 31
const [STATES, PEERS, NUMBERS] = [32, 64, 128]
/** What 24 bits of centimetres reach, either way from the middle of the area. */
const MAX_AREA_METRES = 160_000
/** In place of an address: the state is too old, too far or too fast for a pose, and its numbers follow. */
const IN_FULL = 2 * MAX_PEERS
const MAX_AGE_MS = 60_000
const NONE: readonly never[] = []

const pose = new Pose()

export function checkArea({ size }: World['area']): void {
  if (size > MAX_AREA_METRES) throw new InputError(`other protocols run in at most ${MAX_AREA_METRES} m square`)
}

export class Encoding {
  private readonly tuning: Tuning
  private readonly middle = new Place()

  constructor(world: World) {
    const { x, z, size } = world.area
    // With no sites to count from, a coordinate takes a third byte in all but a small world.
    this.tuning = { ...tune(world), positionBytes: size < 500 ? 2 : 3 }
    this.middle.gridX = Math.round((x + size / 2) / this.tuning.gridMetres)
    this.middle.gridZ = Math.round((z + size / 2) / this.tuning.gridMetres)
  }

  write(writer: Writer, now: number, { type, states, peers, numbers, payloadBytes }: Required<Message>): void {
    const hasNumbers = numbers.length > 0 || payloadBytes > 0
    writer.u8(type | (states.length && STATES) | (peers.length && PEERS) | (hasNumbers ? NUMBERS : 0))
    if (states.length > 0) writer.varint(states.length)
    for (const state of states) this.writeState(writer, now, state)
    if (peers.length > 0) writer.varint(peers.length)
    for (const peer of peers) writer.varint(peer)
    if (hasNumbers) writer.varint(2 * numbers.length + Math.sign(payloadBytes))
    for (const number of numbers) writeNumber(writer, number)
    if (payloadBytes === 0) return
    writer.varint(payloadBytes)
    writer.length += payloadBytes
  }

  read(reader: Reader, sentAt: number): Required<Message> {
    const head = reader.u8()
    const lengthAt = (bit: number): number => (head & bit ? reader.varint() : 0)
    const states = listOf(lengthAt(STATES), () => this.readState(reader, sentAt))
    const peers = listOf(lengthAt(PEERS), () => reader.varint())
    const tail = lengthAt(NUMBERS)
    const numbers = listOf(tail >> 1, () => readNumber(reader))
    const payloadBytes = tail & 1 ? reader.raw(reader.varint()).length : 0
    return { type: head & MAX_TYPE, states, peers, numbers, payloadBytes }
  }

  private writeState(writer: Writer, now: number, { id, at, x, z, vx, vz }: State): void {
    pose.time = at
    pose.x = centimetres(x)
    pose.z = centimetres(z)
    pose.vx = centimetres(vx)
    pose.vz = centimetres(vz)
    // Ages are rounded at each hop, so the sequence carries the low bits of the true time.
    pose.sequence = at & 255
    if (this.fitsPose(now - at)) {
      writer.varint(id)
      writePose(writer, this.tuning, now, pose)
    } else {
      writer.varint(IN_FULL)
      for (const number of [id, at, pose.x, pose.z, pose.vx, pose.vz]) writeNumber(writer, number)
    }
  }

  private fitsPose(ageMs: number): boolean {
    const { middle, tuning } = this
    const [reach, grid] = [(1 << (8 * tuning.positionBytes - 1)) - 1, 100 * tuning.gridMetres]
    return (
      ageMs >= 0 &&
      ageMs <= MAX_AGE_MS &&
      Math.max(Math.abs(pose.x - grid * middle.gridX), Math.abs(pose.z - grid * middle.gridZ)) < reach &&
      Math.max(Math.abs(pose.vx), Math.abs(pose.vz)) <= Math.ceil(100 * tuning.maxSpeed)
    )
  }

  private readState(reader: Reader, sentAt: number): State {
    const id = reader.varint()
    if (id === IN_FULL) {
      const [id, at, x, z, vx, vz] = listOf(6, () => readNumber(reader))
      return { id, at, x: x / 100, z: z / 100, vx: vx / 100, vz: vz / 100 }
    }
    readPose(reader, this.tuning, sentAt, pose, this.middle, this.middle)
    const at = pose.time + (((pose.sequence - pose.time) << 24) >> 24)
    return { id, at, x: pose.x / 100, z: pose.z / 100, vx: pose.vx / 100, vz: pose.vz / 100 }
  }
}

const centimetres = (metres: number): number => Math.round(100 * metres) | 0

function listOf<T>(length: number, readOne: () => T): readonly T[] {
  if (length === 0) return NONE
  const list: T[] = []
  while (list.length < length) list.push(readOne())
  return list
}

/** A zigzag varint of 33 bits, which holds both signed and unsigned numbers. */
function writeNumber(writer: Writer, number: number): void {
  const coded = number < 0 ? -2 * number - 1 : 2 * number
  if (coded < 128) return writer.u8(coded)
  writer.u8(128 + (coded % 128))
  writer.varint(Math.floor(coded / 128))
}

function readNumber(reader: Reader): number {
  const coded = reader.varint(2 ** 33)
  return coded % 2 === 0 ? coded / 2 : -(coded + 1) / 2
}
