import { expect, test } from 'vitest'
import { loadPhysics } from '../../src/world/physics/load.js'
import type { Behaviours } from '../../src/world/index.js'
import { createSimulation } from '../../testing/index.js'
import { expectNear, inSight, Stage, view } from './stage.js'

const behaviours: Behaviours = {
  census: {
    drives: ['near'],
    tick: self => self.set({ near: Object.fromEntries(self.avatars(50).map(({ name, props }) => [name, props])) })
  }
}

test("a behaviour reads each avatar's properties, its authority's own included", () => {
  const stage = new Stage(undefined, { objects: { behaviours } })
  const [ada, bo, cy] = stage.peers
  const id = stage.spawn(ada, { position: [1, 0, 1], behaviours: [{ type: 'census' }] })
  ada.overlay.setProps(ada.now, { team: 'red' })
  bo.overlay.setProps(bo.now, { team: 'blue' })
  stage.wait(2)
  expect(view(cy, id).props.near).toEqual({ 'Peer 0': { team: 'red' }, 'Peer 1': { team: 'blue' }, 'Peer 2': {} })
})

test('a peer without an avatar sees, keeps and runs objects, and nothing notices it', async () => {
  const stage = new Stage([[30, 0]], { objects: { behaviours, physics: await loadPhysics() } })
  const { sim, peers } = stage
  const [ada] = peers
  const host = sim.add([0, 0, 0], { hasAvatar: false })
  stage.wait(6)
  const census = stage.spawn(ada, { position: [0, 0, 1], behaviours: [{ type: 'census' }] })
  const trigger = stage.spawn(ada, { position: [0, 0, 0], behaviours: [{ type: 'trigger' }, { type: 'seat' }] })
  const wall = stage.spawn(ada, { position: [0, 1, 3], size: [6, 2, 1], body: 'fixed' })
  const crate = stage.spawn(ada, { position: [0, 0.5, 6], body: 'dynamic' })
  host.world.tell(host.now, trigger, 'sit')
  stage.wait(5)
  expect(stage.runners(census)).toEqual([host.id])
  expect(view(ada, census).props.near).toEqual({ 'Peer 0': {} })
  expect([sim.look(ada), sim.look(host).map(({ id }) => id)]).toEqual([[], [ada.id]])
  expect(inSight(host)).toEqual([census, trigger, wall, crate].sort())

  stage.walk([host], [0, 9], 3)
  stage.wait(2)
  expectNear(host.overlay.self(host.now).position, [0, 0, 9])
  expectNear(view(ada, crate).position, [0, 0.5, 6], 0.05)
  expect([ada.events, host.world.riding]).toEqual([[], null])
})

test('an avatar enters with its first properties, and a refused change leaves them as they were', async () => {
  const sim = createSimulation()
  const ann = await sim.enterWorld()
  const told: unknown[] = []
  ann.on('enter', ({ props }) => told.push(props))
  ann.on('props', ({ props }) => told.push(props))
  const bag = ['key']
  const bo = await sim.enterWorld({ invite: ann.invite, props: { team: 'red', bag } })
  bag.push('not copied')
  for (const wrong of [
    null,
    [],
    { team: 'blue', health: NaN },
    { team: 'blue', act() {} },
    JSON.parse('{"__proto__":1}')
  ])
    expect(() => bo.setProps(wrong)).toThrow(expect.objectContaining({ name: 'VorldError', code: 'bad-option' }))
  await sim.run(2)
  bo.setProps({ team: 'red', bag: undefined })
  await sim.run(2)
  expect(told).toEqual([{ team: 'red', bag: ['key'] }, ['bag']])
  await expect(sim.enterWorld({ invite: ann.invite, avatar: false, props: {} })).rejects.toThrow('without an avatar')
  sim.close()
})
