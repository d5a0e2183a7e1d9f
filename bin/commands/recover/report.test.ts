import { expect, test } from 'vitest'
import type { RecoveryReport } from '../../../src/world/index.js'
import { findingsOf } from './report.js'

const WHOLE: RecoveryReport = {
  isRunning: true,
  peers: 1,
  absentVoters: [],
  isComplete: true,
  uncovered: 0,
  records: 1,
  hearsay: 0,
  leftOut: 0,
  dropped: 0
}
const TORN: RecoveryReport = {
  isRunning: false,
  peers: 3,
  absentVoters: ['ann', 'bo'],
  isComplete: false,
  uncovered: 0.001,
  records: 40,
  hearsay: 5,
  leftOut: 2,
  dropped: 1
}

test('every field of a report shows in its words, and a small gap does not read as none', () => {
  for (const [field, value] of Object.entries(TORN)) {
    expect(findingsOf('Found:', { ...WHOLE, [field]: value }), field).not.toBe(findingsOf('Found:', WHOLE))
  }
  expect(findingsOf('Found:', TORN)).toMatch(/ann, bo[^]*For 1% of/)
})
