import { expect, test } from 'vitest'
import { streamFor } from '../../kernel/random.js'
import { FramePool } from './frames.js'

test('frames keep their bytes while the arena grows and blocks are reused', () => {
  const random = streamFor(1, 'frames')
  const pool = new FramePool()
  const held: Array<{ handle: number; frame: Uint8Array }> = []
  for (let i = 0; i < 5000; i++) {
    const frame = new Uint8Array(Math.floor(2 ** (random() * 12)) - 1).fill(i)
    held.push({ handle: pool.store(frame), frame })
    if (random() < 0.6) pool.release(held.splice(Math.floor(random() * held.length), 1)[0].handle)
  }
  expect(held.filter(({ handle, frame }) => !Buffer.from(frame).equals(pool.view(handle)))).toEqual([])
})

test('a steady flow needs no more room than its first frame', () => {
  const pool = new FramePool()
  for (let i = 0; i < 1000; i++) pool.release(pool.store(new Uint8Array(90)))
  expect(pool.footprint).toBe(128)
})
