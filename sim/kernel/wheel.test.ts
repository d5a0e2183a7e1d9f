import { expect, test } from 'vitest'
import { streamFor } from './random.js'
import { Wheel } from './wheel.js'

test('events fire at their time, and in the order given within it, however far ahead they were set', () => {
  const random = streamFor(1, 'wheel')
  const wheel = new Wheel()
  const due: number[] = []
  const fired: Array<[time: number, event: number]> = []
  const schedule = (): void => {
    // Multiples of 512 collide often, and fall on the edges of laps.
    const timeMs = 512 * Math.ceil((wheel.now + random() ** 3 * 40_000) / 512)
    wheel.schedule(timeMs, alarm, due.push(timeMs) - 1)
  }
  const alarm = {
    fire(event: number): void {
      fired.push([wheel.now, event])
      if (due.length < 20_000) schedule()
    }
  }
  for (let i = 0; i < 3000; i++) schedule()
  wheel.runUntil(400_000)
  expect(fired).toEqual(due.map((time, event) => [time, event]).sort((a, b) => a[0] - b[0]))
})

test('a run includes its last millisecond, and an event set in the past fires now', () => {
  const wheel = new Wheel()
  const fired: number[] = []
  const alarm = { fire: () => void fired.push(wheel.now) }
  wheel.schedule(10, alarm, 0)
  wheel.schedule(11, alarm, 0)
  wheel.runUntil(10)
  expect(fired).toEqual([10])
  wheel.schedule(3, alarm, 0)
  wheel.runUntil(11)
  expect(fired).toEqual([10, 10, 11])
})
