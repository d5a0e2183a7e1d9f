// The benchmarks at a tiny size, held to their targets for bytes and errors.
import { expect, test } from 'vitest'
import { dropBlocks } from '../../experiments/jobs/blocks.js'
import { editInCrowd } from '../../experiments/bench/simulated/crowd.js'
import { watcherTraffic } from '../../experiments/bench/simulated/elsewhere.js'
import { loadPhysics } from '../../sim/index.js'
import { MAX_TOPICS } from '../../src/world/index.js'

test('falling blocks cost a fraction of 48 bytes a frame, are seen within 5 cm, and end in agreement', async () => {
  const blocks = 40
  const result = dropBlocks({ blocks, viewers: 2, seed: 1, physics: await loadPhysics() })
  expect(result.download.mean).toBeGreaterThan(10 * result.idle.before)
  expect(result.download.most).toBeLessThan((blocks * 48 * 30) / 8)
  expect(result.upload.overMeanDownload).toBeLessThan(4)
  expect(result.error.meanMetres).toBeLessThan(0.05)
  expect(result.lagMs.most).toBeLessThanOrEqual(300)
  expect(result.restMetres).toBeLessThan(0.01)
  expect(result.idle.after).toBeLessThan(2 * result.idle.before)
})

test('ten times the objects in a container cost an outsider under a tenth more', () => {
  const options = { seed: 1, walkers: 2, seconds: 4, beyond: 'container' } as const
  const [few, many] = [3, 30].map(hidden => watcherTraffic({ ...options, hidden }).watcher)
  expect(Math.abs(many / few - 1)).toBeLessThan(0.1)
})

test('a crowd sees every edit, mostly by gossip', () => {
  const result = editInCrowd({ seed: 1, peers: 6, objects: 20, editsPerSecond: 5, seconds: 4 })
  expect(result).toMatchObject({ edits: 20, missed: 0, incomplete: 0 })
  expect(result.mostTopics).toBeLessThanOrEqual(MAX_TOPICS)
  expect(result.came.byGossip).toBeGreaterThan(0.5)
  expect(result.upload.most).toBeLessThan(3000)
})

test('in a town, gossip brings most edits first, and the tree leaves none to be repaired', () => {
  const town = { seed: 1, peers: 24, side: 130, objects: 60, editsPerSecond: 10, seconds: 4 }
  const { came, delayMs, ...result } = editInCrowd(town)
  expect(result).toMatchObject({ missed: 0, incomplete: 0 })
  expect(delayMs.most).toBeLessThanOrEqual(300)
  expect(came.byGossip).toBeGreaterThan(came.byNeighbour)
  expect(came.byNeighbour).toBeGreaterThan(0.05)
})

test('in a crowd of more peers than one has links, next to no edit needs repair', () => {
  const result = editInCrowd({ seed: 1, peers: 50, objects: 40, editsPerSecond: 15, seconds: 4 })
  expect(result).toMatchObject({ missed: 0, incomplete: 0 })
  expect(result.came.byRepair).toBeLessThan(0.002)
})
