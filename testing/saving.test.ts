import { expect, onTestFinished, test } from 'vitest'
import { createSimulation } from './index.js'

const scene = { objects: [{ name: 'board', position: [0, 3, -8], behaviours: 'counter' }] }

test.each([1, 2, 3, 4].flatMap(seed => [[seed, 'leave'] as const, [seed, 'crash'] as const]))(
  'a count that all keepers saw is what each comes back to alone (seed %i, after a %s)',
  async (seed, end) => {
    const sim = createSimulation({ seed })
    onTestFinished(() => sim.close())
    const founder = await sim.enterWorld({ world: { scene }, data: 'founder', avatar: false })
    const { invite } = founder
    const enter = (index: number) => sim.enterWorld({ invite, data: `player ${index}`, at: [3 * index, 0, 5] })
    const players = [await enter(0), await enter(1), await enter(2), await enter(3)]
    await founder.leave()
    await sim.run(20)
    await players[0].object('board')!.tell('add', 7)
    await sim.until(() => players.every(player => player.object('board')!.props.count === 7))
    if (end === 'crash') await sim.run(1)
    for (const player of players) await (end === 'crash' ? sim.crash(player) : player.leave())

    for (const index of players.keys()) {
      const back = await enter(index)
      await sim.run(10)
      expect(back.object('board')!.props.count).toBe(7)
      await back.leave()
    }
  }
)
