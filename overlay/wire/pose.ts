// A pose on the wire: a byte of flags, and only the fields that are not at rest.
import { MAX_REVISION } from '../peer-record.js'
import { MAX_ANIMATION, MAX_COORDINATE } from '../limits.js'
import { MAX_ACCELERATION_RATIO } from '../motion/avatar.js'
import { VERSIONS, type Place, type Square } from '../motion/place.js'
import type { Pose } from '../motion/pose.js'
import { NO_ORIENTATION } from '../motion/rotation.js'
import { stanceOf } from '../motion/stance.js'
import type { Tuning } from '../tuning.js'
import { Malformed, type Reader, type Writer } from './bytes.js'

const MOVING = 1
const HEIGHT = 2
/** A byte follows: the rate of turn, or 0 before an acceleration. */
const CURVING = 4
const ORIENTED = 8
const SPINNING = 16
const ANIMATED = 32
const AGED = 64
const PLACED = 128
/** The status of a peer that is placed, and has nothing else to say. It is left out. */
const PLAIN = 1
/** A bit of a place's status. */
const HAS_ROLE = 16
/** A bit of a role, beside the willingness. */
const HAS_PROPS = 128

/** Half a second of age fits one byte. */
const AGE_STEP_MS = 4
const MAX_AGE_STEPS = 16_383
const ANIMATION_STEP_MS = 20
const MAX_ANIMATION_STEPS = 2_097_151

export const MAX_POSE_BYTES = 93

const ORIGIN: Square = { gridX: 0, gridZ: 0 }

/** `place` is written too when it is given, with its square relative to `origin`. */
export function writePose(
  writer: Writer,
  tuning: Tuning,
  now: number,
  pose: Pose,
  place?: Place,
  origin = ORIGIN
): void {
  const ageSteps = Math.min(MAX_AGE_STEPS, Math.round((now - pose.time) / AGE_STEP_MS))
  const { orientation, spin, animation, animationSince } = pose.stance
  const flags =
    (pose.vx !== 0 || pose.vz !== 0 ? MOVING : 0) |
    (pose.y !== 0 || pose.vy !== 0 ? HEIGHT : 0) |
    ((pose.ax | pose.ay | pose.az | pose.turn) !== 0 ? CURVING : 0) |
    (orientation !== NO_ORIENTATION ? ORIENTED : 0) |
    (spin !== 0 ? SPINNING : 0) |
    (animation !== 0 ? ANIMATED : 0) |
    (ageSteps > 0 ? AGED : 0) |
    (place ? PLACED : 0)
  writer.u8(flags)
  if (place) writePlace(writer, place, origin)
  writer.u8(pose.sequence)
  if (flags & AGED) writer.varint(ageSteps)
  if (tuning.positionBytes === 2) {
    writer.u16(pose.x)
    writer.u16(pose.z)
  } else {
    writer.u24(pose.x)
    writer.u24(pose.z)
  }
  if (flags & MOVING) {
    writer.zigzag(pose.vx)
    writer.zigzag(pose.vz)
  }
  if (flags & HEIGHT) {
    writer.zigzag(pose.y)
    writer.zigzag(pose.vy)
  }
  if (flags & CURVING) writer.u8(pose.turn)
  if (flags & CURVING && pose.turn === 0) {
    writer.zigzag(pose.ax)
    writer.zigzag(pose.ay)
    writer.zigzag(pose.az)
  }
  if (flags & ORIENTED) writer.u32(orientation)
  if (flags & SPINNING) writer.u32(spin)
  if (flags & ANIMATED) {
    writer.varint(animation)
    const steps = Math.round((pose.time - animationSince) / ANIMATION_STEP_MS)
    writer.varint(Math.min(MAX_ANIMATION_STEPS, steps))
  }
}

/**
 * Fills `pose`, and `place` if one was sent, which the result tells. Only the low bits of x and z travel: they are
 * resolved to the value nearest to the place sent, else to `known`. Without `known`, a place must have been sent.
 */
export function readPose(
  reader: Reader,
  tuning: Tuning,
  sentAt: number,
  pose: Pose,
  place: Place,
  known: Place | undefined,
  origin = ORIGIN
): boolean {
  const flags = reader.u8()
  const hasPlace = (flags & PLACED) !== 0
  if (hasPlace) readPlace(reader, tuning, place, origin)
  const anchor = hasPlace ? place : known
  if (!anchor) throw new Malformed('a first pose has no place')
  const speed = Math.ceil(tuning.maxSpeed * 100)
  const top = Math.ceil(tuning.topSpeed * 100)
  const acceleration = speed * MAX_ACCELERATION_RATIO
  const topAcceleration = top * MAX_ACCELERATION_RATIO
  pose.sequence = reader.u8()
  pose.time = sentAt - (flags & AGED ? reader.varint(MAX_AGE_STEPS) * AGE_STEP_MS : 0)
  pose.x = readCoordinate(reader, tuning, anchor.gridX)
  pose.z = readCoordinate(reader, tuning, anchor.gridZ)
  pose.vx = flags & MOVING ? readRate(reader, speed, top) : 0
  pose.vz = flags & MOVING ? readRate(reader, speed, top) : 0
  pose.y = flags & HEIGHT ? reader.zigzag(MAX_COORDINATE * 100) : 0
  pose.vy = flags & HEIGHT ? readRate(reader, speed, top) : 0
  pose.turn = flags & CURVING ? reader.i8() : 0
  const isAccelerating = flags & CURVING && pose.turn === 0
  pose.ax = isAccelerating ? readRate(reader, acceleration, topAcceleration) : 0
  pose.ay = isAccelerating ? readRate(reader, acceleration, topAcceleration) : 0
  pose.az = isAccelerating ? readRate(reader, acceleration, topAcceleration) : 0
  const orientation = flags & ORIENTED ? reader.i32() : NO_ORIENTATION
  const spin = flags & SPINNING ? reader.i32() & 0x3fffffff : 0
  const animation = flags & ANIMATED ? reader.varint(MAX_ANIMATION) : 0
  const animationSince = flags & ANIMATED ? pose.time - reader.varint(MAX_ANIMATION_STEPS) * ANIMATION_STEP_MS : 0
  pose.stance = stanceOf(orientation, spin, animation, animationSince)
  return hasPlace
}

/** Its sender may have a revision with a higher speed limit, so only what no revision allows is malformed. */
function readRate(reader: Reader, limit: number, top: number): number {
  const rate = reader.zigzag(top)
  return rate > limit ? limit : rate < -limit ? -limit : rate
}

function readCoordinate(reader: Reader, tuning: Tuning, grid: number): number {
  const anchor = Math.round(grid * tuning.gridMetres * 100) | 0
  if (tuning.positionBytes === 2) return anchor + (((reader.u16() - anchor) << 16) >> 16)
  return anchor + (((reader.u24() - anchor) << 8) >> 8)
}

function writePlace(writer: Writer, place: Place, origin: Square): void {
  const role = place.zone !== 0 || place.willingness !== 0 || place.hasProps || place.rulesTag !== 0 ? HAS_ROLE : 0
  const status = (place.isPlaced ? 1 : 0) | (place.teleports << 1) | role | (place.peerRecordRevision << 5)
  writer.u8(status === PLAIN ? place.version : place.version | VERSIONS)
  if (status !== PLAIN) writer.varint(status)
  if (role) {
    writer.varint(place.zone >>> 0)
    writer.u8(place.willingness | (place.hasProps ? HAS_PROPS : 0))
    writer.varint(place.rulesTag)
  }
  writer.zigzag(place.gridX - origin.gridX)
  writer.zigzag(place.gridZ - origin.gridZ)
}

function readPlace(reader: Reader, tuning: Tuning, place: Place, origin: Square): void {
  const head = reader.u8()
  const status = head < VERSIONS ? PLAIN : reader.varint(32 * MAX_REVISION + 31)
  place.version = head % VERSIONS
  place.isPlaced = (status & 1) !== 0
  place.teleports = (status >> 1) & 7
  place.peerRecordRevision = status >> 5
  place.zone = status & HAS_ROLE ? reader.varint() | 0 : 0
  const role = status & HAS_ROLE ? reader.u8() : 0
  place.willingness = role & ~HAS_PROPS
  place.hasProps = role >= HAS_PROPS
  place.rulesTag = status & HAS_ROLE ? reader.varint(0xffff) : 0
  const edge = Math.ceil((MAX_COORDINATE + tuning.strayMetres) / tuning.gridMetres) + 1
  place.gridX = origin.gridX + reader.zigzag(2 * edge)
  place.gridZ = origin.gridZ + reader.zigzag(2 * edge)
  if (Math.abs(place.gridX) > edge || Math.abs(place.gridZ) > edge) throw new Malformed('a site beyond the world')
}
