// Ledger storms, on the real keepers and on ones with a bug planted.
import { afterEach, expect, test, vi } from 'vitest'
import { runStorm } from '../../sim/index.js'
import { Voting } from '../../src/world/ledger/voting.js'

const SMALL = { ledger: true, peers: [6, 8], durationSeconds: 15, settleSeconds: 25 } as const

afterEach(() => void vi.restoreAllMocks())

test.each([1, 2])('the ledger weathers storm %i', seed => {
  const { violations, replay, dealings } = runStorm(seed, SMALL)
  expect(violations, replay).toEqual([])
  expect(dealings?.transfers).toBeGreaterThan(20)
})

test('a storm fails keepers that ignore locks and versions', () => {
  vi.spyOn(Voting.prototype, 'isFree').mockReturnValue(true)
  expect(runStorm(1, SMALL).violations).toContainEqual(expect.stringMatching(/doubled|went to|payments/))
})
