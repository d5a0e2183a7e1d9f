import { expect, test } from 'vitest'
import { streamFor } from '../../kernel/random.js'
import { mean, quantile } from '../../metrics/statistics.js'
import { runMovement } from '../../run.js'
import { Player } from './player.js'
import { sessionsOf } from './sessions.js'
import { mostPresent, planVisits, type People } from './visits.js'
import { wander } from './wander.js'

const people: People = { peers: 1000, durationSeconds: 200, seed: 1 }

test.each([
  ['exponential', undefined, Math.LN2],
  ['weibull', 0.5, Math.LN2 ** 2 / 2],
  ['weibull', 2, (2 * Math.sqrt(Math.LN2)) / Math.sqrt(Math.PI)],
  ['pareto', 3, 2 * (2 ** (1 / 3) - 1)]
] as const)('%s sessions of shape %s have their mean and their median', (model, shape, median) => {
  const sessions = sessionsOf(streamFor(1, 'test'), model, shape)
  const draws = Array.from({ length: 40_000 }, () => sessions.whole())
  expect(mean(draws)).toBeCloseTo(1, 1)
  expect(quantile(draws, 0.5) / median).toBeCloseTo(1, 1)
})

test.each(['exponential', 'weibull', 'pareto'] as const)('%s churn is steady from the start', sessions => {
  const { visits } = planVisits({ ...people, staySeconds: 100, sessions })
  for (const fromMs of [10_000, 140_000]) {
    const exits = visits.filter(({ toMs }) => toMs >= fromMs && toMs < fromMs + 50_000).length
    expect(Math.abs(exits / 500 - 1)).toBeLessThan(0.2)
  }
})

test.each([
  [0.3, 30],
  [0.8, 30],
  [1, 1],
  [1, 1e6]
])('returns of %s after %s s keep the crowd at its size', (returns, awaySeconds) => {
  const { visits } = planVisits({ ...people, staySeconds: 20, returns, awaySeconds })
  for (const atMs of [15_000, 50_000, 190_000]) {
    const present = visits.filter(({ fromMs, toMs }) => fromMs <= atMs && atMs < toMs).length
    expect(Math.abs(present / people.peers - 1)).toBeLessThan(0.1)
  }
})

test('arrivals follow their schedule, and then nobody is replaced', () => {
  const arrivals = [
    { at: 20, rate: 50 },
    { at: 40, rate: 0 },
    { at: 100, rate: 5 }
  ]
  const open = { ...people, peers: 1, staySeconds: 10, arrivals }
  const { visits } = planVisits(open)
  const count = (from: number, to: number): number =>
    visits.filter(({ fromMs }) => fromMs >= 1000 * from && fromMs < 1000 * to).length
  expect([count(0, 20), count(40, 100)]).toEqual([1, 0])
  expect([count(20, 40) / 1000, count(100, 200) / 500]).toEqual([expect.closeTo(1, 0.7), expect.closeTo(1, 0.7)])
  expect(mostPresent(open) / 450).toBeCloseTo(1, 0.7)
})

test.each<[Partial<People>, string]>([
  [{ sessions: 'pareto' }, 'pareto sessions need a mean stay'],
  [{ staySeconds: 9, sessions: 'pareto', shape: 1 }, 'a shape above 1'],
  [{ staySeconds: 9, shape: 1 }, 'a shape needs'],
  [{ arrivals: [5, 2].map(at => ({ at, rate: 1 })) }, '2 s follows 5 s']
])('%j is refused', (given, cause) => expect(() => planVisits({ ...people, ...given })).toThrow(cause))

test('those who return keep their identity, and are seen again; exits are crashes by their share', () => {
  const churn = { peers: 12, durationSeconds: 30, seed: 1, staySeconds: 10, returns: 1, awaySeconds: 2 }
  const run = (crashes: number) => runMovement(wander({ ...churn, size: 60, speed: 3 }), { crashes })
  const [leaving, mixed, crashing] = [0, 0.5, 1].map(run)
  // Beside the 12 who are present, 2.4 are away at the start.
  expect(mixed.peers).toBeOneOf([14, 15])
  expect(mixed.joins.count).toBeGreaterThan(24)
  expect(leaving.consistency.recall).toBeGreaterThan(0.99)
  // Links to one that has crashed are held until they time out.
  expect(leaving.links.mean).toBeLessThan(mixed.links.mean!)
  expect(mixed.links.mean).toBeLessThan(crashing.links.mean!)
})

test('a player stands for much of the time, keeps to the square and its speed, and turns at one rate', () => {
  const player = new Player(streamFor(1, 'test'), 200, 5)
  const steps = Array.from({ length: 50_000 }, () => (player.step(), { x: player.x, vx: player.vx, vz: player.vz }))
  const speeds = steps.map(({ vx, vz }) => Math.hypot(vx, vz))
  const turns = steps.slice(1).flatMap(({ vx, vz }, at) => {
    const cosine = (vx * steps[at].vx + vz * steps[at].vz) / 25
    return speeds[at] > 4.999 && speeds[at + 1] > 4.999
      ? Math.round((180 / Math.PI) * Math.acos(Math.min(1, cosine)))
      : []
  })
  const shareOf = (degrees: number): number => mean(turns.map(turn => Number(turn === degrees)))
  expect(mean(speeds.map(speed => Number(speed === 0)))).toBeCloseTo(0.35, 0.7)
  expect(steps.filter(({ x }, at) => x < 0 || x > 200 || speeds[at] > 5.001)).toEqual([])
  expect(shareOf(18)).toBeGreaterThan(0.05)
  expect(shareOf(0) + shareOf(18)).toBeGreaterThan(0.95)
})

test('100,000 enter within 29 s, and never more than about 8,000 in a second', () => {
  const times = planVisits({ ...people, peers: 100_000 }).visits.map(({ fromMs }) => fromMs)
  expect(times.at(-1)).toBeLessThan(29_000)
  expect(times.slice(8100).every((ms, earlier) => ms - times[earlier] > 1000)).toBe(true)
})
