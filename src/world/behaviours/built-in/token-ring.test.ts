import { expect, test } from 'vitest'
import { seededRandom } from '../../../../overlay/index.js'
import { idleRing, pass, type Ring } from './token-ring.js'

function senders(ring: Ring, rounds: number): number[] {
  const order: number[] = []
  for (let hop = 0; hop < rounds * ring.waiting.length; hop++) {
    const before = ring.sender
    pass(ring)
    if (before === null && ring.sender !== null) order.push(ring.sender)
  }
  return order
}

test('a reservation lets an urgent station pass those that come before it', () => {
  const ring = { ...idleRing(5), waiting: [null, 0, 0, 3, 6] }
  expect(senders(ring, 12)).toEqual([1, 4, 3, 2])
})

test('every frame is sent in the end, and whoever raised the priority lowers it again', () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seededRandom(seed)
    const ring = idleRing(2 + (seed % 7))
    for (let hop = 0; hop < 100; hop++) {
      if (random() < 0.4) ring.waiting[Math.floor(random() * ring.waiting.length)] ??= Math.floor(8 * random())
      pass(ring)
    }
    senders(ring, 40)
    expect({ ...ring, at: 0 }).toEqual(idleRing(ring.waiting.length))
  }
})
