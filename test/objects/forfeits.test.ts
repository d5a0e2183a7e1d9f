import { expect, test } from 'vitest'
import { Activity } from '../../sim/storm/objects/activity.js'
import { justHandedOn } from './stage.js'

test('a storm excuses a lost object only once the peer that has just handed it on is gone too', () => {
  const { stage, ada, id } = justHandedOn()
  const activity = new Activity(stage.sim, { count: 0, isClean: false, hasBodies: false, durationMs: 0 }, () => 0)
  const spawn = { isAcknowledged: true, isForfeit: false, edits: [] }
  activity['stage'].ledger.entries.set(id, spawn as never)

  activity.suffer(() => stage.holders(id).forEach(peer => stage.sim.crash(peer)))
  expect(spawn.isForfeit).toBe(false)
  activity.suffer(() => stage.sim.crash(ada))
  expect(spawn.isForfeit).toBe(true)
})
