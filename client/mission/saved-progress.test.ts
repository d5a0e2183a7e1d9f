import { expect, test } from 'vitest'
import type { Json, Transaction } from '../../src/browser.js'
import { SavedProgress } from './saved-progress.js'

/** `counter` is what version 0.1 left in the ledger; with none, the ledger is paused. */
function device(saves: Map<string, Json>, state: { canRead: boolean; counter?: number }): SavedProgress {
  const refused = (): Promise<never> => Promise.reject(new Error('unreachable'))
  return new SavedProgress(
    {
      id: 'ann.1',
      save: async (key, value) => void saves.set(key, value),
      saved: async key => (state.canRead ? (saves.get(key) ?? null) : refused()),
      transact: async run => {
        const count = (name: string): number | undefined => (name === 'ann/mission' ? state.counter : 0)
        return state.counter === undefined ? refused() : run({ count } as Transaction)
      }
    },
    4
  )
}

test('a device that could not read does not lower what another saved', async () => {
  const saves = new Map<string, Json>()
  await device(saves, { canRead: true }).reach(3)
  const state = { canRead: false }
  const blind = device(saves, state)
  expect([await blind.read(), blind.done]).toEqual([false, 0])
  await blind.reach(1)
  state.canRead = true
  expect([await blind.read(), blind.done]).toEqual([true, 3])
})

test('the old counter is carried over once the ledger can be read', async () => {
  const saves = new Map<string, Json>()
  const state: { canRead: boolean; counter?: number } = { canRead: true }
  const record = device(saves, state)
  await record.read()
  expect(saves.size).toBe(0)
  state.counter = 2
  await record.read()
  const later = device(saves, { canRead: true })
  await later.read()
  expect(later.done).toBe(2)
})
