import { expect, test } from 'vitest'
import type { Avatar } from '../../api/types.js'
import { watchAvatars } from './avatars.js'

const at = (x: number, more: Partial<Avatar> = {}): Avatar[] => [
  {
    id: 'a',
    name: 'A',
    outfit: '',
    props: {},
    position: [x, 500, 0],
    velocity: [0, 0, 0],
    orientation: null,
    animation: 0,
    animationSeconds: x,
    ...more
  }
]

function eventsFor(views: Avatar[][]): string[] {
  const compare = watchAvatars(100)
  return views.map(view =>
    compare([0, 0, 0], view)
      .map(([name]) => name)
      .join()
  )
}

test('an avatar enters at the radius on the ground plane, and leaves only with the view', () => {
  const views = [at(110), at(99), at(101), at(99), at(119), [], at(110), at(100)]
  expect(eventsFor(views)).toEqual(['', 'enter', 'move', 'move', 'move', 'leave', '', 'enter'])
})

test('only a change is a move, and creeping adds up to one', () => {
  const turned: Partial<Avatar> = { orientation: [0, 1, 0, 0] }
  const views = [at(0), at(0), at(0.0006), at(0.0012), at(0.0012, turned), at(0.0012, { ...turned, name: 'B' })]
  expect(eventsFor(views)).toEqual(['enter', '', '', 'move', 'move', 'move'])
})
