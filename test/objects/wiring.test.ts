// Wires and behaviours that an application gives to `spawn`.
import { expect, test } from 'vitest'
import type { ObjectOptions } from '../../src/world/index.js'
import { Stage, view } from './stage.js'

test('a wire that can never do anything is refused, and a sound one works', () => {
  const stage = new Stage()
  const [peer] = stage.peers
  const counter = stage.spawn(peer, { name: 'tally', behaviours: [{ type: 'counter' }] })
  const button = (on: unknown): string => stage.spawn(peer, { behaviours: [{ type: 'button' }], on } as ObjectOptions)
  expect(() => button({ presed: [{ tell: 'tally', message: 'add' }] })).toThrow(/never emits "presed".*pressed/)
  expect(() => button({ pressed: [{ tell: 'tally', message: 'ad' }] })).toThrow(/does not understand "ad".*add/)
  expect(() => button({ pressed: { tell: 'tally', message: 'add' } })).toThrow(/must be a list, such as/)
  expect(() => button({ pressed: [{ message: 'add' }] })).toThrow(/tell.*an object's id or name/)
  peer.world.tell(peer.now, button({ pressed: [{ tell: 'tally', message: 'add' }] }), 'press')
  stage.wait(1)
  expect(view(peer, counter).props.count).toBe(1)
})

test('a promise that a behaviour returns is reported if it is rejected', async () => {
  const stage = new Stage([])
  const late = { start: () => Promise.reject(new Error('too late')) }
  const peer = stage.sim.add([0, 0, 0], { behaviours: { late } })
  stage.wait(8)
  stage.spawn(peer, { behaviours: [{ type: 'late' }] })
  await Promise.resolve()
  expect(peer.failures).toMatchObject([{ behaviour: 'late', error: { message: 'too late' } }])
})
