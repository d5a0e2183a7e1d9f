import { expect, onTestFinished, test, vi } from 'vitest'
import { Events } from './listeners.js'
import { watchStorage } from './storage.js'

test('each trouble is told once while it comes and goes, and to the console if nobody listens', () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => logged.mockRestore())
  const events = new Events()
  const watch = watchStorage(events)
  const heard: string[] = []
  watch(0, { problem: 'quota', message: 'unheard' })
  events.on('storage', ({ message }) => heard.push(message))
  for (const seconds of [1, 2, 50, 100, 200]) {
    watch(1000 * seconds, { problem: 'disk', message: `at ${seconds}` })
    watch(1000 * seconds + 100, undefined)
  }
  expect([logged.mock.calls, heard]).toEqual([[['unheard']], ['at 1', 'at 200']])
})
