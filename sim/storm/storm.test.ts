import { expect, test } from 'vitest'
import { createOverlay, type Overlay } from '../../overlay/index.js'
import { runStorm, type OverlayFactory } from '../index.js'

const SMALL = { peers: [12, 12], durationSeconds: 10, settleSeconds: 10 } as const

test.each([1, 2, 3, 4, 5])('the overlay weathers storm %i', seed => {
  const { violations, replay } = runStorm(seed)
  expect(violations, replay).toEqual([])
})

test('a seed replays its storm', () => {
  const result = runStorm(9, SMALL)
  expect(runStorm(9, SMALL)).toEqual(result)
  expect(result.faults).not.toEqual(runStorm(10, SMALL).faults)
  expect(result.replay).toBe('vorld storm --runs 1 --seed 9 --peers 12:12 --duration 10 --settle 10')
})

const planted =
  (plant: (overlay: Overlay) => void): OverlayFactory =>
  options => {
    const overlay = createOverlay(options)
    plant(overlay)
    return overlay
  }

test.each<[string, OverlayFactory, RegExp]>([
  [
    'overlooks someone',
    planted(overlay => {
      const look = overlay.look.bind(overlay)
      overlay.look = now => look(now).slice(1)
    }),
    /misses/
  ],
  [
    'misreads frames',
    planted(overlay => {
      const receive = overlay.receive.bind(overlay)
      overlay.receive = (now, link, frame) => receive(now, link, frame.subarray(0, 4))
    }),
    /garbage/
  ],
  ['takes no links', planted(overlay => (overlay.accept = () => undefined)), /is not placed/],
  ['throws', planted(overlay => (overlay.receive = () => expect.unreachable('planted'))), /^\d+\.\d s: .*planted/]
])('a storm fails an overlay that %s', (_, factory, violation) => {
  expect(runStorm(1, SMALL, factory).violations).toContainEqual(expect.stringMatching(violation))
})
