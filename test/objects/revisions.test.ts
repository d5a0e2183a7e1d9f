// A scene that changes under a running world. Each peer is given a revision when the test says, as the network would.
import { describe, expect, test } from 'vitest'
import { loadPhysics, type SimulatedPeer } from '../../sim/index.js'
import { revisedScene } from '../../src/formats/scene/revising.js'
import { loadScene } from '../../src/platform/node/load-scene.js'
import { BUILT_IN } from '../../src/world/behaviours/built-in/index.js'
import { checkedScene, type Edition, type Scene } from '../../src/world/index.js'
import { Bank } from '../keepers/bank.js'
import { expectNear, holding, view, wiringOf } from './stage.js'

const compiled = (objects: object[], rest = {}) => loadScene({ objects, ...rest }, BUILT_IN)

class Revised extends Bank {
  private edition: Edition

  constructor(
    private readonly first: Scene,
    count: number,
    physics?: Awaited<ReturnType<typeof loadPhysics>>
  ) {
    super(count, { objects: { scene: first, physics } })
    this.edition = { rules: wiringOf(this.peers[0]).rules, scene: first, firstScene: first, revision: 0 }
  }

  async revise(objects: object[], peers = this.sim.peers, rest = {}): Promise<void> {
    const { edition, first } = this
    const scene = checkedScene(revisedScene(await compiled(objects, rest), edition.scene, first))
    this.edition = { ...edition, scene, revision: edition.revision! + 1 }
    this.tell(peers)
  }

  tell(peers: readonly SimulatedPeer[], seconds = 3): void {
    for (const peer of peers) peer.world.revise(peer.now, this.edition)
    this.wait(seconds)
  }

  /** One who comes when nobody has been near for long, and so has only the archive to go by. */
  visitor(x: number, z: number): SimulatedPeer {
    const peer = this.sim.add([x, 0, z])
    this.tell([peer], 12)
    return peer
  }
}

async function world(objects: object[], count = 3, physics?: Awaited<ReturnType<typeof loadPhysics>>) {
  return new Revised(checkedScene((await compiled(objects)).scene), count, physics)
}

const names = (peer: SimulatedPeer): string[] => peer.world.look(peer.now).map(({ name }) => name)
const idAt = (peer: SimulatedPeer, x: number) => peer.world.look(peer.now).find(one => one.position[0] === x)?.id

test('scenery moves, comes and goes, and walls stop avatars where they now stand', async () => {
  const wall = { name: 'wall', body: 'fixed', size: [1, 4, 60], position: [20, 2, 0] }
  const stage = await world([wall, { name: 'tree' }])
  const [ann] = stage.peers
  const built = stage.spawn(ann, { name: 'hut' })
  await stage.revise([{ ...wall, position: [30, 2, 0] }, { name: 'pond' }])
  for (const peer of stage.peers) {
    expect(names(peer).sort()).toEqual(['hut', 'pond', 'wall'])
    expect([view(peer, 'wall').position, view(peer, 'hut').id]).toEqual([[30, 2, 0], built])
  }
  ann.world.moveAvatar(ann.now, { position: ann.position, velocity: [8, 0, 0] })
  stage.wait(5)
  expect(ann.overlay.self(ann.now).position[0]).toBeCloseTo(29.1, 0)
})

test('unnamed scenery keeps what was set on it when others are put before it, and after an undo', async () => {
  const balls = [1, 2, 2].map(x => ({ shared: true, position: [x, 1, 0] }))
  const stage = await world(balls)
  const [, bob, cat] = stage.peers
  const id = idAt(bob, 1)!
  bob.world.set(bob.now, id, { props: { color: 'red' } })
  const all = bob.world.look(bob.now).map(one => one.id)
  await stage.revise([{ shared: true, position: [9, 1, 0] }, ...balls.toReversed()])
  expect([idAt(cat, 1), view(cat, id).props, view(cat, idAt(cat, 9)!).props]).toEqual([id, { color: 'red' }, {}])
  expect(cat.world.look(cat.now).map(one => one.id)).toEqual(expect.arrayContaining(all))
  await stage.revise([])
  expect(names(cat)).toEqual([])
  await stage.revise(balls)
  expect(view(cat, id).props).toEqual({ color: 'red' })
})

test("the file's place overrides a behaviour's, but not a person's", async () => {
  const at = (x: number) => [
    { name: 'ball', shared: true, position: [x, 1, 0] },
    { name: 'door', position: [x, 1, 5], behaviours: { type: 'interpolator', slide: [0, 2, 0] } }
  ]
  const stage = await world(at(1))
  const [, bob] = stage.peers
  bob.world.set(bob.now, 'ball', { position: [5, 1, 5] })
  bob.world.tell(bob.now, 'door', 'open')
  stage.wait(4)
  await stage.revise(at(8))
  for (const peer of [...stage.peers, stage.visitor(0, 3)]) {
    expectNear(view(peer, 'ball').position, [5, 1, 5])
    expectNear(view(peer, 'door').position, [8, 3, 5])
  }
})

test('bodies start again where the file puts them, and fall when their table or gravity changes', async () => {
  const table = { name: 'table', body: 'fixed', size: [4, 2, 4], position: [0, 1, 30] }
  const vase = { name: 'vase', body: 'dynamic', position: [0, 2.6, 30] }
  const crate = (x: number) => ({ name: 'crate', body: 'dynamic', position: [x, 1, -30] })
  const stage = await world([table, vase, crate(0)], 3, await loadPhysics())
  const [, bob] = stage.peers
  expectNear(view(bob, 'vase').position, [0, 2.5, 30], 0.1)
  const objects = [{ ...table, position: [10, 1, 30] }, vase, crate(6)]
  await stage.revise(objects)
  stage.wait(8)
  expectNear(view(bob, 'vase').position, [0, 0.5, 30], 0.1)
  expectNear(view(bob, 'crate').position, [6, 0.5, -30], 0.1)
  await stage.revise(objects, undefined, { gravity: -1 })
  expect(view(bob, 'crate').position[1]).toBeGreaterThan(2)
})

test("a behaviour's state follows its type through the list, and a sign shows its new text", async () => {
  const sign = (text: string) => ({ type: 'sign', text })
  const stage = await world([{ name: 'board', behaviours: ['switch', 'counter', sign('one')] }])
  const [, bob, cat] = stage.peers
  bob.world.tell(bob.now, 'board', 'add', 5)
  bob.world.tell(bob.now, 'board', 'toggle')
  stage.wait(2)
  await stage.revise([{ name: 'board', behaviours: [{ type: 'counter', goal: 9 }, sign('two'), 'button'] }], [bob])
  stage.tell(stage.peers)
  bob.world.tell(bob.now, 'board', 'add')
  stage.wait(2)
  expect(view(cat, 'board').props).toEqual({ count: 6, text: 'two' })
})

test('what someone was given stays when the file drops it, with its group', async () => {
  const gem = (name: string) => ({ name, shared: true, position: [0, 1, 0] })
  const stage = await world([{ name: 'shelf', children: [gem('ruby'), gem('opal')] }])
  const [founder, bob] = stage.peers
  expect(stage.transact(founder, t => t.give('ruby', bob.peerRecord.id)).code).toBe('ok')
  await stage.revise([])
  for (const peer of [founder, stage.visitor(0, 3)]) expect(names(peer)).toEqual(['ruby'])
  expect(stage.transact(founder, t => t.take('opal')).code).toBe('unknown-object')
  expect(stage.transact(bob, t => t.take('ruby')).code).toBe('ok')
})

test('what stands in a room that the file drops comes out into the open', async () => {
  const stage = await world([{ name: 'room', container: true, size: 6, position: [30, 3, 0] }])
  const [ann, bob] = stage.peers
  stage.spawn(ann, { name: 'chair', position: [30, 1, 0] })
  expect(names(bob)).toEqual(['room'])
  await stage.revise([])
  expect(names(bob)).toEqual(['chair'])
})

describe('the archive', () => {
  const cart = (x: number) => ({ name: 'cart', shared: true, position: [x, 1, 0] })

  test.each([
    ['moved to another region', [cart(900)], 900],
    [
      'made a part of another object',
      [{ name: 'ship', shared: true, position: [900, 0, 0], children: [cart(0)] }],
      900
    ],
    ['moved within its region', [cart(348)], 348]
  ])('keeps the edits and parts of scenery that is %s while nobody is near', async (_, objects, x) => {
    const stage = await world([cart(301)], 6)
    const builder = stage.join([310, 5])
    builder.world.set(builder.now, 'cart', { props: { color: 'red' } })
    const flag = stage.spawn(builder, { name: 'flag', parent: 'cart', position: [0, 2, 0] })
    stage.wait(5)
    stage.sim.leave(builder)
    stage.wait(5)
    // The keepers hear of it one after another, and all that they remember of the objects goes.
    const before = stage.peers.map(peer => stage.sim.restart(peer))
    stage.wait(15)
    await stage.revise(objects, before.slice(3))
    stage.tell(before, 40)
    expect(before.flatMap(peer => holding(peer, flag) ?? [])).toEqual([])
    const late = stage.visitor(x + 47, 0)
    expect([view(late, 'cart').props, view(late, flag).worldPosition]).toEqual([{ color: 'red' }, [x, 3, 0]])
    const keys = new Set(before.flatMap(({ disk }) => [...disk.stored.keys()].filter(key => key.endsWith(flag))))
    expect(keys.size).toBe(1)
  })
})
