import { expect, test } from 'vitest'
import type { LedgerStatus } from '../../api/types.js'
import { Events } from './listeners.js'
import { watchLedger } from './ledger.js'

const RUNNING: LedgerStatus = { running: true, why: null, message: 'It runs.' }
const PAUSED: LedgerStatus = { running: false, why: 'no-quorum', message: 'It waits.' }
const FORKED: LedgerStatus = { running: false, why: 'forked', message: 'It has forked.' }

function watching() {
  const events = new Events()
  const [heard, watched]: [LedgerStatus[], boolean[]] = [[], []]
  const tell = watchLedger(events, isWatched => watched.push(isWatched))
  return { heard, watched, tell, listen: () => events.on('ledger', status => heard.push(status)) }
}

test('each change is told once, and a ledger that runs from the start is no news', () => {
  const { heard, tell, listen } = watching()
  listen()
  for (const status of [undefined, RUNNING, RUNNING, PAUSED, PAUSED, FORKED, RUNNING, { ...RUNNING }]) tell(status)
  expect(heard).toEqual([PAUSED, FORKED, RUNNING])
})

test('the ledger is watched only while someone listens, and a first listener hears of a pause that is on', () => {
  const { heard, watched, tell, listen } = watching()
  tell(PAUSED)
  expect(watched).toEqual([])
  for (let round = 0; round < 2; round++) {
    const stop = listen()
    tell(PAUSED)
    stop()
    tell(PAUSED)
  }
  expect(heard).toEqual([PAUSED, PAUSED])
  expect(watched).toEqual([true, false, true, false])
})
