// Whole runs of the real overlay.
import { expect, test } from 'vitest'
import { createOverlay } from '../overlay/index.js'
import {
  createSimulation,
  formatSummary,
  runMovement,
  sizeFor,
  wander,
  type RunOptions,
  type SimulatedPeer,
  type View
} from './index.js'

function run(seed: number, options: RunOptions = {}, durationSeconds = 12) {
  const views: View[] = []
  const movement = wander({ peers: 30, durationSeconds, speed: 3, size: sizeFor(30, 50), seed: 1 })
  const settings = { seed, maxSpeed: 3.5, ...options.settings }
  const summary = runMovement(movement, { measureFrom: 8, onView: view => views.push(view), ...options, settings })
  return { summary, views }
}

test('one seed gives the same bytes, with every fault on, and another seed does not', () => {
  const options: RunOptions = {
    settings: { transport: 'webrtc', loss: 0.05, jitterMs: 20, blocked: 0.1, clockSkew: 0.01, uploadCap: 20_000 },
    partition: { from: 5, to: 7 },
    freeze: { from: 4, to: 6, share: 0.2 }
  }
  const output = (seed: number): string => JSON.stringify(run(seed, options))
  const first = output(7)
  expect(output(7)).toBe(first)
  expect(output(8).replace('"seed":8', '"seed":7')).not.toBe(first)
})

test('a calm run is measured as one, and writes the watched views at each whole second', () => {
  const { summary, views } = run(1, { watch: ['0'] })
  expect(summary.consistency.recall).toBeGreaterThan(0.98)
  expect(summary.drift.mean).toBeLessThan(0.5)
  expect(summary.joins).toMatchObject({ count: 29, unfinished: 0 })
  expect(summary.peerSeconds).toBe(30 * 4)
  expect(views.map(({ t, id }) => [t, id])).toEqual(Array.from({ length: 13 }, (_, t) => [t, '0']))
  expect(views[12].sees.length).toBeGreaterThan(0)
  expect(formatSummary(summary)).toMatch(/^30 peers, seed 1, measured from 8 s to 12 s\n {2}consistency +[\d.]+%/)
})

test('watching a run does not change it', () => {
  expect(run(1, { onView: undefined }).summary).toEqual(run(1).summary)
})

test('hardly any frame that has waited for its receiver wants an answer at once', () => {
  let [waited, late] = [0, 0]
  run(1, {
    createOverlay(options) {
      const overlay = createOverlay(options)
      const receive = overlay.receive.bind(overlay)
      overlay.receive = (now, link, frame) => {
        const wasIdle = overlay.deadline > now
        receive(now, link, frame)
        if (now === (options.host as SimulatedPeer).now) return
        waited++
        if (wasIdle && overlay.deadline <= now) late++
      }
      return overlay
    }
  })
  expect(waited).toBeGreaterThan(200)
  expect(late).toBeLessThan(waited / 200)
})

test('a partition costs recall, and its recovery is timed only if it heals', () => {
  const lasting = run(1, { partition: { from: 6, to: 100 }, measureFrom: 20 }, 24).summary
  expect(lasting.consistency.recall).toBeLessThan(0.7)
  expect(lasting.recoverySeconds).toBeNull()
  expect(run(1, { partition: { from: 8, to: 9 } }, 24).summary.recoverySeconds).toBeGreaterThanOrEqual(0)
})

test('a crash takes its share of the peers, who move and look no more', () => {
  const { summary, views } = run(1, { crash: { at: 5, share: 0.5 } })
  const survivors = views.filter(({ t }) => t === 12).length
  expect(Math.abs(survivors - 15)).toBeLessThan(8)
  expect(summary.peerSeconds).toBe(4 * survivors)
})

test.each<[RunOptions, string]>([
  [{ crash: { at: 12, share: 1 } }, 'would do nothing'],
  [{ watch: ['nobody'] }, 'cannot watch "nobody"'],
  [{ measureFrom: 12 }, 'nothing to measure'],
  [{ partition: { from: 20, to: 30 } }, 'would do nothing']
])('refuses %j', (options, message) => expect(() => run(1, options)).toThrow(message))

test('a script reaches each overlay, and the network counts what the overlay counts', () => {
  const sim = createSimulation()
  const [a, b] = [sim.add([0, 0, 0]), sim.add([10, 0, 0])]
  sim.runFor(5000)
  expect(a.overlay.sendToRange(a.now, Uint8Array.of(42))).toBe(true)
  sim.runFor(1000)
  expect(b.deliveries.map(({ from, payload }) => [from, [...payload]])).toEqual([[a.peerRecord.incarnation, [42]]])
  const sent = a.overlay.stats.bytesSent + b.overlay.stats.bytesSent
  expect(sim.usage().bytesPerPeerSecond.mean).toBeCloseTo(sent / 12, 2)

  const again = sim.restart(b, { position: [20, 0, 0] })
  sim.runFor(15_000)
  expect(sim.look(a).map(({ peerRecord }) => peerRecord)).toEqual([again.peerRecord])
  expect(() => b.overlay).toThrow('has gone')
})
