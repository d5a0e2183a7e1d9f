import { expect, onTestFinished, test } from 'vitest'
import { createSimulation } from './index.js'

test.each([false, true])('with shed: %s, the nearest peer runs an object or leaves it to a farther one', async shed => {
  const sim = createSimulation()
  onTestFinished(sim.close)
  const far = await sim.enterWorld()
  const near = await sim.enterWorld({ invite: far.invite, at: [30, 0, 0], shed })
  const { id } = await far.spawn({ position: [32, 0, 0], behaviours: [{ type: 'counter' }] })
  await sim.run(10)
  expect(far.object(id)!.authority).toBe(shed ? far.id : near.id)
  await far.leave()
  await sim.until(() => near.object(id)?.authority === near.id)
})
