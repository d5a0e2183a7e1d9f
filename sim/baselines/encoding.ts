// The baselines' messages as bytes. Poses go through Vorld's own encoder.
import { Pose, readPose, tune, writePose, Place, type Reader, type Tuning, type Writer } from '../../overlay/index.js'
import { InputError } from '../kernel/errors.js'
import type { Message, State, World } from './protocol.js'
import { clamped } from '../../src/model/maths.js'

const MAX_TYPE = 31
const [STATES, PEERS, NUMBERS] = [32, 64, 128]
/** What 24 bits of centimetres reach, either way from the middle of the area. */
const MAX_AREA_METRES = 160_000
const NONE: readonly never[] = []

const pose = new Pose()

export function checkArea({ size }: World['area']): void {
  if (size > MAX_AREA_METRES) throw new InputError(`other protocols run in at most ${MAX_AREA_METRES} m square`)
}

export class Encoding {
  private readonly tuning: Tuning
  private readonly middle = new Place()

  constructor(private readonly world: World) {
    const { x, z, size } = world.area
    // With no sites to count from, a coordinate takes a third byte in all but a small world.
    this.tuning = { ...tune(world), positionBytes: size < 500 ? 2 : 3 }
    this.middle.gridX = Math.round((x + size / 2) / this.tuning.gridMetres)
    this.middle.gridZ = Math.round((z + size / 2) / this.tuning.gridMetres)
  }

  write(writer: Writer, now: number, { type, states = NONE, peers = NONE, numbers = NONE }: Message): void {
    if (!Number.isInteger(type) || type < 0 || type > MAX_TYPE)
      throw new RangeError(`a message's type is a whole number from 0 to ${MAX_TYPE}, not ${type}`)
    writer.u8(type | (states.length && STATES) | (peers.length && PEERS) | (numbers.length && NUMBERS))
    if (states.length > 0) writer.varint(states.length)
    for (const state of states) this.writeState(writer, now, state)
    if (peers.length > 0) writer.varint(peers.length)
    for (const peer of peers) writer.varint(peer)
    if (numbers.length > 0) writer.varint(numbers.length)
    for (const number of numbers) writer.zigzag(number)
  }

  read(reader: Reader, sentAt: number): Required<Message> {
    const head = reader.u8()
    const list = <T>(bit: number, readOne: () => T): readonly T[] =>
      head & bit ? Array.from({ length: reader.varint() }, readOne) : NONE
    return {
      type: head & MAX_TYPE,
      states: list(STATES, () => this.readState(reader, sentAt)),
      peers: list(PEERS, () => reader.varint()),
      numbers: list(NUMBERS, () => reader.zigzag())
    }
  }

  private writeState(writer: Writer, now: number, { id, at, x, z, vx, vz }: State): void {
    const { maxSpeed } = this.world
    const centimetres = (metres: number): number => Math.round(100 * metres) | 0
    pose.time = at
    pose.x = centimetres(x)
    pose.z = centimetres(z)
    pose.vx = centimetres(clamped(vx, maxSpeed))
    pose.vz = centimetres(clamped(vz, maxSpeed))
    // Ages are rounded at each hop, so the sequence carries the low bits of the true time.
    pose.sequence = at & 255
    writer.varint(id)
    writePose(writer, this.tuning, now, pose)
  }

  private readState(reader: Reader, sentAt: number): State {
    const id = reader.varint()
    readPose(reader, this.tuning, sentAt, pose, this.middle, this.middle)
    const at = pose.time + (((pose.sequence - pose.time) << 24) >> 24)
    return { id, at, x: pose.x / 100, z: pose.z / 100, vx: pose.vx / 100, vz: pose.vz / 100 }
  }
}
