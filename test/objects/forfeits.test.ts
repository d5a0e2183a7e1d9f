import { expect, test } from 'vitest'
import { Activity } from '../../sim/storm/objects/activity.js'
import { holding, Stage } from './stage.js'

test('a storm excuses a lost object only once the peer that has just handed it on is gone too', () => {
  const stage = new Stage([
    [0, 0],
    [400, 0],
    [410, 0],
    [420, 5],
    [430, 0],
    [440, 5]
  ])
  const [ada] = stage.peers
  const id = stage.spawn(ada)
  const activity = new Activity(stage.sim, { count: 0, isClean: false, hasBodies: false, durationMs: 0 }, () => 0)
  const spawn = { isAcknowledged: true, isForfeit: false, edits: [] }
  activity['stage'].ledger.entries.set(id, spawn as never)
  stage.sim.teleport(ada, [470, 0, 0])
  for (let step = 0; step < 200 && holding(ada, id); step++) stage.wait(0.1)
  expect(holding(ada, id)).toBeUndefined()

  activity.suffer(() => stage.holders(id).forEach(peer => stage.sim.crash(peer)))
  expect(spawn.isForfeit).toBe(false)
  activity.suffer(() => stage.sim.crash(ada))
  expect(spawn.isForfeit).toBe(true)
})
