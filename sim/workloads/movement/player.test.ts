import { expect, test } from 'vitest'
import { seededRandom } from '../../../overlay/index.js'
import { Player } from './player.js'

test('players stay spread over their square', () => {
  const random = seededRandom(1)
  const players = Array.from({ length: 1000 }, () => new Player(random, 300, 5))
  for (const player of players) for (let step = 0; step < 1200; step++) player.step()
  const inMiddle = players.filter(({ x, z }) => Math.abs(x - 150) < 75 && Math.abs(z - 150) < 75).length
  expect(inMiddle / players.length).toBeGreaterThan(0.2)
  expect(inMiddle / players.length).toBeLessThan(0.32)
})
