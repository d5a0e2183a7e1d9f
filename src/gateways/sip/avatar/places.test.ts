import { expect, onTestFinished, test, vi } from 'vitest'
import { Keypad, type Place } from './places.js'

test('among many places, a number ends with its last possible digit, with #, or with a pause', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const places = Array.from({ length: 13 }, (_, at): Place => [`place ${at}`, [at, 0, 0]])
  const chosen: unknown[] = []
  const keypad = new Keypad(
    () => places,
    place => chosen.push(place?.[1][0])
  )
  for (const key of '0212#1#191') keypad.press(key)
  expect(chosen).toEqual([0, 2, 12, 1, undefined])
  vi.runAllTimers()
  expect(chosen.at(-1)).toBe(1)
})
