// An event whose first sending was lost spreads from log to log, past peers that came after it.
import { expect, test, vi } from 'vitest'
import { coreOf, Stage, type Spot } from './stage.js'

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
  const silence = vi.spyOn(coreOf(sender).log, 'review').mockReturnValue()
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
