import { Vector3 } from 'three'
import { expect, test, vi } from 'vitest'
import { VorldError, type ObjectMotion, type Peer, type WorldObject } from '../../src/browser.js'
import { pieceOf } from '../../kit/three/survey.js'
import { Hand } from './hand.js'
import { Swing } from './swing.js'
import { REACH } from './targets.js'

const CHEST = new Vector3(0, 1.2, 0)
const BOX = { shape: 'box', worldRotation: [0, 0, 0, 1], props: {}, behaviours: [], parent: null }

function holding(answer = Promise.resolve()) {
  const [moves, releases, said]: [ObjectMotion[], ObjectMotion[], string[]] = [[], [], []]
  const crate = {
    ...BOX,
    id: 'crate',
    body: 'dynamic',
    worldPosition: [0, 0.5, -3],
    worldSize: [1, 1, 1],
    grab: () => answer,
    move: (motion: ObjectMotion) => moves.push(motion),
    release: (motion: ObjectMotion) => releases.push(motion)
  } as unknown as WorldObject
  const on = vi.fn<(name: string, listener: (object: WorldObject) => void) => void>()
  const hand = new Hand({ on, object: () => crate, groundAt: () => 0 } as unknown as Peer, text => said.push(text))
  hand.grab(crate)
  return { hand, moves, releases, said, lose: () => on.mock.calls[0][1](crate) }
}

test('what is held moves before the grab is answered: above the ground, within reach and short of walls', () => {
  const { hand, moves } = holding(new Promise(() => {}))
  const wall = { ...BOX, id: 'wall', body: 'fixed', worldPosition: [5, 2, 0], worldSize: [1, 4, 9] }
  const obstacles = [pieceOf(wall as unknown as WorldObject)]
  for (const goal of [new Vector3(0, -9, -3), new Vector3(0, 1.2, -99), new Vector3(9, 1.2, 0)]) {
    hand.carry(goal, CHEST, obstacles, 2)
  }
  const places = moves.map(({ position }) => position?.map(part => Math.round(part * 100) / 100 + 0))
  expect(places).toEqual([
    [0, 0.5, -3],
    [0, 1.2, -REACH],
    [4, 1.2, 0]
  ])
})

test('a grab that is refused, or lost, empties the hand and says why', async () => {
  const refused = holding(Promise.reject(new VorldError('taken', 'Taken.')))
  await vi.waitFor(() => expect(refused.said).toEqual(['Someone else got hold of it first.']))
  const robbed = holding()
  robbed.lose()
  expect(robbed.said).toEqual(['Someone else has taken it from you.'])
  for (const { hand, moves, releases } of [refused, robbed]) {
    hand.carry(CHEST, CHEST, [], 0.1)
    hand.release()
    expect([hand.held, moves, releases]).toEqual([undefined, [], []])
  }
})

test('a swing throws at its last speed, and drops what had come to rest', () => {
  const swing = new Swing()
  for (let ms = 0; ms <= 1000; ms += 20) swing.add(new Vector3(Math.max(0, ms - 500) / 100, 1, 0), ms)
  const forward = new Vector3(0, 0, -1)
  expect(swing.velocity(1010, forward).x).toBeCloseTo(10)
  expect(swing.velocity(1400, forward).length()).toBe(0)
})

test('a flick is as fast after a pause, and a slow page still throws', () => {
  const speedOf = (...samples: Array<[x: number, ms: number]>): number => {
    const swing = new Swing()
    for (const [x, ms] of samples) swing.add(new Vector3(x, 1, 0), ms)
    return swing.velocity(samples.at(-1)![1], new Vector3(0, 0, -1)).x
  }
  expect(speedOf([0, 0], [0, 5000], [0.3, 5030], [0.6, 5060])).toBeCloseTo(10)
  expect(speedOf([0, 0], [2, 200], [4, 400])).toBeCloseTo(10)
})
