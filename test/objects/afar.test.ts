// Copies and creators that are far from their objects, as they often are in a sparse world.
import { expect, test } from 'vitest'
import type { ObjectOptions } from '../../src/world/index.js'
import { payloadOf } from '../../src/messaging/router.js'
import { keyOf } from '../../src/wire/fields.js'
import { messagesIn, expectNear, holding, inSight, Stage, TRIO, view, type Spot } from './stage.js'

const timer = (seconds: number): ObjectOptions => ({ behaviours: [{ type: 'timer', seconds }] })

/** So many that none of them needs a link to anyone further off. */
const village = (x: number): Spot[] => Array.from({ length: 10 }, (_, i) => [x + 9 * Math.cos(i), 14 * Math.sin(i)])

/** Whether it answers a comparison of the tile at the origin that differed. */
const hasList = (payload: Uint8Array): boolean =>
  messagesIn(payload).some(one => one.kind === 'tileList' && keyOf(one.tileId) === '0/0/0')

test('an object lasts while its creator follows it from further off than the root can see', () => {
  const stage = new Stage([[-64, 0], [46, 6], ...village(-58), ...village(75)])
  const [ada, root] = stage.peers
  const id = stage.spawn(ada, { position: [6, 0, 6], lasting: false })
  stage.wait(20)
  expect(inSight(root)).toEqual([id])
  expect(holding(ada, id)!.epoch).toBe(0)
})

test("a far creator's copy keeps up with its object", () => {
  const stage = new Stage([...TRIO, [5, 5], [400, 0], [410, 0], [420, 5]])
  const [steward, ada] = [stage.peers[3], stage.peers[6]]
  const id = stage.spawn(ada, { ...timer(1), lasting: false })
  stage.wait(10)
  let behind = 0
  stage.wait(10, () => (behind += Number(holding(ada, id)!.hash !== holding(steward, id)!.hash)))
  expect(behind).toBeLessThan(30)
})

test("a far creator hears that its object's parent was removed", () => {
  const stage = new Stage([...TRIO, [5, 5], [8, 8]])
  const [ada, bo] = stage.peers
  const parent = stage.spawn(ada, { shared: true })
  const id = stage.spawn(bo, { parent, lasting: false })
  stage.sim.teleport(bo, [400, 0, 0])
  stage.wait(15)
  stage.tap(bo).drops = () => true
  ada.world.remove(ada.now, parent)
  stage.wait(6)
  expect(stage.holders(id).map(({ id }) => id)).toEqual([])
})

test('a newcomer comes to agree on a tile where a part has gone with its parent', () => {
  const stage = new Stage()
  const [ada] = stage.peers
  const parent = stage.spawn(ada)
  stage.spawn(ada, { parent, lasting: false })
  ada.world.remove(ada.now, parent)
  stage.wait(3)
  const { payloads } = stage.tap(stage.join([5, 5], 10))
  payloads.length = 0
  stage.wait(30)
  expect(payloads.filter(hasList)).toEqual([])
})

test('one who missed a move, and goes on hearing the states, is put right when it hands its copy on', () => {
  const stage = new Stage([[0, 0], [40, 0], [165, 0], ...village(-20), ...village(215)])
  const [ada, bo, east] = stage.peers
  const id = stage.spawn(ada, timer(0.5))
  // This makes it join the topic of the cell that the timer goes to.
  stage.spawn(east, { position: [145, 0, 3] })
  expect(holding(bo, id)).toBeDefined()
  stage.tap(bo).drops = () => true
  stage.sim.teleport(bo, [100, 0, 0])
  stage.wait(1.5)
  ada.world.set(ada.now, id, { position: [182, 0, 3] })
  stage.wait(1)
  stage.tap(bo).drops = () => false
  stage.wait(4.5)
  expect(holding(bo, id)?.view.position ?? [182, 0, 3]).toEqual([182, 0, 3])
})

test('a far peer that knows too few others hands its copy on once, and does not take it back', () => {
  const stage = new Stage([[0, 0], [20, 0], [200, 60], [200, -60], ...village(0), ...village(325)], {
    latencyMs: [120, 160]
  })
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, timer(3))
  expect(holding(bo, id)).toBeDefined()
  stage.sim.teleport(bo, [300, 0, 0])
  stage.wait(20)
  let held = 0
  stage.wait(30, () => (held += Number(holding(bo, id) !== undefined)))
  expect(held).toBe(0)
})

test('a comparison that names an earlier hash of a busy tile is answered', () => {
  const stage = new Stage(TRIO.slice(0, 2))
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada)
  const comparison = payloadOf({
    kind: 'tileSum',
    tileId: { zone: 0, tileX: 0, tileZ: 0 },
    prefix: '',
    sum: holding(ada, id)!.hash
  })
  const isListed = (): boolean => stage.tap(bo).payloads.splice(0).some(hasList)
  isListed()
  bo.overlay.sendToLink(bo.now, ada.peerRecord.incarnation, comparison)
  stage.wait(1)
  expect(isListed()).toBe(false)
  ada.world.set(ada.now, id, { props: { lit: true } })
  bo.overlay.sendToLink(bo.now, ada.peerRecord.incarnation, comparison)
  stage.wait(1)
  expect(isListed()).toBe(true)
})

test('a comparison that a change overtakes on its way is not answered', () => {
  const stage = new Stage(TRIO.slice(0, 2), { latencyMs: [100, 100] })
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada)
  stage.wait(5)
  const tileId = { zone: 0, tileX: 0, tileZ: 0 }
  const comparison = payloadOf({ kind: 'tileSum', tileId, prefix: '', sum: holding(ada, id)!.hash })
  stage.tap(bo).payloads.length = 0
  bo.overlay.sendToLink(bo.now, ada.peerRecord.incarnation, comparison)
  stage.wait(0.05)
  ada.world.set(ada.now, id, { props: { lit: true } })
  stage.wait(3)
  expect(stage.tap(bo).payloads.some(hasList)).toBe(false)
})

test.each([
  ['holds', 'grab', 2, 0],
  ['has pinned from afar', 'pin', 6, 0],
  ['has pinned from afar', 'pin', 6, 1.2]
] as const)(
  'an object that someone %s keeps moving for viewers when its place is edited',
  (_, take, mover, seconds) => {
    const stage = new Stage([...TRIO, [5, 5], ...village(400)])
    const [editor, viewer] = stage.peers
    const ada = stage.peers[mover]
    const id = stage.spawn(ada, { shared: true })
    ada.world[take](ada.now, id)
    stage.wait(3)
    ada.world.move(ada.now, id, { position: [1, 0.5, 1], velocity: [1, 0, 0] })
    stage.wait(3.8 + seconds)
    editor.world.set(editor.now, id, { rotation: [0, 0.6, 0, 0.8] })
    stage.wait(0.8)
    stage.wait(1.5, () => expectNear(view(viewer, id).position, view(ada, id).position, 0.5))
  }
)
