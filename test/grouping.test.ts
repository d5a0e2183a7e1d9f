// The page's grouping, on a real peer.
import { expect, test } from 'vitest'
import { Edits } from '../client/build/edits.js'
import { spawnGroup } from '../client/build/grouping.js'
import type { WorldObject } from '../src/index.js'
import { startPeer } from '../src/testing/peers.js'

const rounded = (values: readonly number[]): string => values.map(value => Number(value.toFixed(3)) + 0).join()

test('a group keeps what its members were, nests, scales as one, and comes apart where it stands', async () => {
  const peer = await startPeer({ world: { scene: 'empty' } })
  let selected!: WorldObject
  const edits = new Edits(peer, object => (selected = object))
  const wall = { name: 'wall', size: [4, 3, 0.25], body: 'fixed' } as const
  await edits.place({ ...wall, size: [...wall.size], position: [0, 1.5, -4], props: { text: '$5 a night' } })
  expect(selected.name).toBe('wall')
  await edits.place({
    ...wall,
    size: [...wall.size],
    position: [2, 1.5, -2],
    rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2]
  })
  await edits.place({ name: 'bench', position: [0, 0.5, -2], behaviours: [{ type: 'seat', capacity: 2 }] })
  const roots = (): WorldObject[] => peer.look().objects.filter(({ parent }) => parent === null)
  const shapes = (): string[] =>
    peer
      .look()
      .objects.filter(({ shape }) => shape !== 'none')
      .map(({ worldPosition, worldRotation, worldSize, body, behaviours, props }) =>
        JSON.stringify([[worldSize, worldPosition, worldRotation].map(rounded), body, behaviours, props.text])
      )
      .sort()
  const group = (members: WorldObject[]): Promise<void> => edits.replace(members, () => spawnGroup(peer, members))
  const built = shapes()

  await group(roots().filter(({ name }) => name === 'wall'))
  await group(roots())
  expect([roots(), shapes()]).toEqual([[selected], built])
  await edits.change(selected, { scale: 2, position: [5, 3, 5], rotation: [0, 1, 0, 0] })
  const moved = shapes().map(shape => JSON.parse(shape)[0].slice(0, 2).join())
  expect(moved.map(shape => shape.slice(0, 3))).toEqual(['2,2', '8,6', '8,6'])
  await edits.ungroup(selected)
  expect(roots()).toHaveLength(2)
  expect(shapes().map(shape => JSON.parse(shape)[0].slice(0, 2).join())).toEqual(moved)

  for (let step = 0; step < 4; step++) await edits.history.undo()
  expect(roots()).toHaveLength(3)
  expect(shapes()).toEqual(built)
})
