// Small versions of the liars' benchmark.
import { expect, test } from 'vitest'
import type { Offence } from '../../overlay/index.js'
import type { Kind } from '../../experiments/bench/simulated/lies.js'
import { liarsInCrowd } from '../../experiments/bench/simulated/liars.js'

test.each<[Kind, Offence]>([
  ['forge', 'forgery'],
  ['speed', 'speed'],
  ['teleport', 'teleport'],
  ['frames', 'flood'],
  ['referrals', 'flood'],
  ['dials', 'flood']
])('a liar of the kind %s is dropped for %s, and nobody else is', (kind, offence) => {
  const options = { seed: 1, peers: 4, side: 20, liars: 1, kinds: [kind], onsetSeconds: 8, seconds: 1 }
  const { offences, honestBlamed, recall } = liarsInCrowd(options)
  expect([Object.keys(offences), honestBlamed, recall]).toEqual([[offence], 0, 1])
})

test('the honest see each other past those who omit, misplace them or say that they have left, and blame nobody for hearsay', () => {
  const kinds: Kind[] = ['omit', 'omit', 'omit', 'omit-some', 'drift', 'freeze', 'banish', 'goodbye']
  const result = liarsInCrowd({ seed: 1, peers: 56, side: 40, liars: 8, kinds, onsetSeconds: 4, seconds: 3 })
  expect(result.recall).toBeGreaterThan(0.99)
  expect(result.offences).toEqual({})
})

test('hundreds of made-up avatars from one link are neither shown nor passed on', () => {
  const result = liarsInCrowd({
    seed: 1,
    peers: 12,
    side: 30,
    liars: 1,
    kinds: ['phantoms'],
    onsetSeconds: 9,
    seconds: 1
  })
  expect([result.recall, result.phantoms]).toEqual([1, 0])
})
