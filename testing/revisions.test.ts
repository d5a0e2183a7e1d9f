import { expect, onTestFinished, test } from 'vitest'
import { createSimulation } from './index.js'

test('a revision waits out a partition, and nobody is blamed for what they did meanwhile', async () => {
  const sim = createSimulation()
  onTestFinished(() => sim.close())
  const host = await sim.enterWorld({ world: { scene: { objects: [{ name: 'wall' }] } } })
  const guest = await sim.enterWorld({ invite: host.invite })
  const cheats: unknown[] = []
  host.on('cheat', cheat => cheats.push(cheat))
  sim.partition([guest])
  await host.revise({ scene: { objects: [{ name: 'wall', size: 2 }] }, teleports: false })
  await guest.teleport([20, 0, 0])
  await sim.run(1)
  expect(guest.world.revision).toBe(0)
  sim.heal()
  await sim.until(() => guest.world.revision > 0 && host.look().peers.at(0)?.position[0] === 20)
  expect([guest.object('wall')!.size, cheats]).toEqual([[2, 2, 2], []])
})
