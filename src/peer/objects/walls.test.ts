import { expect, onTestFinished, test } from 'vitest'
import { enterWorld } from '../../index.js'

test('an avatar does not glide through a wall while its thread is stalled', async () => {
  const peer = await enterWorld({ servePage: false, at: [0, 0, 0] })
  onTestFinished(() => peer.leave())
  await peer.spawn({ position: [0, 1, -4], size: [10, 2, 0.2], body: 'fixed' })
  peer.move({ position: [0, 0, 0], velocity: [0, 0, -15] })
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500)
  peer.move({ position: [0, 0, -7.5], velocity: [0, 0, -15] })
  expect(peer.avatar.position[2]).toBeCloseTo(-3.5, 1)
})
