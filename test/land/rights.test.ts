// What receivers make of changes to the land, whether their writer keeps the rules or has been modified.
import { expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import { LAYER_NAME } from '../../src/model/land.js'
import type { Json, Keeping, ObjectOptions } from '../../src/world/index.js'
import { encoded, MAX_VALUE } from '../../src/world/terrain/grids.js'
import { MAX_LAYER_RISE, MAX_LAYERS, MAX_LAYERS_PER_PERSON } from '../../src/world/terrain/limits.js'
import { Patch } from '../../src/world/terrain/patch.js'
import { Standing } from '../../src/world/terrain/standing.js'
import { Bank } from '../keepers/bank.js'
import { inSight, wiringOf } from '../objects/stage.js'
import { at, rises, sculpt, stroke } from './brush.js'

/** Tiles of 25 m, and patches of 16. */
const RULES = { aoi: 100 }
const even = (value: number): number[] => encoded(new Array<number>(256).fill(value), 16)

/** Signs a layer on the patch that begins at (16, 0), without the library's checks. */
function forge(peer: SimulatedPeer, props: Record<string, Json>, more: ObjectOptions = {}): string {
  const position = new Patch(16, 0, 16).centre
  return peer.world.spawn(peer.now, { name: LAYER_NAME, shape: 'none', position, props, ...more })
}

function claim(bank: Bank, peer: SimulatedPeer, wish: Parameters<Keeping['claimHome']>[1]): void {
  expect(bank.finish(done => peer.world.keeping.claimHome(peer.now, wish, done)).code).toBe('ok')
  bank.wait(3)
}

test("a home's land changes only by its owner and their guests, though a stranger's layer reaches into it", () => {
  const bank = new Bank(4, RULES)
  const [, ann, bob, eve] = bank.peers
  const [inside, edge, outside] = [20, 25, 27].map(x => [x, 8] as const)
  const all = () => [inside, edge, outside].map(spot => rises(bank.sim.peers, spot))
  claim(bank, ann, { position: at(5, 5) })
  const codes = [sculpt(ann, inside, 2), sculpt(bob, inside, 1), sculpt(bob, outside, 1), sculpt(bob, [29, 8], 1)]
  expect(codes).toEqual(['ok', 'forbidden', 'forbidden', 'ok'])
  bob.world.undoStroke(bob.now, () => {})
  const layer = forge(eve, { rise: even(500) })
  bank.join([3, 3])
  expect(all()).toEqual([[2], [0], [5]])

  claim(bank, ann, { position: at(5, 5), guests: [eve.peerRecord.id] })
  expect(all()).toEqual([[7], [5], [5]])
  claim(bank, ann, { position: at(5, 5), guests: [] })
  expect(all()).toEqual([[2], [0], [5]])
  claim(bank, ann, null)
  expect(all()).toEqual([[7], [5], [5]])
  claim(bank, ann, { position: at(5, 5) })
  expect(bank.transact(eve, t => t.give(layer, ann.peerRecord.id)).code).toBe('ok')
  bank.wait(2)
  expect(all()).toEqual([[2], [0], [0]])
})

test("a ban takes a person's changes away until it is lifted", () => {
  const bank = new Bank(3, RULES)
  const [founder, ann, eve] = bank.peers
  sculpt(ann, [8, 8], 1)
  sculpt(eve, [8, 8], 50)
  bank.wait(2)
  bank.decree(founder, { ban: eve.peerRecord.id })
  const honest = [founder, ann, bank.join([3, 3])]
  expect(rises(honest, [8, 8])).toEqual([1])
  bank.decree(founder, { ban: eve.peerRecord.id, undo: true })
  bank.until(() => String(rises([founder, ann], [8, 8])) === '51')
})

test('a stroke on a forged pit leaves only its own step after the ban', () => {
  const bank = new Bank(3, RULES)
  const [founder, ann, eve] = bank.peers
  forge(eve, { rise: even(-(2 ** 23)) })
  bank.wait(2)
  sculpt(ann, [20, 8], 0.1)
  bank.decree(founder, { ban: eve.peerRecord.id })
  bank.wait(3)
  expect(rises([founder, ann], [20, 8])).toEqual([0.1])
})

test.each([
  ['a high', () => 2 ** 24],
  ['the highest', (eve: SimulatedPeer) => new Standing(wiringOf(eve)).topRank],
  ['a coming', (eve: SimulatedPeer) => new Standing(wiringOf(eve)).topRank + 3]
])('strokes that covered %s forged rank can be wiped and levelled after the ban', (_, rankOf) => {
  const bank = new Bank(3, RULES)
  const [founder, ann, eve] = bank.peers
  const seen = () => [founder, ann].map(({ world }) => [world.terrain!.paintAt(20, 8), world.terrain!.riseAt(20, 8)])
  const cover = (peer: SimulatedPeer, color: string | null, height: number): void => {
    stroke(peer, 'paint', { position: at(20, 8), radius: 3, color })
    stroke(peer, 'flatten', { position: at(20, 8), radius: 3, height })
    bank.wait(3)
    expect(seen()).toEqual([0, 1].map(() => [color, height]))
  }
  const rank = even(rankOf(eve))
  forge(eve, { paint: even(2), paintRank: rank, level: even(100), levelRank: rank })
  forge(eve, { paint: even(3), paintRank: even(2 ** 40) })
  bank.wait(6)
  expect(seen()).toEqual([0, 1].map(() => ['#000001', 1]))
  cover(ann, '#ffffff', 5)
  bank.decree(founder, { ban: eve.peerRecord.id })
  cover(founder, null, 0)
})

test('a scene that forbids changes refuses strokes and ignores layers, until a revision allows them', () => {
  const scene = { gravity: 9.81, objects: [] }
  const bank = new Bank(3, { ...RULES, objects: { scene: { ...scene, sculpting: false } } })
  expect(sculpt(bank.peers[0], [20, 8], 1)).toBe('forbidden')
  forge(bank.peers[2], { rise: even(500) })
  bank.wait(2)
  expect(rises(bank.peers, [20, 8])).toEqual([0])
  for (const peer of bank.peers)
    peer.world.revise(peer.now, { rules: wiringOf(peer).rules, scene, firstScene: scene, revision: 1 })
  bank.wait(1)
  expect(rises(bank.peers, [20, 8])).toEqual([5])
})

test('malformed, misplaced and surplus layers count for nothing, and none goes beyond the range', () => {
  const bank = new Bank(3, RULES)
  const [ann, , eve] = bank.peers
  const grids = [
    even(100).slice(1),
    [...even(100), 0],
    even(0.5),
    even(MAX_VALUE + 1),
    even(1).map(String),
    'hill',
    null
  ]
  for (const rise of grids) forge(eve, { rise })
  forge(eve, { level: even(100), paint: even(7) })
  forge(eve, { paint: even(-7), paintRank: even(1) })
  forge(eve, { rise: even(100) }, { position: at(23.5, 7.5) })
  bank.wait(2)
  expect([rises(bank.peers, [20, 8]), ann.world.terrain!.squares(), inSight(ann)]).toEqual([[0], [], []])

  for (let count = 0; count < 2 * MAX_LAYERS_PER_PERSON; count++) forge(bank.peers[1], { rise: even(100) })
  bank.wait(2)
  expect(rises(bank.peers, [20, 8])).toEqual([MAX_LAYERS_PER_PERSON])
  forge(eve, { rise: even(-MAX_VALUE / 2) })
  bank.wait(2)
  expect(rises(bank.peers, [20, 8])).toEqual([-100])
  for (const by of [100, 100]) sculpt(ann, [20, 8], by)
  bank.wait(2)
  expect(rises(bank.peers, [20, 8])).toEqual([MAX_LAYERS_PER_PERSON - MAX_LAYER_RISE + 200])
})

test("nobody can move another's layer into a room", () => {
  const bank = new Bank(3, RULES)
  const id = forge(bank.peers[1], { rise: even(100) })
  bank.wait(2)
  const { store, authority } = wiringOf(bank.peers[2])
  authority.rehouse(store.objects.get(id)!, 7)
  bank.wait(2)
  expect(wiringOf(bank.peers[0]).store.objects.get(id)!.state!.memory.rehoused).toEqual([0, 7])
  expect(rises(bank.peers, [20, 8])).toEqual([1])
})

test('a layer that could act is shown as the object that it is', () => {
  const bank = new Bank(2, RULES)
  const id = forge(bank.peers[1], { rise: even(100) }, { position: at(3, 3), shape: 'box', body: 'fixed' })
  bank.wait(2)
  expect([inSight(bank.peers[0]), rises(bank.peers, [3, 3])]).toEqual([[id], [0]])
})

test("a crowd's layers count only up to a limit, and leave room for whoever lives there", () => {
  const patch = new Patch(16, 0, 16)
  for (const owner of [...Array.from({ length: MAX_LAYERS + 9 }, (_, i) => `p${i}`), 'zoe'])
    patch.layers.set(owner, {
      id: owner,
      owner,
      props: {},
      ownership: {},
      zone: 0,
      anchor: { position: patch.centre }
    } as never)
  const isHome = (plot: string): boolean => plot === '0,0'
  const plots = { markerOf: isHome, isProven: isHome, isClosed: (_: string, person: string) => person !== 'zoe' }
  const as = (person: string) => new Standing({ plots, person, sculpting: true, tileMetres: 25 } as never)
  const owners = as('p0')
    .layersOn(patch)
    .map(({ layer }) => layer.owner)
  expect([owners.length, owners[0]]).toEqual([MAX_LAYERS, 'zoe'])
  expect([as('newcomer').hasRoomOn(patch), as('zoe').hasRoomOn(patch)]).toEqual([false, true])
})
