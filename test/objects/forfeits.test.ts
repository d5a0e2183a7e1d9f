import { expect, test } from 'vitest'
import { ObjectWorkload } from '../../sim/storm/objects/workload.js'
import { justHandedOn } from './stage.js'

test('a storm excuses a lost object only once the peer that has just handed it on is gone too', () => {
  const { stage, ada, id } = justHandedOn()
  const workload = new ObjectWorkload(stage.sim, { count: 0, isClean: false, hasBodies: false, durationMs: 0 }, () => 0)
  const spawn = { isAcknowledged: true, isForfeit: false, edits: [] }
  workload['harness'].history.objects.set(id, spawn as never)

  workload.underFault(() => stage.holders(id).forEach(peer => stage.sim.crash(peer)))
  expect(spawn.isForfeit).toBe(false)
  workload.underFault(() => stage.sim.crash(ada))
  expect(spawn.isForfeit).toBe(true)
})
