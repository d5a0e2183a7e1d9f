// Edits of an object's place while somebody holds it: the hand keeps its course.
import { expect, test } from 'vitest'
import { loadPhysics } from '../../sim/index.js'
import type { ObjectOptions } from '../../src/world/index.js'
import { wiringOf, expectNear, Stage, TRIO, view } from './stage.js'

const physics = await loadPhysics()
const SEEDS = [1, 2, 3, 4, 5, 6]

function held(options: ObjectOptions = {}, seed = 1) {
  const stage = new Stage([...TRIO, [5, 5]], { seed, objects: { physics } })
  const [other, viewer, holder] = stage.peers
  const id = stage.spawn(other, { shared: true, ...options })
  holder.world.grab(holder.now, id)
  stage.wait(3)
  /** One edit of its rotation after another, for 3 s. */
  const turn = (editor: typeof other, everySeconds: number, check = () => {}) => {
    for (let time = everySeconds; time < 3; time += everySeconds) {
      editor.world.set(editor.now, id, { rotation: [0, Math.sin(time / 5), 0, Math.cos(time / 5)] })
      stage.wait(everySeconds)
      check()
    }
  }
  return { stage, other, viewer, holder, id, turn }
}

test.each([
  ['holder', 0.05],
  ['holder', 0.2],
  ['other', 0.05],
  ['other', 0.2]
] as const)('it keeps moving for viewers while the %s edits it every %s s', (editor, seconds) => {
  const scene = held()
  const { stage, viewer, holder, id, turn } = scene
  holder.world.move(holder.now, id, { position: [1, 0.5, 1], velocity: [1, 0, 0] })
  stage.wait(1)
  turn(scene[editor], seconds, () => expectNear(view(viewer, id).position, view(holder, id).position, 0.5))
  holder.world.release(holder.now, id)
  const { position } = view(holder, id)
  stage.wait(1)
  expectNear(view(viewer, id).position, position, 0.5)
})

test('what is held still is never shown at the edited place', () => {
  const { stage, other, viewer, id } = held()
  other.world.set(other.now, id, { position: [3, 0.5, -9] })
  stage.wait(4, () => {
    for (const peer of [other, viewer]) expectNear(view(peer, id).position, [3, 0.5, 3])
  })
})

test.each(SEEDS)('a body that another turns is dropped where it was let go (seed %s)', seed => {
  const { stage, other, viewer, holder, id, turn } = held({ body: 'dynamic' }, seed)
  holder.world.move(holder.now, id, { position: [3, 1, 3], velocity: [0, 0, -2] })
  stage.wait(1)
  turn(other, 0.05)
  const { position } = view(holder, id)
  holder.world.release(holder.now, id, { velocity: [0, 0, 0] })
  stage.wait(8)
  expectNear(view(viewer, id).position, position, 1.5)
})

test.each(SEEDS)('a tray that is turned in a hand catches a crate (seed %s)', seed => {
  const { stage, viewer, holder, id, turn } = held({ body: 'fixed', size: [3, 0.5, 3], position: [3, 2, 3] }, seed)
  holder.world.move(holder.now, id, { velocity: [0, 0, -1] })
  stage.wait(5)
  holder.world.move(holder.now, id, { velocity: [0, 0, -0.05] })
  const crate = viewer.world.spawn(viewer.now, { body: 'dynamic', position: [3, 4, -2] })
  turn(holder, 0.05)
  expect(view(viewer, crate).position[1]).toBeGreaterThan(2)
})

test('an edit that the hand has overridden stays so when the holder crashes', () => {
  const { stage, other, viewer, holder, id } = held()
  holder.world.move(holder.now, id, { position: [3, 0.5, 3], velocity: [0.2, 0, 0] })
  stage.wait(1)
  other.world.set(other.now, id, { position: [3, 0.5, -4] })
  stage.wait(5)
  stage.sim.crash(holder)
  stage.wait(20)
  expectNear(view(viewer, id).position, [4, 0.5, 3], 1.5)
})

test.each([false, true])('an edit counts if the holder had crashed (taken over at once: %s)', isSeized => {
  const { stage, other, viewer, holder, id } = held({ behaviours: [{ type: 'spinner' }] })
  holder.world.move(holder.now, id, { position: [1, 0.5, 1], velocity: [1, 0, 0] })
  stage.wait(1)
  stage.sim.crash(holder)
  other.world.set(other.now, id, { position: [1, 0.5, -4] })
  const { store, authority } = wiringOf(viewer)
  stage.wait(0.5)
  if (isSeized) authority.seize(store.objects.get(id)!, 'stewarded', 0)
  for (const wait of [4, 15]) {
    stage.wait(wait)
    expectNear(view(viewer, id).position, [1, 0.5, -4])
  }
})

test.each(['crash', 'release'])('a move outlasts the turn that follows it, after a %s of the holder', end => {
  const { stage, other, viewer, holder, id } = held()
  if (end === 'crash') stage.sim.crash(holder)
  else holder.world.release(holder.now, id)
  other.world.set(other.now, id, { position: [1, 0.5, -4] })
  other.world.set(other.now, id, { rotation: [0, 1, 0, 0] })
  stage.wait(20)
  expectNear(view(viewer, id).position, [1, 0.5, -4])
  expect(Math.abs(view(viewer, id).rotation[1])).toBeCloseTo(1)
})

test("a move outlasts another peer's turn that follows it, after a crash of the holder", () => {
  const { stage, other, viewer, holder, id } = held()
  stage.sim.crash(holder)
  other.world.set(other.now, id, { position: [1, 0.5, -4] })
  stage.wait(0.5)
  viewer.world.set(viewer.now, id, { rotation: [0, 1, 0, 0] })
  stage.wait(20)
  expectNear(view(other, id).position, [1, 0.5, -4])
  expect(Math.abs(view(other, id).rotation[1])).toBeCloseTo(1)
})

test('an owner pins it where an edit has put it, after a crash of the holder', () => {
  const { stage, other, viewer, holder, id } = held()
  stage.sim.crash(holder)
  other.world.set(other.now, id, { position: [1, 0.5, -4] })
  stage.wait(0.5)
  other.world.pin(other.now, id)
  stage.wait(20)
  expectNear(view(viewer, id).position, [1, 0.5, -4])
})

test("it follows its holder's own edit", () => {
  const { stage, viewer, holder, id } = held()
  holder.world.set(holder.now, id, { position: [1, 0.5, -4] })
  expectNear(view(holder, id).position, [1, 0.5, -4])
  stage.wait(1)
  expectNear(view(viewer, id).position, [1, 0.5, -4])
  holder.world.release(holder.now, id)
  stage.wait(1)
  expectNear(view(viewer, id).position, [1, 0.5, -4])
})
