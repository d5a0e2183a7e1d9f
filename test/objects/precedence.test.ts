// Edits by peers that are behind, and objects whose properties come and go.
import { expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import type { ObjectChanges } from '../../src/world/index.js'
import { MAX_PROPS } from '../../src/model/limits.js'
import { answers, inSight, outcome, Stage, view, type Spot } from './stage.js'

const SIX: Spot[] = [0, 1, 2, 3, 4, 5].map(i => [4 * i, (7 * i) % 5])

/** Returns in the millisecond of the answer. */
function set(stage: Stage, peer: SimulatedPeer, id: string, changes: ObjectChanges): string {
  const { all, done } = answers()
  peer.world.set(peer.now, id, changes, done)
  for (let ms = 0; all.length === 0 && ms < 30_000; ms++) stage.sim.runFor(1)
  return all[0]
}

test('an edit from out of view stands whole, though part of it seems to change nothing', () => {
  const stage = new Stage(SIX)
  const [host, traveller] = stage.peers
  const id = stage.spawn(traveller, { shared: true, props: { text: 'first', open: false } })
  stage.sim.teleport(traveller, [1000, 0, 0])
  stage.wait(2)
  for (let round = 0; round < 4; round++) {
    for (let i = 0; i < 3; i++) set(stage, host, id, { props: { text: `near ${i}`, open: true } })
    const props = { text: `far ${round}`, open: false }
    expect(set(stage, traveller, id, { props })).toBe('ok')
    stage.wait(2)
    expect(view(host, id).props).toEqual(props)
  }
})

test('an edit from out of view whose author leaves during the read is refused, and changes nothing', () => {
  const stage = new Stage([...SIX, [1010, 0], [1000, 10], [1010, 10]])
  const [host, traveller] = stage.peers
  const id = stage.spawn(traveller, { shared: true, props: { text: 'first' } })
  stage.sim.teleport(traveller, [1000, 0, 0])
  stage.wait(2)
  const { all, done } = answers()
  traveller.world.set(traveller.now, id, { props: { text: 'far' } }, done)
  stage.sim.leave(traveller)
  stage.wait(5)
  expect([all, view(host, id).props]).toEqual([['left'], { text: 'first' }])
})

test('in view, an edit beats one that was acknowledged before it and has not arrived', () => {
  const stage = new Stage(SIX)
  const id = stage.spawn(stage.peers[0], { shared: true, props: { turn: -1, side: 'none' } })
  for (let turn = 0; turn < 12; turn++) {
    const [first, second] = [stage.peers[turn % 3], stage.peers[5 - (turn % 2)]]
    stage.tap(second).drops = () => true
    set(stage, first, id, { props: { turn: 100 + turn, side: 'first' } })
    stage.tap(second).drops = () => false
    expect(set(stage, second, id, { props: { turn, side: 'none' } })).toBe('ok')
    stage.wait(3)
    expect(stage.peers.map(peer => view(peer, id).props)).toEqual(stage.peers.map(() => ({ turn, side: 'none' })))
  }
})

test('deleted properties give up their places, and stay deleted for a peer that was away', () => {
  const stage = new Stage(SIX.slice(0, 4))
  const [ann, , , away] = stage.peers
  const id = stage.spawn(ann, { props: { born: 1 } })
  set(stage, ann, id, { props: { born: undefined, old: 1, kept: 1 } })
  stage.wait(1)
  stage.sim.partition({ inside: [away] })
  ann.world.set(ann.now, id, { props: { old: undefined } })
  for (let i = 0; i < 3 * MAX_PROPS; i++) {
    ann.world.set(ann.now, id, { props: { [`name${i}`]: i, [`name${i - 1}`]: undefined } })
    if (i % 16 === 0) stage.wait(0.1)
  }
  stage.wait(2)
  stage.sim.heal()
  stage.join([1, 1], 40)
  const props = { kept: 1, [`name${3 * MAX_PROPS - 1}`]: 3 * MAX_PROPS - 1 }
  expect(stage.sim.peers.map(peer => view(peer, id).props)).toEqual(stage.sim.peers.map(() => props))
  const many = Object.fromEntries(Array.from({ length: MAX_PROPS - 3 }, (_, i) => [`p${i}`, 0]))
  expect(outcome(() => ann.world.set(ann.now, id, { props: many }))).toBe('ok')
  expect(() => ann.world.set(ann.now, id, { props: { more: 0 } })).toThrow('at most 256 properties')
})

test('a message that no behaviour takes is refused, by a far authority too', () => {
  const stage = new Stage()
  const id = stage.spawn(stage.peers[0], { behaviours: [{ type: 'switch' }] })
  const { all, done } = answers()
  for (const { world, now } of stage.peers)
    for (const message of ['toggle', 'togle']) world.tell(now, id, message, null, done)
  stage.wait(3)
  expect(all.sort()).toEqual(['bad-option', 'bad-option', 'bad-option', 'ok', 'ok', 'ok'])
})

test('a peer is told when the objects around it are there: after a join, a teleport and a restart', () => {
  const stage = new Stage(SIX)
  const [ann, bob] = stage.peers
  const spawn = (x: number) =>
    Array.from({ length: 40 }, (_, i) => ann.world.spawn(ann.now, { position: [x + i - 20, 1, i % 20] })).sort()
  const seenOnArrival = (peer: SimulatedPeer): string[] => {
    let seen: string[] | undefined
    while (!peer.overlay.isPlaced) stage.sim.runFor(10)
    const startedAt = stage.sim.now
    peer.world.whenLoaded(peer.now, () => (seen = inSight(peer)))
    while (!seen) stage.sim.runFor(10)
    expect(stage.sim.now - startedAt).toBeLessThan(4000)
    return seen
  }
  const far = spawn(2000)
  stage.wait(90)
  const near = spawn(0)
  stage.wait(0.3)
  expect(seenOnArrival(stage.sim.add([0, 0, 0]))).toEqual(near)
  stage.sim.teleport(bob, [2000, 0, 0])
  expect(seenOnArrival(bob)).toEqual(far)
  for (const peer of stage.sim.peers) stage.sim.crash(peer)
  expect(seenOnArrival(stage.sim.restart(ann))).toEqual(near)
})

test("an edit that is written again leaves its author's later ones alone", () => {
  const stage = new Stage(SIX)
  const id = stage.spawn(stage.peers[0], { shared: true })
  for (let turn = 0; turn < 8; turn++) {
    const [first, second] = [stage.peers[turn % 3], stage.peers[5 - (turn % 2)]]
    stage.tap(second).drops = () => true
    set(stage, first, id, { props: { b: 'first' } })
    stage.tap(second).drops = () => false
    second.world.set(second.now, id, { props: { a: 'early', b: turn } })
    stage.sim.runFor(1)
    second.world.set(second.now, id, { props: { a: turn } })
    stage.wait(3)
    expect(view(first, id).props).toEqual({ a: turn, b: turn })
  }
  const all = Object.fromEntries(Array.from({ length: MAX_PROPS + 1 }, (_, i) => [`p${i}`, undefined]))
  expect(outcome(() => stage.peers[0].world.set(stage.peers[0].now, id, { props: all }))).toBe('too-large')
})
