import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { exportCheckpoint } from '../admin/export.js'
import { restoreCheckpoint } from '../admin/restore.js'
import type { Behaviour } from '../api/types.js'
import { exportIdentity, importIdentity } from '../index.js'
import { eventually, heard, refusal, scratchFolder, startPeer, unlistening } from '../testing/peers.js'

const at = (x: number, more = {}) => ({ objects: [{ name: 'cart', shared: true, position: [x, 1, 0] }], ...more })

test('a revision reaches those who are there, come later or were away, and a refused one nobody', async () => {
  const [data, away] = [await scratchFolder(), await scratchFolder()]
  const founder = await startPeer({ data, world: { scene: at(1) } })
  const { invite, world } = founder
  await (await startPeer({ invite, data: away })).leave()
  const page = await startPeer({ invite }, unlistening)
  const [revisions, cart, moves] = [heard(page, 'revise'), page.object('cart')!, new Array<number>()]
  page.on('change', ({ object }) => moves.push(object.position[0]))
  const added = heard(page, 'add')
  await cart.set({ props: { color: 'red' } })
  await eventually(() => expect(added).toHaveLength(1))
  await founder.transact(ledger => ledger.issue('coins', 3, page.id))

  await expect(page.revise({ maxSpeed: 5 })).rejects.toEqual(refusal('forbidden'))
  for (const [changes, error] of [
    [{ scene: { objects: [{ positon: [0, 0, 0] }] }, maxSpeed: 5 }, refusal('bad-scene', /positon/)],
    [{ scene: at(2), maxSpeed: 500 }, refusal('bad-option', /at most 98 m\/s/)],
    [{ scene: at(2), rendezvous: ['relay'] }, refusal('bad-option', /wss:/)],
    [{ aoi: 50 }, refusal('bad-option', /aoi can never change/)],
    [{ scene: 'ocean' }, refusal('foreign-world')]
  ] as const)
    await expect(founder.revise(changes as object)).rejects.toEqual(error)
  await founder.revise({ scene: at(1), aoi: 100 })
  expect(founder.world).toBe(world)

  await founder.revise({ scene: at(7, { land: 'snow' }), maxSpeed: 50, teleports: false })
  expect(founder.world).toMatchObject({ id: world.id, land: 'snow', maxSpeed: 50, teleports: false })
  await eventually(() => expect([revisions, cart.position]).toEqual([[founder.world], [7, 1, 0]]))
  await eventually(() => expect(moves).toContain(7))
  expect([cart.props.color, page.groundAt(0, -130) > 20]).toEqual(['red', true])
  expect(await page.balances()).toEqual({ coins: 3 })
  await expect(page.teleport([50, 0, 0])).rejects.toEqual(refusal('forbidden'))

  expect((await startPeer({ invite })).world).toEqual(founder.world)
  const returned = await startPeer({ data: away })
  await eventually(() => expect(returned.world).toEqual(founder.world))
  await Promise.all([founder, page, returned].map(peer => peer.leave()))
  expect((await startPeer({ data: away })).world).toEqual(founder.world)
})

test('starting with a changed scene revises a stored world, and checkpoints of either revision restore', async () => {
  const [data, copy, reset, files] = await Promise.all([0, 1, 2, 3].map(scratchFolder))
  const [early, late] = [join(files, 'early.vorld'), join(files, 'late.vorld')]
  const first = await startPeer({ data, keep: true, world: { scene: at(1) } })
  await first.object('cart')!.set({ props: { color: 'red' } })
  await first.spawn({ name: 'flag', parent: 'cart' })
  await first.leave()
  await exportCheckpoint(early, { data, scope: 'world' })

  const world = {
    scene: { objects: [{ name: 'ship', shared: true, children: at(700).objects, position: [300, 0, 0] }] }
  }
  const expectCart = async (options: object, id?: string): Promise<number> => {
    const peer = await startPeer({ at: [300, 0, 5], keep: true, ...options })
    await eventually(() => expect(peer.object('cart')!.props.color).toBe('red'))
    await eventually(() => expect(peer.describe('cart').map(({ options }) => options.name)).toEqual(['cart', 'flag']))
    expect([peer.object('cart')!.worldPosition[0], peer.world.id]).toEqual([1000, id ?? expect.any(String)])
    await peer.leave()
    return peer.world.revision
  }
  const revision = await expectCart({ data, world }, first.world.id)
  expect([await expectCart({ data, world }), await expectCart({ data })]).toEqual([revision, revision])
  await expect(startPeer({ data, world: { scene: 'snow' } })).rejects.toEqual(refusal('foreign-world'))
  await expect(startPeer({ data, world: { aoi: 9 } })).rejects.toEqual(refusal('foreign-world', /aoi can never/))

  await exportCheckpoint(late, { data, scope: 'world' })
  await importIdentity(reset, await exportIdentity(data))
  await restoreCheckpoint(late, reset, true)
  await expectCart({ data: reset })
  // A folder that knows the revision, and none of the objects.
  const { definition } = await exportCheckpoint(late, { data, scope: 'inventory' })
  expect(readFileSync(late).includes(Buffer.from(definition.bytes))).toBe(true)
  for (const file of [late, early]) await restoreCheckpoint(file, copy, false)
  await expectCart({ data: copy }, first.world.id)
})

test('new code for a behaviour, defined in two running peers, migrates its state and drives a new property', async () => {
  const npc: Behaviour<{ hits: number }> = {
    drives: ['hits'],
    state: () => ({ hits: 0 }),
    messages: { hit: self => self.set({ hits: ++self.state.hits }) }
  }
  const founder = await startPeer({ behaviours: { npc } })
  const visitor = await startPeer({ invite: founder.invite, behaviours: { npc } })
  const object = await visitor.spawn({ position: visitor.avatar.position, behaviours: [{ type: 'npc' }] })
  await object.tell('hit')
  expect(founder.world.revision).toBe(0)
  expect(() => founder.define({ npc: { ...npc, version: 1.5 } })).toThrow(refusal('bad-option', /version/))
  expect(() => founder.define({ spinner: npc })).toThrow(refusal('bad-option', /built in/))
  const next: Behaviour<{ health: number }> = {
    version: 2,
    drives: ['health'],
    migrate: ({ hits }) => ({ health: 10 - Number(hits) }),
    tick: self => self.set({ health: self.state.health })
  }
  founder.define({ npc: next })
  await eventually(() => expect(visitor.world.revision).toBe(founder.world.revision))
  visitor.define({ npc: next })
  for (const peer of [founder, visitor])
    await eventually(() => expect({ ...peer.object(object.id)?.props }).toEqual({ health: 9 }))
})
