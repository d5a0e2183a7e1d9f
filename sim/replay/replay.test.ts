import { expect, test } from 'vitest'
import { checkReplay, replayPage, runMovement, wander, type Frame } from '../index.js'

test('a replay shows who is missed in a partition, and keeps ids as text', () => {
  const options = { peers: 8, durationSeconds: 16, speed: 1, size: 30, seed: 1 }
  const movement = Object.assign(wander(options), { ids: Array.from({ length: 8 }, (_, i) => `</script>${i}`) })
  const frames: Frame[] = []
  runMovement(movement, { partition: { from: 8, to: 20 }, onFrame: frame => frames.push(frame) })
  expect(frames[8]).toMatchObject({ t: 8, missed: [], cells: { length: 8 } })
  expect(frames[16].missed.length).toBeGreaterThanOrEqual(2 * 2 * 7)
  expect(frames[16].links.length).toBeLessThan(frames[8].links.length)
  expect(replayPage(movement, 50, frames).split('</script>')).toHaveLength(2)
  expect(() => checkReplay(wander({ ...options, peers: 40_000 }))).toThrow('at most 500000')
})
