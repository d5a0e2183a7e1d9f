import { expect, test } from 'vitest'
import { Hearing } from './hearing.js'
import { Known } from './known.js'

test('sources that were passed over are asked in turn, so a speaker that owes a place is among them', () => {
  const core = { now: 0, outbox: { flushWithin: () => {} } }
  const hearing = new Hearing(core as never)
  const known = new Known(1)
  const sources = Array.from({ length: 3 }, () => ({ isTrusted: true, heard: [known], notices: [] }))
  Object.assign(known, { sources, unheard: sources, speaker: sources[0], isCurrent: true })
  for (; core.now < 1500; core.now += 100) {
    known.pose.time = core.now
    hearing.sweep(known)
  }
  expect(sources.map(({ notices }) => notices.length > 0)).toEqual([true, true, true])
})
