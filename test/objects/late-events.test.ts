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
