import { expect, test } from 'vitest'
import { UPRIGHT, ZERO } from '../../model/maths.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import { Drive } from './drive.js'
import { keyframeAt } from './keyframe.js'
import { Poses } from './poses.js'
import { Track } from './track.js'

const poseAt = (x: number, speed = 0): Pose => ({
  position: [x, 0, 0],
  rotation: UPRIGHT,
  velocity: [speed, 0, 0],
  spin: ZERO
})
const xOf = ({ position }: Pick<Pose, 'position'>): number => position[0]

/** A second has passed since time 0. The object's records put it at x = 5. */
function createPoses(placeBasis = 0) {
  const parts = { now: 1000, gravity: 10, drives: new Map<LiveObject, Drive>(), tracks: new Map<LiveObject, Track>() }
  const object = { anchor: poseAt(5), scale: 1, placeBasis } as LiveObject
  return { ...parts, poses: new Poses(parts as never), object }
}

test('an object is where its records put it, unless this peer drives it, and its parts go with it', () => {
  const { poses, drives, object } = createPoses()
  const part = { anchor: poseAt(1), scale: 1, parent: object } as LiveObject
  expect([poses.shown(object, 1000), poses.latest(object), poses.latestFrame(part)].map(xOf)).toEqual([5, 5, 6])
  drives.set(object, new Drive(keyframeAt(0, poseAt(0, 2)), 10))
  expect([poses.shown(object, 1000), poses.latest(object), poses.latestFrame(part)].map(xOf)).toEqual([2, 2, 3])
})

test("another peer's motion is shown late, and acted on as it is now", () => {
  const { poses, tracks, object } = createPoses()
  tracks.set(object, new Track(undefined, keyframeAt(0, poseAt(0, 2)), 250))
  expect([poses.shown(object, 1000), poses.latest(object), poses.settled(object)].map(xOf)).toEqual([1.5, 2, 2])
})

test('until a hand answers an edit, viewers show the hand, and whoever acts goes by the edit', () => {
  const { poses, tracks, object } = createPoses(7)
  const track = Object.assign(new Track(undefined, keyframeAt(0, poseAt(1)), 250), { basisAtEdit: 0 })
  const seen = (): number[] => [poses.shown(object, 1000), poses.settled(object), poses.forEdit(object)].map(xOf)
  tracks.set(object, track)
  expect(seen()).toEqual([1, 5, 5])
  // An answer to an earlier edit shows that the hand is there, but would undo the last one.
  track.basis = 6
  expect(seen()).toEqual([1, 5, 1])
  track.basis = 7
  expect(seen()).toEqual([1, 1, 1])
})
