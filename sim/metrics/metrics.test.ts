import { expect, test } from 'vitest'
import type { Overlay, Vector3 } from '../../overlay/index.js'
import { streamFor } from '../kernel/random.js'
import { Simulation } from '../engine/simulation.js'
import type { Peer } from '../engine/peer.js'
import { Consistency } from './consistency.js'
import { Grid } from './grid.js'
import { Histogram } from './histogram.js'
import { Recovery } from './recovery.js'

test('the grid finds what trying every point finds', () => {
  const random = streamFor(1, 'grid')
  const [xs, zs] = [1e6, -300].map(origin => Float64Array.from({ length: 500 }, () => origin + 600 * random()))
  const grid = new Grid(xs, zs, 50)
  xs.forEach((x, i) => {
    const expected = [...xs.keys()].filter(j => Math.hypot(xs[j] - x, zs[j] - zs[i]) <= 50)
    expect(grid.near(x, zs[i]).sort((a, b) => a - b)).toEqual(expected)
  })
})

test('a histogram has an exact mean and maximum, and quantiles within 1%', () => {
  const histogram = new Histogram()
  expect(histogram.spread).toEqual({ mean: null, p99: null, max: null })
  for (let value = 0; value <= 10_000; value++) histogram.add(value / 100)
  expect(histogram.spread).toMatchObject({ mean: 50, max: 100 })
  expect(Math.abs(histogram.quantile(0.5)! - 50)).toBeLessThanOrEqual(0.5)
})

test('recovery is timed to the start of three good samples in a row', () => {
  const recovery = new Recovery(10_000)
  const recalls = [0.5, 1, 0.99, 0.999, 1, 1, 0.2]
  recalls.forEach((recall, i) => recovery.wantsSample(10_000 + 1000 * i) && recovery.add(10_000 + 1000 * i, recall))
  expect(recovery.seconds).toBe(3)
})

test('consistency counts the missed, the misplaced, the distant and the long gone', () => {
  const views = new Map<string, Array<[Peer, Vector3]>>()
  const engine = new Simulation({ aoi: 50 }, ({ peerRecord }) => {
    const look = () =>
      (views.get(peerRecord.id) ?? []).map(([peer, position]) => ({
        peerRecord: peer.peerRecord,
        position,
        ageMs: 250
      }))
    return { deadline: Infinity, found() {}, look } as unknown as Overlay
  })
  const [a, b, distant, gone, justGone] = [0, 10, 500, 5, 5].map(x => engine.add([x, 0, 0], { via: 'found' }))
  engine.crash(gone)
  engine.runUntil(10_000)
  engine.crash(justGone)
  engine.add([1, 0, 0], { id: 'newcomer', via: 'found' })
  views.set(
    a.peerRecord.id,
    [b, distant, gone, justGone].map(peer => [peer, [10, 0, 2]])
  )
  const consistency = new Consistency(engine)
  expect(consistency.sample()).toEqual({ recall: 0.5, drift: 2 })
  expect(consistency.accuracy).toEqual({
    consistency: { recall: 0.5, ghosts: 0.5, pairs: 2 },
    drift: { mean: 2, p99: 2, max: 2 },
    updateAge: { mean: 0.25, p99: 0.25, max: 0.25 }
  })
})
