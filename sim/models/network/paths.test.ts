import { expect, test } from 'vitest'
import { withDefaults, type Settings } from '../../kernel/settings.js'
import { HUB, Paths } from './paths.js'

/** On a line, 30 ms apart. Nobody lives in the middle. */
const places = { weights: [3, 0, 1], oneWayMs: Float32Array.of(5, 30, 90, 30, 5, 30, 90, 30, 5) }
const access = [{ delay: 1, share: 9 }, { delay: 200 }]
const ranks = Array.from({ length: 100 }, (_, rank) => rank)

function pathsFor(settings: Partial<Settings>, servers = 0): Paths {
  return Object.assign(new Paths(withDefaults(settings)), { servers })
}

test('even a hundred peers are dealt to places and classes by their weights, and to each independently', () => {
  const paths = pathsFor({ places, access })
  const counts = [6, 91, 205, 290].map(ms => ranks.filter(rank => paths.between(rank, HUB).latencyMs === ms).length)
  for (const [at, expected] of [67.5, 22.5, 7.5, 2.5].entries()) expect(Math.abs(counts[at] - expected)).toBeLessThan(3)
})

test('a server stands where the mean delay is least, and changes no path between peers', () => {
  const even = { ...places, weights: [1, 0, 1] }
  const [alone, served] = [pathsFor({ places: even, access }), pathsFor({ places: even, access }, 1)]
  expect(new Set(ranks.map(rank => served.between(0, rank + 1).latencyMs))).toEqual(new Set([31, 230]))
  expect(served.classOf(0)).toBeUndefined()
  expect(ranks.map(rank => served.between(1, rank + 1))).toEqual(ranks.map(rank => alone.between(0, rank)))
})
