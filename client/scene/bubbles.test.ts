import { expect, test } from 'vitest'
import { placeBubble, type Bubble } from './bubbles.js'

test('bubbles stay on the screen, and stack where they would overlap, for as long as there is room', () => {
  const placed: Bubble[] = []
  for (const x of [0, 150, 900, 200, 120])
    placed.push(placeBubble({ x, y: 200, width: 200, height: 60 }, placed, [800, 500]))
  expect(placed.map(({ x, y }) => `${x},${y}`)).toEqual(['104,200', '150,136', '696,200', '200,72', '120,200'])
})
