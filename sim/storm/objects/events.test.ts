import { expect, test } from 'vitest'
import { Stage as World } from '../../../test/objects/stage.js'
import { streamFor } from '../../kernel/random.js'
import { EventTracker } from './events.js'
import { emptyHistory, type Tracked } from './history.js'
import { Harness } from './harness.js'

test.each([
  ['outside', 3, 3],
  ['in a room', 20, 0]
])('an event is owed to those outside if its sender has the object %s', (_, x, owed) => {
  const world = new World()
  const [sender] = world.peers
  const id = world.spawn(sender)
  const tracked = { id, kind: 'crate', parent: null, isLasting: true } as Tracked
  const harness = new Harness(world.sim, emptyHistory(true), streamFor(1, 'test'))
  harness.history.objects.set(id, tracked)
  const events = new EventTracker(harness, [{ position: [20, 1, 3], metres: 10 }])
  world.wait(4, () => events.step())
  events.emit(sender, { tracked, view: { ...harness.targets(sender)[0].view, position: [x, 0.5, 3] } }, true)
  world.wait(6, () => events.step())
  expect(harness.history.owed).toHaveLength(owed)
})
