// The real shared world, as simulated peers drive it.
import { expect, test } from 'vitest'
import type { Behaviours } from '../../src/world/index.js'
import { createSimulation, loadPhysics, type ObjectSettings } from '../index.js'

function pair(objects: ObjectSettings = {}) {
  const sim = createSimulation({ objects, clockSkew: 0.01 })
  const [ada, bo] = [sim.add([0, 0, 0]), sim.add([10, 0, 0])]
  sim.runFor(5000)
  return { sim, ada, bo }
}

test('without the setting there is no world', () => {
  expect(() => createSimulation().add([0, 0, 0]).world).toThrow(/objects/)
})

test("objects and events reach a neighbour, and only the application's messages are left in its deliveries", () => {
  const { sim, ada, bo } = pair()
  const id = ada.world.spawn(ada.now, { position: [1, 0, 1], props: { colour: 'red' } })
  sim.runFor(3000)
  ada.world.emit(ada.now, id, 'rang', 7)
  ada.overlay.sendToRange(ada.now, Uint8Array.of(0))
  sim.runFor(1000)
  expect(bo.world.look(bo.now)).toMatchObject([{ id, owner: ada.peerRecord.id, props: { colour: 'red' } }])
  expect(bo.events).toMatchObject([{ object: id, name: 'rang', data: 7, sender: ada.peerRecord.id }])
  expect(bo.deliveries).toHaveLength(1)
})

test("the scene belongs to the first peer's person", () => {
  const { ada, bo } = pair({ scene: { gravity: 9.81, objects: [{ name: 'door' }] } })
  expect(bo.world.find(bo.now, 'door')?.owner).toBe(ada.peerRecord.id)
})

test('a body falls, in the real Rapier', async () => {
  const { sim, ada, bo } = pair({ physics: await loadPhysics() })
  const id = ada.world.spawn(ada.now, { position: [5, 3, 5], body: 'dynamic' })
  sim.runFor(8000)
  expect(bo.world.find(bo.now, id)?.position[1]).toBeCloseTo(0.5, 1)
})

test('one peer can have a behaviour of its own, and its failure is recorded', () => {
  const behaviours: Behaviours = { broken: { start: () => expect.unreachable('planted') } }
  const { sim, ada } = pair()
  const cy = sim.add([0, 0, 20], { behaviours })
  sim.runFor(5000)
  const options = { position: cy.position, behaviours: [{ type: 'broken' }] }
  expect(() => ada.world.spawn(ada.now, options)).toThrow(/unknown/)
  const id = cy.world.spawn(cy.now, options)
  sim.runFor(3000)
  expect(cy.failures).toMatchObject([{ id, behaviour: 'broken' }])
})
