// Ordinary calls in unusual orders.
import { describe, expect, test } from 'vitest'
import { loadPhysics } from '../../sim/index.js'
import { keyOfObject } from '../../src/keepers/disk/object-keys.js'
import type { Behaviour, ObjectOptions } from '../../src/world/index.js'
import { MAX_PROPS } from '../../src/model/limits.js'
import { keyframeAt } from '../../src/world/motion/keyframe.js'
import { basisOf } from '../../src/world/motion/packet.js'
import {
  wiringOf,
  answers,
  expectNear,
  holding,
  inSight,
  justHandedOn,
  outcome,
  Stage,
  TRIO,
  view,
  type Spot
} from './stage.js'

const physics = await loadPhysics()

test.each([0, 2])('a release %i s after the grab, with no move in between, puts the object there', seconds => {
  const stage = new Stage()
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, { shared: true })
  bo.world.grab(bo.now, id)
  stage.wait(seconds)
  bo.world.release(bo.now, id, { position: [6, 0, 6] })
  stage.wait(5)
  for (const peer of stage.peers) expect(view(peer, id)).toMatchObject({ position: [6, 0, 6], holder: null })
})

test('an object that racing edits have overfilled can still be changed, but not added to', () => {
  const stage = new Stage()
  const [ada, bo] = stage.peers
  const props = Object.fromEntries(Array.from({ length: MAX_PROPS - 1 }, (_, i) => [`p${i}`, 1]))
  const id = stage.spawn(ada, { shared: true, props })
  ada.world.set(ada.now, id, { props: { x: 1 } })
  bo.world.set(bo.now, id, { props: { y: 1 } })
  stage.wait(3)
  expect(outcome(() => ada.world.set(ada.now, id, { props: { z: 1 } }))).toBe('too-large')
  ada.world.set(ada.now, id, { props: { p1: 2 } })
  stage.wait(3)
  expect(view(bo, id).props).toMatchObject({ p1: 2, x: 1, y: 1 })
})

test("a peer can leave while its pinned object glides past the world's edge", () => {
  const stage = new Stage()
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada)
  ada.world.pin(ada.now, id)
  ada.world.move(ada.now, id, { position: [1, 1e7, 1], velocity: [0, 100, 0] })
  stage.wait(3)
  stage.sim.leave(ada)
  stage.wait(3)
  expect(view(bo, id)).toMatchObject({ position: [1, 1e7, 1], holder: null })
})

test("a pin outlasts a stall in which others took the object's creator for gone", () => {
  const stage = new Stage()
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, { lasting: false, position: [9, 0, 1] })
  ada.world.pin(ada.now, id)
  stage.sim.freeze(ada, 20_000)
  stage.wait(19)
  expect(inSight(bo)).toEqual([])
  stage.wait(20)
  ada.world.move(ada.now, id, { position: [8, 0, 2] })
  stage.wait(2)
  expectNear(view(bo, id).position, [8, 0, 2])
})

test('a pin loses no count that the steward was just adding', () => {
  const stage = new Stage()
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, { position: [30, 0, 0], behaviours: [{ type: 'counter' }] })
  stage.wait(6)
  expect(stage.runners(id)).toEqual([bo.id])
  const { all, done } = answers()
  bo.world.tell(bo.now, id, 'add', null, done)
  ada.world.pin(ada.now, id)
  stage.wait(5)
  expect(all).toEqual(['ok'])
  expect(stage.runners(id)).toEqual([ada.id])
  expect(view(bo, id)).toMatchObject({ props: { count: 1 }, holder: ada.peerRecord.id })
})

test('a behaviour that only one peer has keeps running among twenty that are nearer', () => {
  const ring = Array.from({ length: 20 }, (_, i): Spot => [(8 + i / 5) * Math.cos(i), (8 + i / 5) * Math.sin(i)])
  const stage = new Stage(ring)
  const mute: Behaviour = { messages: { poke() {} } }
  const bot = stage.sim.add([30, 0, 0], { behaviours: { mute } })
  stage.wait(5)
  const id = stage.spawn(bot, { position: [0, 0, 0], behaviours: [{ type: 'mute' }] })
  stage.wait(10)
  const { epoch } = holding(bot, id)!
  const { all, done } = answers()
  stage.peers[0].world.tell(stage.peers[0].now, id, 'poke', null, done)
  stage.wait(10)
  expect(all).toEqual(['ok'])
  expect(holding(bot, id)).toMatchObject({ epoch, isRunning: true })
})

test('an object outlasts the crash of the only peer that it was handed on to', () => {
  const { stage, id } = justHandedOn()
  for (const peer of stage.holders(id)) stage.sim.crash(peer)
  stage.wait(20)
  expect(stage.holders(id)).not.toEqual([])
})

test('an object outlasts the crash of all that had it, just after they last said so', () => {
  const { stage, ada, id } = justHandedOn()
  const object = wiringOf(ada).store.objects.get(id)!
  for (let step = 0; step < 100 && wiringOf(ada).handoff.isInDoubt(object); step++) stage.wait(0.1)
  expect(wiringOf(ada).handoff.isInDoubt(object)).toBe(false)
  for (const peer of stage.holders(id)) stage.sim.crash(peer)
  stage.wait(20)
  expect(stage.holders(id)).not.toEqual([])
})

test('a removal outlasts the crash of all who heard of it, but for one who is far away and no keeper', () => {
  const stage = new Stage([...TRIO, [10, 10], [20, 0], [20, 10]])
  const [ada, bo, cy] = [0, 5, 60].map(x => stage.sim.add([x, 0, 5], { hasLastingDisk: false }))
  stage.wait(8)
  const id = stage.spawn(ada, { position: [30, 0, 5] })
  stage.sim.partition({ inside: [ada, bo, cy] })
  const { all, done } = answers()
  ada.world.remove(ada.now, id, done)
  for (let step = 0; step < 100 && all.length === 0; step++) stage.wait(0.1)
  expect(all).toEqual(['ok'])
  for (const peer of [ada, bo]) stage.sim.crash(peer)
  stage.sim.teleport(cy, [400, 0, 0])
  stage.sim.heal()
  expect(stage.holders(id)).not.toEqual([])
  stage.wait(40)
  expect(stage.holders(id).map(peer => peer.id)).toEqual([])
})

test('one who comes back does not find an object where it no longer is', () => {
  const stage = new Stage([...TRIO, [5, 5], [400, 0], [410, 0], [420, 5]])
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, { position: [410, 0, 0] })
  ada.world.set(ada.now, id, { position: [45, 0, 20] })
  stage.wait(5)
  expect(inSight(bo)).toEqual([id])
  stage.sim.teleport(bo, [-400, 0, 0])
  stage.wait(20)
  ada.world.set(ada.now, id, { position: [410, 0, 0] })
  stage.wait(3)
  stage.sim.teleport(bo, [40, 0, 40])
  stage.wait(8)
  expect(bo.world.find(bo.now, id)?.position ?? [410, 0, 0]).toEqual([410, 0, 0])
})

test('two outsiders who know only the insiders between them agree on the steward of a still object', () => {
  const stage = new Stage([
    [0, 1],
    [0.5, 20],
    [0.5, -20]
  ])
  const id = stage.spawn(stage.peers[0], { position: [0, 2, 0], size: [12, 4, 48], container: true })
  const [west, east] = [-48, 52].map(x => stage.sim.add([x, 0, 0], { via: stage.peers[0] }))
  stage.sim.block(west, east)
  stage.wait(15)
  expect(stage.holders(id)).toHaveLength(5)
  expect(stage.sim.peers.filter(peer => holding(peer, id)?.authority === peer.peerRecord.incarnation)).toHaveLength(1)
})

test('a sender hears all of a burst of its own events', () => {
  const stage = new Stage(TRIO.slice(0, 1))
  const [ada] = stage.peers
  const id = stage.spawn(ada)
  for (let i = 0; i < 4200; i++) ada.world.emit(ada.now, id, 'spark', i)
  stage.wait(1)
  expect(ada.events).toHaveLength(4200)
})

describe('a root that stands in a container', () => {
  const room: ObjectOptions = { position: [20, 2, 20], size: [8, 4, 8], container: true }

  test('comes out when the container is moved away', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const container = stage.spawn(ada, room)
    const id = stage.spawn(ada, { position: [20, 1, 20] })
    expect(inSight(bo)).toEqual([container])
    ada.world.set(ada.now, container, { position: [-20, 2, -20] })
    stage.wait(4)
    expect(inSight(bo)).toContain(id)
  })

  test('goes in when the container is built around it, and comes out with its next edit', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const id = stage.spawn(ada, { position: [20, 1, 20] })
    const container = stage.spawn(ada, room)
    expect(inSight(bo)).toEqual([container])
    ada.world.set(ada.now, id, { position: [5, 1, 5] })
    stage.wait(3)
    expect(inSight(bo)).toContain(id)
  })
})

test.each([{ container: true }, { body: 'fixed' }] as const)('%o wider than the radius is refused', kind => {
  const [ada] = new Stage(TRIO.slice(0, 1)).peers
  expect(outcome(() => ada.world.spawn(ada.now, { ...kind, size: [51, 1, 1] }))).toBe('too-large')
  const id = ada.world.spawn(ada.now, { ...kind, size: [49, 1, 1] })
  expect(outcome(() => ada.world.set(ada.now, id, { scale: 2 }))).toBe('too-large')
})

describe('a crate that sleeps on a table falls', () => {
  function table(lasting: boolean) {
    const stage = new Stage(TRIO, { objects: { physics } })
    const [ada, bo] = stage.peers
    const group = stage.spawn(ada, { position: [5, 0, 5], shape: 'none', lasting })
    stage.spawn(ada, { parent: group, position: [0, 2, 0], size: [3, 0.2, 3], body: 'fixed' })
    const crate = stage.spawn(bo, { position: [5, 3, 5], body: 'dynamic' })
    stage.wait(5)
    expectNear(view(bo, crate).position, [5, 2.6, 5], 0.1)
    expect(stage.runners(crate)).toEqual([])
    return { stage, ada, group, height: () => view(bo, crate).position[1] }
  }

  test("when the table's group is removed", () => {
    const { stage, ada, group, height } = table(true)
    ada.world.remove(ada.now, group)
    stage.wait(6)
    expect(height()).toBeCloseTo(0.5, 1)
  })

  test('when the table goes with its crashed creator', () => {
    const { stage, ada, height } = table(false)
    stage.sim.crash(ada)
    stage.wait(20)
    expect(height()).toBeCloseTo(0.5, 1)
  })

  test('as slowly as the table sinks', () => {
    const { stage, ada, group, height } = table(true)
    ada.world.pin(ada.now, group)
    ada.world.move(ada.now, group, { velocity: [0, -0.1, 0] })
    stage.wait(10)
    expect(height()).toBeCloseTo(1.6, 0)
  })
})

test('an object that was signed at speed is signed again on the tile id, though it never stops turning', () => {
  const stage = new Stage()
  const [ada, bo, cy] = stage.peers
  const id = stage.spawn(ada, { behaviours: [{ type: 'spinner' }] })
  ada.world.pin(ada.now, id)
  stage.wait(1)
  ada.world.move(ada.now, id, { velocity: [4, 0, 0] })
  const [own, other] = [ada, bo].map(wiringOf)
  own.authority.checkpoint(own.store.objects.get(id)!)
  ada.world.move(ada.now, id, { angularVelocity: [0, 1, 0] })
  stage.wait(3)
  const { anchor } = other.store.objects.get(id)!
  expect(anchor.velocity).toEqual([0, 0, 0])
  expectNear(anchor.position, view(cy, id).position)
})

test.each(['a neighbour', 'a keeper'])('a peer whose tile is emptied by a copy from %s tells its partners', source => {
  const stage = new Stage([...TRIO, [400, 0], [410, 0], [420, 5], [430, 0]])
  const [ada, bo, cy, dee] = stage.peers
  const id = stage.spawn(dee, { position: [410, 0, 0], shared: true })
  dee.world.set(dee.now, id, { position: [5, 0, 5] })
  stage.wait(12)
  expect(inSight(ada)).toEqual([id])
  // The edit reaches nobody but Bo, and only as a repair.
  stage.sim.partition({ inside: [cy] })
  cy.world.set(cy.now, id, { position: [420, 0, 20] })
  wiringOf(cy).batcher.sign()
  const { hash, proofs } = wiringOf(cy).store.objects.get(id)!
  const { stateTransfer, restorer, tileMetres, store } = wiringOf(bo)
  for (const proof of proofs) stateTransfer['stash'].set(proof.fingerprint, { proof, bornAt: bo.now, at: bo.now })
  if (source === 'a keeper') restorer['adopt'](keyOfObject(tileMetres, store.objects.get(id)!), proofs)
  else stateTransfer['take']({ id, hash, fingerprints: proofs.map(({ fingerprint }) => fingerprint) }, false)
  expect(inSight(ada)).toEqual([id])
  stage.wait(2)
  expect(inSight(ada)).toEqual([])
})

test('one who takes over does not undo an edit with motion that was sent before it and came after', () => {
  const stage = new Stage()
  const [ada, bo, cy] = stage.peers
  const id = stage.spawn(ada, { position: [1, 0.5, 1], behaviours: [{ type: 'spinner' }] })
  const { store, authority, poses, motionReceiver } = wiringOf(bo)
  const object = store.objects.get(id)!
  const [before, basis] = [poses.latest(object), basisOf(object)]
  ada.world.set(ada.now, id, { position: [1, 0.5, -4] })
  stage.wait(0.5)
  motionReceiver.hear([{ name: id, sequence: object.state!.sequence, basis, key: keyframeAt(bo.now, before) }], 0)
  expectNear(poses.latest(object).position, [1, 0.5, -4])
  authority.seize(object, 'stewarded', 0)
  stage.wait(5)
  expectNear(view(cy, id).position, [1, 0.5, -4])
})

test('motion that overtakes the edit that it follows counts once the edit is there', () => {
  const stage = new Stage()
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, { shared: true })
  const { store, poses, motionReceiver } = wiringOf(bo)
  const object = store.objects.get(id)!
  ada.world.set(ada.now, id, { position: [1, 0.5, -4] })
  const edited = wiringOf(ada).store.objects.get(id)!
  const key = keyframeAt(bo.now, { ...edited.anchor, position: [2, 0.5, -4] })
  motionReceiver.hear([{ name: id, sequence: 0, basis: basisOf(edited), key }], 0)
  expectNear(poses.latest(object).position, [3, 0.5, 3])
  stage.wait(1)
  expectNear(poses.latest(object).position, [2, 0.5, -4])
})

test('a plot counts as near at once after a teleport to it', () => {
  const stage = new Stage()
  const [ada] = stage.peers
  const { neighbours, plots } = wiringOf(ada)
  expect(neighbours.self.x).toBeLessThan(50)
  stage.sim.teleport(ada, [500, 0, 500])
  expect(outcome(() => plots.checkVacant(plots.at([500, 0, 500]), []))).toBe('ok')
})
