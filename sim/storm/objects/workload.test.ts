import { expect, test } from 'vitest'
import { createSharedWorld } from '../../../src/world/index.js'
import { loadPhysics, runStorm, type WorldFactory } from '../../index.js'

const SMALL = { peers: [8, 8], objects: [30, 30], durationSeconds: 25, settleSeconds: 25 } as const
const CLEAN_SEED = 26

test.each([6, 9])('objects weather storm %i', async seed => {
  const { violations, replay, tally } = runStorm(seed, { ...SMALL, physics: await loadPhysics() })
  expect(violations, replay).toEqual([])
  expect(tally?.present).toBeGreaterThan(0)
})

test('a clean storm gives each check something to work on', () => {
  const result = runStorm(CLEAN_SEED, SMALL)
  expect(result.violations).toEqual([])
  expect(Math.min(...Object.values<number>({ ...result.tally }))).toBeGreaterThan(0)
})

test('a seed replays its storm with objects', () => {
  const brief = { ...SMALL, durationSeconds: 5, settleSeconds: 0 }
  expect(runStorm(1, brief)).toEqual(runStorm(1, brief))
})

/** Says yes to edits, messages and grabs and does nothing, and keeps events to itself. */
const careless: WorldFactory = options => {
  const world = createSharedWorld(options)
  world.set = (_now, _id, _changes, done) => done?.()
  world.tell = (_now, _id, _message, _data, done) => done?.()
  world.grab = (_now, _id, done) => done?.()
  options.host.event = () => {}
  return world
}

test('a storm fails a careless world on each count', () => {
  const report = runStorm(CLEAN_SEED, SMALL, undefined, careless).violations.join('\n')
  for (const violation of [/lost the acknowledged edit/, /counter .* shows 0/, /the race for/, /missed event/]) {
    expect(report).toMatch(violation)
  }
})
