import { expect, onTestFinished, test } from 'vitest'
import { createSimulation } from './index.js'

test("another's edit is told as it arrives, and a stream of them at most ten times a second", async () => {
  const sim = createSimulation()
  onTestFinished(() => sim.close())
  const host = await sim.enterWorld({ world: { scene: { objects: [{ name: 'board' }] } } })
  const guest = await sim.enterWorld({ invite: host.invite })
  const told: unknown[] = []
  guest.on('change', ({ object }) => told.push(object.props.n))
  await sim.run(2)
  const set = (n: number): void => void host.object('board')!.set({ props: { n } })
  for (let n = 0; n < 5; n++) {
    set(n)
    while (guest.object('board')!.props.n !== n) await sim.run(0.002)
    expect(told.splice(0)).toEqual([n])
    await sim.run(0.33)
  }
  for (let n = 10; n < 50; n++, await sim.run(0.05)) set(n)
  await sim.run(1)
  expect(told.length).toBeLessThanOrEqual(21)
  expect(told.at(-1)).toBe(49)
})
