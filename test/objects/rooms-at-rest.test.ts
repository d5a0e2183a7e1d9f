// What only keepers still hold comes back to those who are inside a container.
import { expect, test } from 'vitest'
import { sceneObjectId } from '../../src/wire/ids.js'
import { inSight, Stage, view, type Spot } from './stage.js'

/** Keepers that outlive the crashes. */
const FAR: Spot[] = [
  [900, 0],
  [910, 0],
  [920, 5],
  [930, 0],
  [940, 5],
  [950, 9]
]
const OUTDOORS: Spot = [-40, 0]
const HUT = { name: 'hut', position: [20, 2, 0], shape: 'none', shared: true }
const room = (name: string, side: number, more = {}) => ({
  name,
  parent: 'hut',
  container: true,
  shape: 'none',
  size: [side, 4, side],
  ...more
})

function staged(spots: Spot[], objects: object[]): Stage {
  return new Stage([...spots, ...FAR], { objects: { scene: { gravity: 9.81, objects: [HUT, ...objects] } as never } })
}

/** Three come to stand around x = 20, and crash when `act` is done and its work is stored. */
function abandon<T>(stage: Stage, act: (peer: Stage['peers'][0]) => T): T {
  const crew = [-1, 0, 1].map(z => stage.join([20 + z ** 2, z], 2))
  stage.wait(4)
  const result = act(crew[0])
  stage.wait(80)
  for (const peer of crew) stage.sim.crash(peer)
  stage.wait(20)
  return result
}

test("one who appears in a scene's room sees its objects as they were left", () => {
  const stage = staged([OUTDOORS], [room('room', 10), { name: 'lamp', parent: 'room', shared: true }])
  const lamp = sceneObjectId('lamp')
  abandon(stage, peer => peer.world.set(peer.now, lamp, { props: { lit: true } }))
  expect(view(stage.join([19, 1], 4), lamp).props.lit).toBe(true)
})

test.each([
  ['a booth', []],
  ['a closet of a booth', [room('closet', 5, { parent: 'booth' })]]
])('one who is in a hall finds what stood in %s that is removed', (_, closets) => {
  const hall: Spot[] = [
    [14, 6],
    [13, -6],
    [27, 6]
  ]
  const stage = staged(
    [...hall, OUTDOORS],
    [room('hall', 20), room('booth', 8, { parent: 'hall', shared: true }), ...closets]
  )
  const [founder] = stage.peers
  const chair = abandon(stage, peer => stage.spawn(peer, { position: [20, 1, 1] }))
  expect(stage.holders(chair)).toEqual([])
  founder.world.remove(founder.now, sceneObjectId('booth'))
  stage.wait(6)
  expect(inSight(founder)).toContain(chair)
})

test('one who goes from one room into the next finds what rests there', () => {
  const lobby: Spot[] = [
    [20, 9],
    [22, 10],
    [18, 10],
    [20, 12]
  ]
  const stage = staged([...lobby, OUTDOORS], [room('room', 10), room('lobby', 10, { position: [0, 0, 10] })])
  const [guest] = stage.peers
  const chair = abandon(stage, peer => stage.spawn(peer, { position: [20, 1, 1] }))
  expect(stage.holders(chair)).toEqual([])
  stage.walk([guest], [0, -6])
  stage.wait(4)
  expect(inSight(guest)).toContain(chair)
})

test('one who appears in a room with nobody outside sees its walls', () => {
  const stage = staged([], [room('room', 10)])
  const roof = abandon(stage, peer => stage.spawn(peer, { parent: sceneObjectId('hut'), position: [0, 2, 0] }))
  expect(stage.holders(roof)).toEqual([])
  const guest = stage.join([19, 1], 6)
  expect(stage.holders(roof).map(({ id }) => id)).toContain(guest.id)
})
