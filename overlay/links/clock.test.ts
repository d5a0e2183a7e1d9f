import { expect, test } from 'vitest'
import { LinkClock } from './clock.js'

test.each([0, 0.001, -0.001])('a late frame is dated right after an hour, at a skew of %f', skew => {
  const clock = new LinkClock()
  const stampAt = (sentAt: number): number => (40_000 + Math.round(sentAt * (1 + skew))) & 0xffff
  for (let sentAt = 0; sentAt < 3_600_000; sentAt += 2000) clock.arrive(sentAt + 50, stampAt(sentAt))
  expect(Math.abs(clock.arrive(3_600_000 + 50 + 700, stampAt(3_600_000)) - 700)).toBeLessThan(10)
})

test('the round trip leaves out the time that an echo was held, and one slow echo hardly moves it', () => {
  const clock = new LinkClock()
  clock.echoed(65_536 + 400, 65_500, 336)
  expect(clock.roundTripMs).toBe(100)
  clock.echoed(70_000, (70_000 - 3000) & 0xffff, 0)
  expect(clock.roundTripMs).toBeLessThan(110)
})

test('a pause of the other clock is taken for delay only until the next echo', () => {
  const clock = new LinkClock()
  clock.arrive(1050, 1000)
  clock.echoed(1050, 950, 0)
  expect(clock.arrive(5050, 3500)).toBeGreaterThan(1400)
  clock.echoed(5050, 4950, 0)
  expect(clock.arrive(5150, 3600)).toBe(0)
})

test.each([5000, 17_000, 50_000])('the frames of a backlog of %i ms are dated right, after an echo too', lateMs => {
  const clock = new LinkClock()
  clock.arrive(1050, 1000)
  clock.echoed(1050, 950, 0)
  const now = 3050 + lateMs
  clock.arrive(now, 3000)
  clock.echoed(now, 2950, 0)
  expect(Math.abs(clock.arrive(now, 5000) - (lateMs - 2000))).toBeLessThan(150)
})

test('a queue that held up the first frames leaves the round trip once a quick frame comes', () => {
  const clock = new LinkClock()
  clock.arrive(3050, 1000)
  clock.echoed(3050, 950, 0)
  clock.arrive(4050, 4000)
  expect(Math.abs(clock.roundTripMs - 100)).toBeLessThan(10)
})
