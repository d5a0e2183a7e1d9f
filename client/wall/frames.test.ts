// From a leader's moments to what screens draw, with no network between.
import fc from 'fast-check'
import { Object3D } from 'three'
import { expect, test } from 'vitest'
import { pieceOf, type Piece } from '../../kit/three/survey.js'
import { blank, file, joined } from '../../kit/three/surveyor.js'
import type { Avatar, Vector3, WorldObject } from '../../src/browser.js'
import type { Moment } from '../scene/stage.js'
import { Feed, MAX_LAG_MS } from './feed.js'
import { LeaderClock } from './leader-clock.js'
import { Playback } from './playback.js'
import type { Frame } from './protocol.js'
import { Recorder } from './recorder.js'

function piece(id: string, x: number, props = {}): Piece {
  const place = { worldPosition: [x, 0, 0], worldRotation: [0, 0, 0, 1], worldSize: [1, 1, 1] }
  const object = { id, shape: 'box', container: false, body: null, parent: null, behaviours: [], props, ...place }
  return pieceOf(object as unknown as WorldObject)
}

function avatar(position: Vector3, velocity: Vector3): Avatar {
  return {
    id: 'a',
    name: 'Ann',
    outfit: '',
    props: {},
    position,
    velocity,
    orientation: null,
    animation: 0,
    animationSeconds: 9
  }
}

function surveyOf(pieces: Piece[]) {
  const found = blank()
  for (const one of pieces) file(one, found)
  return found
}

function momentAt(
  ms: number,
  moving: Piece[],
  { still = blank(), ...rest }: Partial<Moment> & { still?: ReturnType<typeof blank> } = {}
): Moment {
  return {
    clock: ms / 1000,
    origin: [0, 0, 0],
    avatars: [],
    lit: [],
    gates: [],
    survey: joined(still, surveyOf(moving)),
    ...rest
  }
}

const sent = (frame: Frame): Frame => JSON.parse(JSON.stringify(frame))
const drawn = (pieces: readonly Piece[]) =>
  pieces.map(({ object, position, appearance }) => JSON.stringify([object.id, position, appearance])).sort()
const newRecorder = () => new Recorder(({ name }) => name)

function played(moments: Moment[]): Playback {
  const [recorder, playback] = [newRecorder(), new Playback()]
  for (const [at, moment] of moments.entries()) {
    const [changes, keyFrame] = recorder.record(moment, new Object3D())
    playback.push(sent(at === 0 ? keyFrame() : changes))
  }
  return playback
}

test("a screen has the leader's pieces in every frame that it gets, whenever it comes and however long it stalls", () => {
  const props = fc.constantFrom({}, { color: 'red' }, { text: 'Hi', opacity: 0 }, { light: 'point' })
  const things = fc.uniqueArray(fc.tuple(fc.nat(6), fc.nat(3), props), { selector: ([id]) => id })
  const step = fc.record({
    moving: things,
    still: fc.option(things),
    stalls: fc.boolean(),
    ms: fc.constantFrom(30, 900, 2100)
  })
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 30 }), fc.nat(5), (steps, comesAt) => {
      const [recorder, feed, playback] = [newRecorder(), new Feed(), new Playback()]
      let [nowMs, receivedMs, still] = [0, -Infinity, blank()]
      for (const [at, { moving, still: changed, stalls, ms }] of steps.entries()) {
        if (changed) still = surveyOf(changed.map(([id, x, some]) => piece(`still${id}`, x, some)))
        const moment = momentAt(
          (nowMs += ms),
          moving.map(([id, x, some]) => piece(`${id}`, x, some)),
          { still }
        )
        const [changes, keyFrame] = recorder.record(moment, new Object3D())
        if (at < comesAt) continue
        if (!stalls) feed.ack(receivedMs)
        const kind = feed.next(changes.ms, 0)
        if (!kind) continue
        receivedMs = changes.ms
        playback.push(sent(kind === 'key' ? keyFrame() : changes))
        const { survey } = playback.at(changes.ms)!
        for (const list of ['still', 'moving', 'signs', 'lamps'] as const)
          expect(drawn(survey[list])).toEqual(drawn(moment.survey[list]))
      }
    }),
    { seed: 1 }
  )
})

test('between frames a screen interpolates, but not along a teleport; after the last it holds', () => {
  const xs = [0, 4, 500]
  const playback = played(xs.map((x, at) => momentAt(1000 + 100 * at, [piece('box', x)], { origin: [x, 0, 0] })))
  const shown = (ms: number) => {
    const shot = playback.at(ms)
    return shot && [shot.origin[0], shot.survey.moving[0].position[0], shot.clock]
  }
  expect([999, 1025, 1150, 9000].map(shown)).toEqual([undefined, [1, 1, 1.025], [4, 4, 1.15], [500, 500, 1.2]])
})

test('what is at rest is not sent again, and a screen that comes late learns which way an avatar last went', () => {
  const [recorder, playback] = [newRecorder(), new Playback()]
  const record = (ms: number, velocity: Vector3) =>
    recorder.record(momentAt(ms, [piece('box', 1)], { avatars: [avatar([0, 0, 0], velocity)] }), new Object3D())
  record(0, [-1, 0, 0])
  record(30, [0, 0, 0])
  const [{ moving, avatars }, keyFrame] = record(60, [0, 0, 0])
  expect([...moving.rows, ...avatars.rows]).toEqual([])
  playback.push(sent(keyFrame()))
  expect(playback.at(60)!.avatars).toMatchObject([{ name: 'Ann', orientation: [0, 0.70711, 0, 0.70711] }])
})

test('a stalled screen is sent nothing more, and a key frame once it has caught up', () => {
  const feed = new Feed()
  expect([0, 30, MAX_LAG_MS + 30, MAX_LAG_MS + 60].map(ms => feed.next(ms, 0))).toEqual([
    'key',
    'changes',
    'changes',
    undefined
  ])
  feed.ack(MAX_LAG_MS + 30)
  expect([9000, 9030, 9060].map(ms => feed.next(ms, 5_000_000))).toEqual(['key', 'changes', undefined])
})

test("the quickest round trip sets a screen's clock", () => {
  const clock = new LeaderClock()
  for (const [screenMs, out, back] of [
    [0, 90, 2],
    [100, 1, 1],
    [200, 3, 60]
  ])
    clock.hear({ screenMs, leaderMs: 5000 + screenMs + out }, screenMs + out + back)
  expect(clock.at(300)).toBe(5300)
})
