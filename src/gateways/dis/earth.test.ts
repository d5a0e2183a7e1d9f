// Held against proj4js, of which only the conversion from latitude and longitude to Earth-centred metres is used.
import fc from 'fast-check'
import proj4 from 'proj4'
import { expect, test } from 'vitest'
import type { Pose, Vector3 } from '../../world/index.js'
import { add, angleBetween, directionOf, distance, dotOf, rotate, scaled, UPRIGHT, ZERO } from '../../model/maths.js'
import { geocentricOf, geodeticOf, mappingAbout, type Geodetic } from './earth.js'
import { attitudeOf, orientationOf } from './dead-reckoning.js'

const toGeocentric = proj4('WGS84', '+proj=geocent +datum=WGS84')
const theirs = ([latitude, longitude, altitude]: Geodetic): Vector3 =>
  toGeocentric.forward([longitude, latitude, altitude])
const within = (min: number, max: number) =>
  fc.integer({ min: 0, max: 1e6 }).map(step => min + ((max - min) * step) / 1e6)
const place = fc.tuple(within(-88, 88), within(-178, 178), within(-400, 12_000))
const nearby = fc.tuple(within(-0.2, 0.2), within(-0.2, 0.2), within(-100, 9000))
const still = (position: Vector3): Pose => ({ position, rotation: UPRIGHT, velocity: ZERO, spin: ZERO })
const check = <Values>(property: fc.IProperty<Values>): void => fc.assert(property, { seed: 1, numRuns: 300 })

/** North, east and up, by small steps. */
function axesAt(at: Geodetic): Vector3[] {
  const steps: Vector3[] = [
    [1e-3, 0, 0],
    [0, 1e-3, 0],
    [0, 0, 100]
  ]
  return steps.map(step => directionOf(add(theirs(add(at, step)), theirs(add(at, step, -1)), -1))!)
}

test('latitude, longitude and altitude agree to a tenth of a millimetre, both ways', () => {
  check(
    fc.property(place, at => {
      expect(distance(geocentricOf(at), theirs(at))).toBeLessThan(1e-4)
      expect(distance(theirs(geodeticOf(theirs(at))!), theirs(at))).toBeLessThan(1e-4)
    })
  )
  expect(geodeticOf(theirs([90, 0, 5]))![2]).toBeCloseTo(5, 4)
})

test('x is east, z is south, and y is the height over the origin however far off', () => {
  check(
    fc.property(place, nearby, (origin, step) => {
      const at = add(origin, step)
      const [north, east] = axesAt(origin)
      const foot = add(theirs([at[0], at[1], 0]), theirs([origin[0], origin[1], 0]), -1)
      const { position } = mappingAbout(origin).toWorld(still(theirs(at)))!
      expect(distance(position, [dotOf(foot, east), step[2], -dotOf(foot, north)])).toBeLessThan(1e-3)
    })
  )
})

test("Euler angles give an entity's heading, pitch and roll", () => {
  check(
    fc.property(place, within(-3, 3), within(-1.4, 1.4), within(-3, 3), (origin, heading, pitch, roll) => {
      const nose = (north: Vector3, east: Vector3, up: Vector3): Vector3[] => {
        const level = add(scaled(north, Math.cos(heading)), east, Math.sin(heading))
        const beam = add(scaled(east, Math.cos(heading)), north, -Math.sin(heading))
        const keel = add(scaled(level, Math.sin(pitch)), up, -Math.cos(pitch))
        const [sine, cosine] = [Math.sin(roll), Math.cos(roll)]
        return [
          add(scaled(level, Math.cos(pitch)), up, Math.sin(pitch)),
          add(scaled(beam, cosine), keel, sine),
          add(scaled(keel, cosine), beam, -sine)
        ]
      }
      const [forward, right, down] = nose(...(axesAt(origin) as [Vector3, Vector3, Vector3]))
      const angles: Vector3 = [
        Math.atan2(forward[1], forward[0]),
        Math.asin(-forward[2]),
        Math.atan2(right[2], down[2])
      ]
      const { rotation } = mappingAbout(origin).toWorld({ ...still(theirs(origin)), rotation: attitudeOf(angles) })!
      const expected = nose([0, 0, -1], [1, 0, 0], [0, 1, 0])
      expect(distance(rotate(rotation, [0, 0, -1]), expected[0])).toBeLessThan(1e-5)
      expect(distance(rotate(rotation, [1, 0, 0]), expected[1])).toBeLessThan(1e-5)
      expect(distance(orientationOf(attitudeOf(angles)), angles)).toBeLessThan(1e-6)
    })
  )
})

test('a pose comes back from the Earth as it went', () => {
  const vector = (reach: number) =>
    fc.tuple(within(-reach, reach), within(-reach / 100, reach / 100), within(-reach, reach))
  check(
    fc.property(
      fc.oneof(place, fc.constant('flat' as const)),
      vector(500_000),
      vector(300),
      vector(3),
      (origin, position, velocity, spin) => {
        const [mapping, rotation] = [mappingAbout(origin), attitudeOf(spin)]
        const back = mapping.toWorld(mapping.toEarth({ position, velocity, spin, rotation })!)!
        expect(
          distance(back.position, position) + distance(back.velocity, velocity) + distance(back.spin, spin)
        ).toBeLessThan(1e-3)
        expect(angleBetween(back.rotation, rotation)).toBeLessThan(1e-6)
      }
    )
  )
})

test('straight up has angles, and the far side and the centre of the Earth have no place', () => {
  const climbing = attitudeOf([0.4, Math.PI / 2, 1])
  expect(angleBetween(attitudeOf(orientationOf(climbing)), climbing)).toBeLessThan(1e-6)
  const mapping = mappingAbout([50, 8, 0])
  expect([theirs([-50, -172, 0]), [0, 0, 0] as Vector3].map(point => mapping.toWorld(still(point)))).toEqual([
    undefined,
    undefined
  ])
  expect(mapping.toEarth(still([9e6, 0, 0]))).toBeUndefined()
})
