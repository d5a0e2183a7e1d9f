// The real peers and the real rules, on a simulated network with no waiting.
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createBot, createSimulation } from 'vorld/testing'
import * as behaviours from './behaviours.ts'
import { play, scoreOf } from './player.ts'

async function startGame() {
  const sim = createSimulation({ seed: 1, loss: 0.02 })
  onTestFinished(() => sim.close())
  const common = { behaviours: { ...behaviours } }
  const world = { scene: join(import.meta.dirname, '../world.yaml') }
  const { invite } = await sim.enterWorld({ ...common, world, data: 'founder', avatar: false })
  async function enter(name: string) {
    const peer = await sim.enterWorld({ ...common, invite, name, data: name, at: [0, 0, 0] })
    await play(peer)
    return peer
  }
  return { sim, enter }
}

test('a gem scores, others see that, and the score outlasts a crash', async () => {
  const { sim, enter } = await startGame()
  const [ann, bo] = [await enter('Ann'), await enter('Bo')]
  await createBot(ann).goTo([...ann.object('first-gem')!.worldPosition])
  await sim.until(() => bo.look().peers.map(scoreOf).includes(1))
  await sim.run(1)
  sim.crash(ann)
  expect(scoreOf((await enter('Ann')).avatar)).toBe(1)
})

test('the ghost takes a gem from whoever comes near', async () => {
  const { sim, enter } = await startGame()
  const ann = await enter('Ann')
  const bot = createBot(ann)
  await bot.goTo([...ann.object('first-gem')!.worldPosition])
  await sim.until(() => scoreOf(ann.avatar) === 1)
  await bot.goTo([0, 0, -10])
  await sim.run(10)
  expect(scoreOf(ann.avatar)).toBe(0)
})
