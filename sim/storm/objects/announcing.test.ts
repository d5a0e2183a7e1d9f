import { expect, test } from 'vitest'
import { Stage as World } from '../../../test/objects/stage.js'
import { streamFor } from '../../kernel/random.js'
import { Announcing } from './announcing.js'
import { emptyLedger, type Entry } from './history.js'
import { Stage } from './stage.js'

test.each([
  ['outside', 3, 3],
  ['in a room', 20, 0]
])('an event is owed to those outside if its sender has the object %s', (_, x, owed) => {
  const world = new World()
  const [sender] = world.peers
  const id = world.spawn(sender)
  const entry = { id, kind: 'crate', parent: null, isLasting: true } as Entry
  const stage = new Stage(world.sim, emptyLedger(true), streamFor(1, 'test'))
  stage.ledger.entries.set(id, entry)
  const announcing = new Announcing(stage, [{ position: [20, 1, 3], metres: 10 }])
  world.wait(4, () => announcing.step())
  announcing.emit(sender, { entry, view: { ...stage.targets(sender)[0].view, position: [x, 0.5, 3] } }, true)
  world.wait(6, () => announcing.step())
  expect(stage.ledger.owed).toHaveLength(owed)
})
