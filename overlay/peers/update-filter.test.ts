import { expect, test } from 'vitest'
import { tune } from '../tuning.js'
import { UpdateFilter } from './update-filter.js'
import { KnownPeer } from './known.js'

test('refused sources are asked in turn, so a primary source that owes a place is among them', () => {
  const core = {
    now: 0,
    tuning: tune({ aoi: 50, maxSpeed: 10 }),
    self: new KnownPeer(2),
    outbox: { flushWithin: () => {} }
  }
  const updateFilter = new UpdateFilter(core as never)
  const known = new KnownPeer(1)
  const sources = Array.from({ length: 3 }, () => ({ isTrusted: true, bindings: [known], notices: [] }))
  Object.assign(known, { sources, refusedSources: sources, primary: sources[0], isCurrent: true })
  for (; core.now < 1500; core.now += 100) {
    known.pose.time = core.now
    updateFilter.sweep(known)
  }
  expect(sources.map(({ notices }) => notices.length > 0)).toEqual([true, true, true])
})
