import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Avatar } from '../motion/avatar.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import { tune } from '../tuning.js'
import type { Motion, WorldRules } from '../types.js'
import { Malformed, Reader, Writer } from './bytes.js'
import { MAX_POSE_BYTES, readPose, writePose } from './pose.js'

const within = (bound: number) => fc.double({ min: -bound, max: bound, noNaN: true })
const vector = (bound: number) => fc.tuple(within(bound), within(bound), within(bound))
const TOWN = { aoi: 50, maxSpeed: 10 }

function encode(rules: WorldRules, motion: Motion, hasPlace = true) {
  const tuning = tune(rules)
  const [avatar, pose, place, writer] = [
    new Avatar([0, 0, 0], rules.maxSpeed),
    new Pose(),
    new Place(),
    new Writer(200)
  ]
  avatar.move(1000, motion)
  avatar.sample(1000, pose)
  pose.stance = { ...pose.stance, animationSince: pose.stance.animation === 0 ? 0 : 1000 }
  place.gridX = Math.floor(motion.position[0] / tuning.gridMetres) + 0
  place.gridZ = Math.floor(motion.position[2] / tuning.gridMetres) + 0
  writePose(writer, tuning, 1000, pose, hasPlace ? place : undefined)
  return { tuning, pose, place, bytes: writer.view() }
}

test('any pose of any world comes back to the centimetre', () => {
  const rules = fc.record({ aoi: fc.constantFrom(1, 50, 100_000), maxSpeed: fc.constantFrom(0.1, 10, 250, 10_000) })
  const motions = fc.record(
    {
      position: vector(10_000_000),
      velocity: vector(20_000),
      acceleration: vector(1e6),
      orientation: fc.tuple(within(1), within(1), within(1), within(1)),
      angularVelocity: vector(30),
      animation: fc.nat(65_535)
    },
    { requiredKeys: ['position', 'velocity'] }
  )
  fc.assert(
    fc.property(rules, motions, fc.boolean(), (rules, motion, hasPlace) => {
      const { tuning, pose, place, bytes } = encode(rules, motion, hasPlace)
      const [read, readPlace, reader] = [new Pose(), new Place(), new Reader(bytes)]
      expect(readPose(reader, tuning, 1000, read, readPlace, hasPlace ? undefined : place)).toBe(hasPlace)
      expect(read).toEqual(pose)
      if (hasPlace) expect([readPlace.gridX, readPlace.gridZ]).toEqual([place.gridX | 0, place.gridZ | 0])
      expect(reader.isDone && bytes.length <= MAX_POSE_BYTES).toBe(true)
    }),
    { seed: 1, numRuns: 1000 }
  )
})

test('a pose has the same bytes in every release of this protocol version', () => {
  const walking = encode(TOWN, { position: [12.34, 0, -1], velocity: [0.5, 0, -3] }, false)
  expect(Buffer.from(walking.bytes).toString('hex')).toBe('0101d2049cff64d704')
  expect(encode(TOWN, { position: [1e6, 0, 1e6], velocity: [0, 0, 0] }, false).bytes).toHaveLength(6)
})

test('a speed beyond the limit is cut to it, and one that no revision allows is malformed', () => {
  const read = (speed: number) => {
    const { bytes } = encode({ ...TOWN, maxSpeed: 500, first: TOWN }, { position: [0, 0, 0], velocity: [speed, 0, 0] })
    const pose = new Pose()
    readPose(new Reader(bytes), tune(TOWN), 0, pose, new Place(), undefined)
    return pose.vx / 100
  }
  expect(read(tune(TOWN).topSpeed)).toBe(TOWN.maxSpeed)
  expect(() => read(tune(TOWN).topSpeed + 1)).toThrow(Malformed)
})
