// Ledger storms, on the real keepers and on ones with a bug planted.
import { afterEach, expect, test, vi } from 'vitest'
import { runStorm } from '../../sim/index.js'
import { firstConfig } from '../../src/wire/configurations.js'
import { Copies } from '../../src/keepers/ledger/copies.js'
import { LockTable } from '../../src/keepers/ledger/lock-table.js'
import { Ledger } from '../../src/keepers/ledger/ledger.js'
import type { Keepers } from '../../src/keepers/keepers.js'

const SMALL = { ledger: true, peers: [6, 8], durationSeconds: 15, settleSeconds: 25 } as const

afterEach(() => void vi.restoreAllMocks())

test.each([
  ['partition', 3],
  ['evening', 1],
  ['tabs', 'anyone'],
  ['backup', 1],
  ['recovery', 3],
  ['recovery', 'anyone']
] as const)('the ledger weathers a storm with the ordeal %s, and %s as keepers', (ordeal, keepers) => {
  const { violations, dealings } = runStorm(1, { ...SMALL, ordeal, keepers })
  expect(violations).toEqual([])
  expect(dealings?.transfers).toBeGreaterThan(20)
})

test('a storm fails keepers that ignore locks and versions', () => {
  vi.spyOn(LockTable.prototype, 'isFree').mockReturnValue(true)
  // Or the ledger would notice by itself, and stop.
  vi.spyOn(Copies.prototype, 'show').mockImplementation((_key, _certificate, done) => done('applied'))
  const { violations } = runStorm(1, { ...SMALL, ordeal: 'backup', keepers: 3 })
  expect(violations).toContainEqual(expect.stringMatching(/doubled|went to|payments|two transactions/))
})

test(
  'a storm fails keepers that found a silent shard anew, as the archive does, and commit after ten minutes',
  { tags: 'long' },
  () => {
    const tick = Reflect.get(Ledger.prototype, 'tick')
    vi.spyOn(Ledger.prototype, 'tick').mockImplementation(function (this: Ledger, stalledMs) {
      const keepers = Reflect.get(this, 'parts') as Keepers
      const { now } = keepers
      const { replicas } = this.shards
      const lost = replicas.all.find(({ raft }) => raft.isVoter && now - raft.heardAt > 600_000)
      if (lost) {
        replicas.retire(lost)
        replicas.found(firstConfig(lost.config.era, keepers.member, { ...lost.config, repairs: 1 }))
      }
      tick.call(this, stalledMs)
    })
    const { violations } = runStorm(1, { ...SMALL, ordeal: 'partition', keepers: 'anyone' })
    expect(violations).toContainEqual(expect.stringMatching(/two transactions wrote|is undone|payments|went to/))
  }
)
