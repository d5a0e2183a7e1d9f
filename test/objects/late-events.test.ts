// An event whose first sending was lost spreads from log to log, past peers that came after it.
import { expect, test, vi } from 'vitest'
import { wiringOf, Stage, TRIO, type Spot } from './stage.js'

test.each([1, 2, 3])('a newcomer passes on a lost event, and does not get it itself (seed %s)', seed => {
  const around: Spot[] = [
    [-20, 6],
    [30, 6],
    [6, 30]
  ]
  const stage = new Stage(around, { seed })
  const [sender] = stage.peers
  const id = stage.spawn(sender, { position: [6, 0.5, 6] })
  for (const peer of stage.peers) stage.tap(peer).drops = () => true
  const silence = vi.spyOn(wiringOf(sender).eventLog, 'review').mockReturnValue()
  sender.world.emit(sender.now, id, 'ring', null)
  stage.wait(2)
  // On the object itself, so that all word of its tile goes through this peer.
  const newcomer = stage.join([6, 6])
  expect(stage.peers.map(({ events }) => events.length)).toEqual([1, 0, 0])
  silence.mockRestore()
  stage.wait(6)
  expect(stage.peers.map(({ events }) => events.length)).toEqual([1, 1, 1])
  expect(newcomer.events).toEqual([])
})

test.each([1, 2, 3])('once a lost event is found, it crosses a crowd as fast as a new one (seed %s)', seed => {
  const stage = new Stage(
    Array.from({ length: 12 }, (_, i): Spot => [6 + 4 * i, 6 + (i % 2)]),
    { seed }
  )
  const sender = stage.peers.at(-1)!
  const id = stage.spawn(sender, { position: [6, 0.5, 6] })
  for (const peer of stage.peers) stage.tap(peer).drops = () => true
  sender.world.emit(sender.now, id, 'ring', null)
  const counts: number[] = []
  stage.wait(6, () => counts.push(stage.peers.filter(({ events }) => events.length === 1).length))
  expect(counts.at(-1)).toBe(12)
  expect(counts.filter(count => count > 1 && count < 12).length).toBeLessThan(6)
})

test('a long run of missed events is fetched whole, though nothing was heard of their sender before', () => {
  const stage = new Stage()
  const [sender, , deaf] = stage.peers
  const id = stage.spawn(sender)
  const deafness = vi.spyOn(deaf.world, 'deliver').mockReturnValue(true)
  stage.tap(deaf).drops = () => true
  const numbers = Array.from({ length: 150 }, (_, i) => i)
  for (const number of numbers) {
    sender.world.emit(sender.now, id, 'count', number)
    stage.wait(0.06)
  }
  deafness.mockRestore()
  stage.wait(4)
  expect(deaf.events.map(({ data }) => data)).toEqual(numbers)
})

test('a visitor who is back fetches what it has missed, and nothing from while it was away', () => {
  const stage = new Stage([...TRIO, [5, 5]])
  const [sender, , visitor] = stage.peers
  const id = stage.spawn(sender)
  const emit = (name: string, seconds: number): void => {
    sender.world.emit(sender.now, id, name, null)
    stage.wait(seconds)
  }
  emit('before', 1)
  stage.sim.teleport(visitor, [600, 0, 0])
  stage.wait(8)
  for (let i = 0; i < 100; i++) emit('away', 0.06)
  stage.wait(4)
  stage.sim.teleport(visitor, [0, 0, 10])
  stage.wait(6)
  stage.tap(visitor).drops = () => true
  expect(stage.bytesDuring(() => emit('back', 4))).toBeLessThan(5000)
  expect(visitor.events.map(({ name }) => name)).toEqual(['before', 'back'])
})
