// A container hides its inside from outside, and the outside from inside.
import { expect, test, vi } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import { zoneOf } from '../../src/wire/ids.js'
import { circle } from '../protocol/scenes.js'
import { wiringOf, expectNear, inSight, Stage, view, type Spot } from './stage.js'

const OUTSIDE: Spot[] = [
  [0, 0],
  [0, 10]
]
const INSIDE: Spot[] = [
  [18, 0],
  [22, 2]
]

/** A house from 15 to 25 m along x, with two peers outside it and two inside. */
function house() {
  const stage = new Stage([...OUTSIDE, ...INSIDE])
  const [ada] = stage.peers
  const root = ada.world.spawn(ada.now, { position: [20, 2, 0], shape: 'none' })
  const roof = ada.world.spawn(ada.now, { parent: root, position: [0, 2, 0], size: [10, 0.1, 10] })
  const room = ada.world.spawn(ada.now, { parent: root, container: true, shape: 'none', size: [10, 4, 10] })
  stage.wait(5)
  const avatars = (peer: SimulatedPeer): string[] =>
    stage.sim
      .look(peer)
      .map(({ id }) => id)
      .sort()
  const things = (peer: SimulatedPeer): string[] => inSight(peer).filter(id => ![root, roof, room].includes(id))
  return { stage, root, roof, room, avatars, things }
}

test('objects and their events are hidden both ways, and the shell is seen from both sides', () => {
  const { stage, root, roof, room, things } = house()
  const [ada, , cy, di] = stage.peers
  const tree = stage.spawn(ada, { position: [10, 0, 0] })
  const chair = stage.spawn(cy, { position: [20, 0.5, 0] })
  const lamp = stage.spawn(ada, { parent: room })
  const indoors = [chair, lamp].sort()
  expect(stage.peers.map(things)).toEqual([[tree], [tree], indoors, indoors])
  for (const peer of stage.peers) expect(inSight(peer)).toEqual(expect.arrayContaining([root, roof, room]))

  ada.world.emit(ada.now, tree, 'rustled')
  cy.world.emit(cy.now, chair, 'creaked')
  ada.world.set(ada.now, roof, { props: { colour: 'red' } })
  stage.wait(3)
  expect(stage.peers.map(({ events }) => events.map(({ name }) => name).join())).toEqual([
    'rustled',
    'rustled',
    'creaked',
    'creaked'
  ])
  expect(view(di, roof).props).toEqual({ colour: 'red' })
})

test('avatars and chat are hidden both ways', () => {
  const { stage, avatars } = house()
  expect(stage.peers.map(avatars)).toEqual([['1'], ['0'], ['3'], ['2']])
  stage.peers.forEach((peer, index) => peer.overlay.sendToRange(peer.now, Uint8Array.of(0, index)))
  stage.wait(2)
  expect(stage.peers.map(({ deliveries }) => deliveries.map(({ payload }) => payload[1]))).toEqual([[1], [0], [3], [2]])
})

test('whoever walks in sees the inside, and the outside again after walking out', () => {
  const { stage, avatars, things } = house()
  const [ada, bo, cy] = stage.peers
  const [tree, chair] = [stage.spawn(bo), stage.spawn(cy, { position: [20, 0.5, 0] })]
  stage.walk([ada], [17, 0])
  stage.wait(2)
  expect([things(ada), avatars(ada), avatars(bo)]).toEqual([[chair], ['2', '3'], []])
  stage.walk([ada], [-7, 0])
  stage.wait(2)
  expect([things(ada), avatars(ada), avatars(cy)]).toEqual([[tree], ['1'], ['3']])
})

test('an object that is carried in and out changes sides', () => {
  const { stage, things } = house()
  const [ada] = stage.peers
  const id = stage.spawn(ada, { position: [1, 1, 0] })
  for (const [way, seen] of [
    [18, [1, 0, 1, 1]],
    [-18, [1, 1, 0, 0]]
  ] as const) {
    ada.world.grab(ada.now, id)
    stage.walk([ada], [way, 0], 6, () => ada.world.move(ada.now, id, { position: [ada.position[0] + 1, 1, 0] }))
    ada.world.release(ada.now, id)
    stage.wait(4)
    expect(stage.peers.map(peer => things(peer).length)).toEqual(seen)
    for (const peer of stage.peers.filter((_, index) => seen[index]))
      expectNear(view(peer, id).position, [ada.position[0] + 1, 1, 0])
  }
  expect(ada.lost).toEqual([])
})

test('when the house is removed, those who were in it are outside, with what stood there', () => {
  const { stage, root, avatars } = house()
  const [ada, , cy] = stage.peers
  const chair = stage.spawn(cy, { position: [20, 0.5, 0] })
  ada.world.remove(ada.now, root)
  stage.wait(15)
  expect(avatars(ada)).toEqual(['1', '2', '3'])
  expect(stage.peers.map(inSight)).toEqual(stage.peers.map(() => [chair]))
})

test('avatars that move about inside cost an outsider no more than if they stood still', () => {
  const { stage } = house()
  const [ada, , cy, di] = stage.peers
  const received = (action: () => void): number => {
    const before = ada.traffic.received
    action()
    return ada.traffic.received - before
  }
  // Their circles then stay clear of the walls.
  for (const peer of [cy, di]) stage.sim.teleport(peer, [20, 0, 0])
  stage.wait(10)
  const still = received(() => stage.wait(20))
  expect(received(() => circle(stage.sim, [cy, di], 20))).toBeLessThan(1.5 * still)
})

test('keepers list what rests in a container to one who enters it, and not to one who passes by', () => {
  const { stage, room } = house()
  const [, bo, cy] = stage.peers
  stage.join([20, -3], 2)
  const id = cy.world.spawn(cy.now, { position: [20, 1, 1] })
  stage.wait(4)
  const {
    restorer,
    regionLoader,
    keepers: { shardReader }
  } = wiringOf(bo)
  const [bringBack, list] = [vi.spyOn(restorer, 'bringBack'), vi.spyOn(shardReader, 'list')]
  stage.sim.teleport(bo, [18.75, 0, 6.25])
  // It listed these tiles before the house was built.
  regionLoader['visits'].clear()
  stage.wait(3)
  const asked = () => list.mock.calls.map(([{ prefix, zones }]) => [prefix, zones])
  expect(asked()).toContainEqual(['o/0,0/', { only: [], skipped: [zoneOf(room)] }])
  expect(bringBack.mock.calls.flatMap(([keys]) => keys).filter(key => key.endsWith(id))).toEqual([])
  list.mockClear()
  stage.sim.teleport(bo, [18.75, 0, 4])
  stage.wait(3)
  expect(asked()).toContainEqual(['o/0,0/', { only: [zoneOf(room)], skipped: [] }])
})

test('one who saw a container built asks for its inside on entering', () => {
  const { stage, room } = house()
  const [, bo] = stage.peers
  stage.sim.teleport(bo, [18.75, 0, 6.25])
  stage.wait(3)
  const list = vi.spyOn(wiringOf(bo).keepers.shardReader, 'list')
  stage.sim.teleport(bo, [18.75, 0, 4])
  stage.wait(3)
  expect(list.mock.calls.map(([{ prefix, zones }]) => [prefix, zones?.only])).toContainEqual(['o/0,0/', [zoneOf(room)]])
})

test('one who is inside fetches nothing that rests outside, where those who are outside look after it', () => {
  const { stage } = house()
  const [ada] = stage.peers
  stage.join([-5, 5], 2)
  stage.join([5, -5], 2)
  const tree = stage.spawn(ada, { position: [-20, 0, -20] })
  stage.wait(5)
  const guest = stage.join([16, -4])
  // A newcomer is outside until it has learnt of the house. Then it hands the tree on, and forgets it.
  stage.wait(70)
  expect(wiringOf(guest).store.objects.has(tree)).toBe(false)
  const bringBack = vi.spyOn(wiringOf(guest).restorer, 'bringBack')
  stage.wait(300)
  expect(bringBack).toHaveBeenCalled()
  expect(bringBack.mock.calls.flatMap(([keys]) => keys).filter(key => key.endsWith(tree))).toEqual([])
})

test('a grab that is never granted does not put an object indoors', () => {
  const { stage, things } = house()
  const [ada, bob] = stage.peers
  const id = stage.spawn(ada, { position: [13, 0.5, 0], shared: true })
  stage.wait(5)
  vi.spyOn(wiringOf(bob).requestQueue, 'ask').mockReturnValue()
  bob.world.grab(bob.now, id)
  bob.world.move(bob.now, id, { position: [17, 0.5, 0], velocity: [0.1, 0, 0] })
  stage.wait(6, () => expect(stage.peers.slice(2).flatMap(things)).toEqual([]))
  expect(wiringOf(ada).store.objects.get(id)!.state).toBeUndefined()
})
