import { expect, test } from 'vitest'
import { sizeFor, wander, type WanderOptions } from './wander.js'

test('wanderers keep their speed, go where they said, turn, and stay at the stated density', () => {
  const size = sizeFor(400, 50)
  const movement = wander({ peers: 400, durationSeconds: 60, speed: 3, size, seed: 1 })
  const last = new Map<number, { x: number; z: number; vx: number; vz: number }>()
  let [steps, turns, worst] = [0, 0, 0]
  while (movement.nextMs !== Infinity) {
    movement.play({
      step(agent, x, z, vx, vz) {
        const before = last.get(agent)
        last.set(agent, { x, z, vx, vz })
        if (before === undefined) return
        steps++
        if (before.vx !== vx) turns++
        const jump = Math.hypot(before.x + before.vx / 10 - x, before.z + before.vz / 10 - z)
        worst = Math.max(worst, jump, Math.abs(Math.hypot(vx, vz) - 3))
      },
      exit: () => expect.unreachable()
    })
  }
  const all = [...last.values()]
  const neighbours = all.flatMap(a => all.filter(b => a !== b && Math.hypot(a.x - b.x, a.z - b.z) <= 50))
  expect(all).toHaveLength(400)
  expect(worst).toBeLessThan(1e-9)
  expect(turns / steps).toBeGreaterThan(0.4)
  expect(all.filter(({ x, z }) => Math.min(x, z) < -5 || Math.max(x, z) > size + 5)).toEqual([])
  expect(Math.abs(neighbours.length / 400 - 15)).toBeLessThan(2.5)
})

test('travellers go straight and stay inside, and with stays each who goes is replaced', () => {
  const options = {
    peers: 100,
    durationSeconds: 200,
    speed: 50,
    size: 1000,
    seed: 1,
    model: 'waypoints',
    staySeconds: 20
  } as const
  const movement = wander(options)
  const present = new Map<number, number>()
  let [steps, turns, exits, furthest] = [0, 0, 0, 0]
  while (movement.nextMs !== Infinity) {
    movement.play({
      step(agent, x, z, vx) {
        steps++
        if (present.get(agent) !== vx) turns++
        present.set(agent, vx)
        furthest = Math.max(furthest, Math.abs(x - 500), Math.abs(z - 500))
      },
      exit(agent) {
        exits++
        present.delete(agent)
      }
    })
  }
  expect(turns / steps).toBeLessThan(0.02)
  expect(furthest).toBeLessThan(505)
  expect(Math.abs(present.size - 100)).toBeLessThan(3)
  expect(Math.abs(exits - 975)).toBeLessThan(100)
  expect(() => wander({ ...options, peers: 100_000, staySeconds: 1 })).toThrow('more than 1000000 agents')
})

test('hot spots and a flash crowd gather their walkers, and a flock turns them one way', () => {
  const ending = (model: WanderOptions['model']) => {
    const movement = wander({ peers: 80, durationSeconds: 90, speed: 3, size: 200, seed: 1, model })
    const all: Array<{ x: number; z: number; vx: number; vz: number }> = []
    while (movement.nextMs !== Infinity)
      movement.play({ step: (agent, x, z, vx, vz) => (all[agent] = { x, z, vx, vz }), exit() {} })
    const pairs = all.flatMap(a => all.filter(b => a !== b && Math.hypot(a.x - b.x, a.z - b.z) < 20).map(b => [a, b]))
    const alignment = pairs.reduce((sum, [a, b]) => sum + (a.vx * b.vx + a.vz * b.vz) / 9, 0) / pairs.length
    return { pairs: pairs.length, alignment }
  }
  const [plain, spots, flash, flock] = (['wander', 'hotspots', 'flash', 'flock'] as const).map(ending)
  expect(spots.pairs).toBeGreaterThan(1.5 * plain.pairs)
  expect(flash.pairs).toBeGreaterThan(8 * plain.pairs)
  expect([plain.alignment < 0.2, flock.alignment > 0.6]).toEqual([true, true])
})

test.each([
  [60, 15.8],
  [8, 4]
])('in a run of %i s, 10,000 enter within %d s, and the first few are not swamped', (durationSeconds, within) => {
  const movement = wander({ peers: 10_000, durationSeconds, speed: 3, size: 1000, seed: 1 })
  const entered = new Map<number, number>()
  while (movement.nextMs <= 1000 * within) {
    const { nextMs } = movement
    movement.play({ step: agent => void entered.set(agent, entered.get(agent) ?? nextMs), exit: () => {} })
  }
  expect(entered.size).toBe(10_000)
  expect([...entered.values()].filter(ms => ms <= 500).length).toBeLessThan(150)
})
