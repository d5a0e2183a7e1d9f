// Between DIS's Earth and the flat world. A point keeps its height above the WGS 84 ellipsoid, and the spot beneath it is
// seen from above the origin. So what is on level ground stays on it, where a tangent plane would bury it 8 m at 10 km.
import { MAX_COORDINATE } from '../../../overlay/index.js'
import type { Pose, Quaternion, Vector3 } from '../../world/index.js'
import { add, cross, dotOf, inverse, length, multiply, rotate, rotationTo, scaled, swing } from '../../model/maths.js'

const EQUATOR_METRES = 6_378_137
const FLATTENING = 1 / 298.257223563
const ECCENTRICITY_SQUARED = FLATTENING * (2 - FLATTENING)
const RADIANS = Math.PI / 180
/** Entities that have no place yet are sent at the Earth's centre. */
const MIN_RADIUS = 6_200_000
/** The cosine of the widest angle from the origin: about 8,700 km. Beyond a right angle the map would fold over. */
const HORIZON = 0.2
/** A velocity is mapped as the step that it makes in this time. */
const STEP_SECONDS = 0.01
/** From an object's axes (right, up, back) to an entity's (forward, right, down). */
const OBJECT_TO_ENTITY = rotationTo([0, 1, 0], [0, 0, -1], [-1, 0, 0])

/** Degrees, and metres above the ellipsoid. */
export type Geodetic = [latitude: number, longitude: number, altitude: number]
/** `flat` is for simulations that send metres north, east and down in place of Earth-centred ones. */
export type Origin = Geodetic | 'flat'

/** Each gives undefined for what has no place on the other side. */
export interface Mapping {
  readonly origin: Origin
  toWorld(pose: Pose): Pose | undefined
  toEarth(pose: Pose): Pose | undefined
}

/** A point on the other side, and the rotation from the Earth's axes to the world's there. */
type Projection = (point: Readonly<Vector3>) => { point: Vector3; turn: Quaternion } | undefined

export function geocentricOf([latitude, longitude, altitude]: Readonly<Geodetic>): Vector3 {
  const up = upAt(latitude, longitude)
  const radius = EQUATOR_METRES / Math.sqrt(1 - ECCENTRICITY_SQUARED * up[2] ** 2)
  return add(scaled(up, radius + altitude), [0, 0, up[2]], -ECCENTRICITY_SQUARED * radius)
}

/** Undefined deep inside the Earth, and far out in space. */
export function geodeticOf(point: Readonly<Vector3>): Geodetic | undefined {
  if (!(length(point) > MIN_RADIUS && length(point) < EQUATOR_METRES + 0.9 * MAX_COORDINATE)) return undefined
  const [x, y, z] = point
  const fromAxis = Math.sqrt(x * x + y * y)
  let [lifted, radius] = [z / (1 - ECCENTRICITY_SQUARED), EQUATOR_METRES]
  // Each round gains over two digits.
  for (let round = 0; round < 6; round++) {
    const sine = lifted / Math.sqrt(fromAxis ** 2 + lifted ** 2)
    radius = EQUATOR_METRES / Math.sqrt(1 - ECCENTRICITY_SQUARED * sine ** 2)
    lifted = z + ECCENTRICITY_SQUARED * radius * sine
  }
  const altitude = Math.sqrt(fromAxis ** 2 + lifted ** 2) - radius
  return [Math.atan2(lifted, fromAxis) / RADIANS, Math.atan2(y, x) / RADIANS, altitude]
}

function upAt(latitude: number, longitude: number): Vector3 {
  const [north, east] = [latitude * RADIANS, longitude * RADIANS]
  return [Math.cos(north) * Math.cos(east), Math.cos(north) * Math.sin(east), Math.sin(north)]
}

export function mappingAbout(origin: Origin): Mapping {
  const [inward, outward] = origin === 'flat' ? flatProjections() : roundProjections(origin)
  return {
    origin,
    toWorld: pose => mapped(pose, inward, turn => turn, OBJECT_TO_ENTITY),
    toEarth: pose => mapped(pose, outward, inverse, inverse(OBJECT_TO_ENTITY))
  }
}

function mapped(
  pose: Pose,
  project: Projection,
  way: (turn: Quaternion) => Quaternion,
  axes: Quaternion
): Pose | undefined {
  const here = project(pose.position)
  const next = length(pose.velocity) === 0 ? here : project(add(pose.position, pose.velocity, STEP_SECONDS))
  if (!here || !next) return undefined
  const turn = way(here.turn)
  return {
    position: here.point,
    rotation: multiply(turn, multiply(pose.rotation, axes)),
    velocity: scaled(add(next.point, here.point, -1), 1 / STEP_SECONDS),
    spin: rotate(turn, pose.spin)
  }
}

/** As X3D has it: DIS's x is x, its y is z, and its z points down. */
function flatProjections(): [Projection, Projection] {
  const turn = rotationTo([1, 0, 0], [0, 0, 1], [0, -1, 0])
  return [
    ([x, y, z]) => (Math.max(...[x, y, z].map(Math.abs)) < MAX_COORDINATE ? { point: [x, -z, y], turn } : undefined),
    ([x, y, z]) => ({ point: [x, z, -y], turn })
  ]
}

function roundProjections([latitude, longitude, altitude]: Geodetic): [Projection, Projection] {
  const [centre, up] = [geocentricOf([latitude, longitude, 0]), upAt(latitude, longitude)]
  const east = upAt(0, longitude + 90)
  const south = cross(east, up)
  const level = inverse(rotationTo(east, up, south))
  const turnAt = (upThere: Vector3): Quaternion => multiply(level, swing(upThere, up))
  // In these the ellipsoid is a sphere.
  const rounded = ([x, y, z]: Vector3): Vector3 => [x, y, z / (1 - FLATTENING)]

  const inward: Projection = point => {
    const place = geodeticOf(point)
    const upThere = place && upAt(place[0], place[1])
    if (!upThere || dotOf(upThere, up) < HORIZON) return undefined
    const foot = add(add(point, upThere, -place[2]), centre, -1)
    return { point: [dotOf(foot, east), place[2] - altitude, dotOf(foot, south)], turn: turnAt(upThere) }
  }
  const outward: Projection = ([x, y, z]) => {
    const above = add(add(centre, east, x), south, z)
    const [start, step] = [rounded(above), rounded(up)]
    const [half, square] = [dotOf(start, step), dotOf(step, step)]
    const drop = (half - Math.sqrt(half ** 2 - square * (dotOf(start, start) - EQUATOR_METRES ** 2))) / square
    const foot = add(above, up, -drop)
    const place = geodeticOf(foot)
    const upThere = place && upAt(place[0], place[1])
    return upThere && { point: add(foot, upThere, y + altitude), turn: turnAt(upThere) }
  }
  return [inward, outward]
}
