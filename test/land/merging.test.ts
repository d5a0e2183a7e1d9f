// Strokes merge in any order, and none is lost.
import { expect, test } from 'vitest'
import { landCost } from '../../experiments/bench/simulated/land.js'
import { seededRandom } from '../../overlay/index.js'
import type { SimulatedPeer } from '../../sim/index.js'
import { MAX_DEVICES } from '../../src/world/terrain/limits.js'
import { Bank } from '../keepers/bank.js'
import { wiringOf } from '../objects/stage.js'
import { at, riseAt, rises, sculpt, stroke } from './brush.js'

const SPOTS = Array.from({ length: 21 * 21 }, (_, i) => [(i % 21) - 5, Math.floor(i / 21) - 5] as const)
const landOf = (peer: SimulatedPeer) => SPOTS.map(spot => [riseAt(peer, spot), peer.world.terrain?.paintAt(...spot)])
const layersOf = (peer: SimulatedPeer) => [...wiringOf(peer).store.objects.values()].filter(one => one.isLayer)

/** Splits four peers, lets `act` run for each of 30 turns, restarts one on the way, and heals. */
function splitAndHeal(seed: number, act: (peer: SimulatedPeer, random: () => number) => void): SimulatedPeer[] {
  const [bank, random] = [new Bank(4, { seed }), seededRandom(seed)]
  const peers = [...bank.peers]
  for (let turn = 0; turn < 30; turn++) {
    const who = Math.floor(4 * random())
    if (turn === 5) bank.sim.partition({ inside: peers.slice(2) })
    if (turn === 18) {
      bank.wait(1)
      peers[who] = bank.sim.restart(peers[who])
    }
    act(peers[who], random)
    bank.sim.runFor(Math.floor(600 * random()))
  }
  expect(landOf(peers[0])).not.toEqual(landOf(peers[3]))
  bank.sim.heal()
  bank.until(() => new Set(peers.map(peer => String(landOf(peer)))).size === 1, 60)
  return [...peers, bank.join([2, 2])]
}

const dab = (random: () => number) => ({ position: at(10 * random(), 10 * random()), radius: 2 + 4 * random() })

test.each([1, 2])('after a partition the land is what one peer would have made of all strokes (seed %i)', seed => {
  const [alone] = new Bank(1).peers
  const peers = splitAndHeal(seed, (peer, random) => {
    const given = { ...dab(random), by: 4 * random() - 2 }
    for (const one of [peer, alone]) expect(stroke(one, 'sculpt', given)).toBe('ok')
  })
  for (const peer of peers) expect(landOf(peer)).toEqual(landOf(alone))
})

test.each([3, 4])('two sides that sculpt, flatten, paint and undo on one tile agree after healing (seed %i)', seed => {
  const peers = splitAndHeal(seed, (peer, random) => {
    const [given, kind] = [dab(random), random()]
    if (kind < 0.3) stroke(peer, 'sculpt', { ...given, by: 4 * random() - 2 })
    else if (kind < 0.55) stroke(peer, 'flatten', { ...given, height: 2 * random() })
    else if (kind < 0.85) stroke(peer, 'paint', { ...given, color: `#00${1000 + Math.floor(9000 * random())}` })
    else if (peer.world.terrain) peer.world.undoStroke(peer.now, () => {})
  })
  for (const peer of peers) expect(landOf(peer)).toEqual(landOf(peers[0]))
})

test('a device goes on with its layer after a restart, even before anything has paged in', () => {
  const bank = new Bank(3)
  let ann = bank.peers[1]
  for (let visit = 0; visit < 3; visit++) {
    sculpt(ann, [8, 8], 1)
    bank.wait(2)
    ann = bank.sim.restart(ann)
  }
  bank.wait(5)
  expect([rises(bank.sim.peers, [8, 8]), layersOf(bank.peers[0]).length]).toEqual([[3], 1])
})

/** Another start of this peer, under a new key. A browser keeps its disk; with `wipe` it is another device. */
function visit(bank: Bank, former: SimulatedPeer, key: number, wipe: boolean): SimulatedPeer {
  const peer = bank.sim.restart(former, { wipe })
  Reflect.set(wiringOf(peer), 'peerKey', Uint8Array.of(key))
  Reflect.set(wiringOf(peer).keepers.options.disk, 'outlastsKey', !wipe)
  return peer
}

test('a page goes on with its layer after every reload, though its key is new', () => {
  const bank = new Bank(3)
  let ann = bank.peers[1]
  for (let load = 1; load <= 10; load++) {
    ann = visit(bank, ann, load, false)
    sculpt(ann, [8, 8], 1)
    bank.wait(3)
  }
  expect([rises(bank.sim.peers, [8, 8]), layersOf(bank.peers[0]).length]).toEqual([[10], 1])
})

test("no device writes on another's layer: one too many is refused, and the first goes on from its old disk", () => {
  const bank = new Bank(3)
  let ann = bank.peers[1]
  sculpt(ann, [8, 8], 1)
  bank.wait(3)
  const backup = new Map(ann.disk.stored)
  for (let device = 1; device <= MAX_DEVICES; device++) {
    ann = visit(bank, ann, device, true)
    bank.until(() => riseAt(ann, [8, 8]) === device && ann.overlay.isPlaced)
    expect(sculpt(ann, [8, 8], 1)).toBe(device < MAX_DEVICES ? 'ok' : 'too-large')
    bank.wait(1)
  }
  sculpt(bank.sim.restart(ann, { backup }), [8, 8], 1)
  bank.wait(10)
  expect([rises(bank.sim.peers, [8, 8]), layersOf(bank.peers[0]).length]).toEqual([[MAX_DEVICES + 1], MAX_DEVICES])
})

function expectSameCost(strokes: number, isMixed: boolean, factor: number): void {
  const [few, many] = [100, strokes].map(count => landCost(count, isMixed, 1))
  expect([few.layers, many.layers]).toEqual([12, 12])
  expect(many.newcomerBytes).toBeLessThan(factor * few.newcomerBytes)
  expect(many.diskBytes).toBeLessThan(factor * few.diskBytes)
}

test('a tile costs about the same after 500 strokes as after 100', () => expectSameCost(500, false, 1.2))

// Rougher land deflates less well.
test('and after 10,000', { tags: ['long'] }, () => {
  expectSameCost(10_000, false, 1.3)
  expectSameCost(10_000, true, 2)
})

test('a peer in a room keeps the land under it, though it stops following what is outside', () => {
  const bank = new Bank(5)
  const [founder, , , , ann] = bank.peers
  bank.spawn(founder, { container: true, position: [30, 0, 30], size: [40, 20, 40] })
  sculpt(founder, [14, 14], -2)
  bank.wait(2)
  const [layer] = layersOf(ann)
  bank.sim.teleport(ann, [45, 0, 45])
  bank.until(() => !layersOf(ann).includes(layer), 120)
  bank.wait(1)
  expect(riseAt(ann, [14, 14])).toBe(-2)
})
