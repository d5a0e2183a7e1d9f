// Each knob moves the figure that it is there for.
import { expect, test } from 'vitest'
import { runMovement, wander, type Summary } from '../../sim/index.js'

const town = (parameters: Record<string, number>): Summary =>
  runMovement(wander({ peers: 30, durationSeconds: 16, speed: 3, size: 110, seed: 1 }), {
    measureFrom: 10,
    parameters,
    settings: { maxSpeed: 3.5 }
  })

const frames = (summary: Summary) => summary.framesPerPeerSecond.mean!
const bytes = (summary: Summary) => summary.bytesPerPeerSecond.mean!
const links = (summary: Summary) => summary.links.mean!
const missed = (summary: Summary) => 1 - summary.consistency.recall!
const usual = town({})

test.each([
  [{ heartbeatMs: 300 }, frames],
  [{ tickMs: 20 }, frames],
  [{ stray: 0.03 }, bytes],
  [{ nearLinks: 30 }, links],
  [{ minLinks: 20 }, links],
  [{ relays: 0 }, missed],
  [{ turns: 0 }, frames],
  [{ distanceScaling: 0 }, bytes],
  [{ piggyback: 0 }, frames]
])('%j raises its figure', (parameters, figure) => {
  expect(figure(town(parameters))).toBeGreaterThan(1.03 * figure(usual))
})

test('the timeouts follow a slow heartbeat, so that those who stand still stay in view', () => {
  const still = wander({ peers: 12, durationSeconds: 40, speed: 0, size: 30, seed: 1 })
  const slow = runMovement(still, { measureFrom: 15, parameters: { heartbeatMs: 10_000 } })
  expect(slow.consistency.recall).toBe(1)
  expect(slow.updateAge.max).toBeGreaterThan(8)
})

test('without its repair, a partition that outlasts the links never heals', () => {
  const recallWith = (partitionRepair: number) =>
    runMovement(wander({ peers: 12, durationSeconds: 40, speed: 0, size: 30, seed: 1 }), {
      partition: { from: 12, to: 28 },
      measureFrom: 36,
      parameters: { partitionRepair }
    }).consistency.recall
  expect(recallWith(1)).toBe(1)
  expect(recallWith(0)).toBeLessThan(0.7)
})

test.each([
  [{ relays: 2 }, 'relays must be 0 or 1'],
  [{ nearLinks: 2.5 }, 'nearLinks must be a whole number, from 0 to 48'],
  [{ looseness: 0 }, 'looseness must be from'],
  [{ constructor: 1 }, 'no parameter constructor; it has looseness, heartbeatMs']
])('%j is refused', (parameters, message) => {
  expect(() => town(parameters as never)).toThrow(message)
})
