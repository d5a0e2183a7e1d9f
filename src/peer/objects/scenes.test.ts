import { expect, test } from 'vitest'
import { eventually, startPeer } from '../../testing/peers.js'

test('an exhibit that is saved in one world works in another, twice over, and each copy by itself', async () => {
  const [snow, other] = await Promise.all([startPeer({ world: { scene: 'snow' } }), startPeer({})])
  const files = await snow.exportScene('stack')
  const [[near], [far]] = [await other.spawnScene(files, [5, 0, 0]), await other.spawnScene(files, [-20, 0, 0])]
  const partOf = (root: typeof near, name: string) =>
    other.look().objects.find(part => part.parent === root.id && part.name === `stack/${name}`)!
  await partOf(far, 'call-3').tell('click')
  await eventually(() => expect(partOf(far, 'machine').props.text).toBe('fib(3) is called'))
  for (let step = 0; step < 8; step++) await partOf(far, 'machine').tell('step')
  await eventually(() => expect(partOf(far, 'frame-1').props.text).toBe('fib(3) = 1 + 1'))
  await partOf(far, 'step').tell('click')
  await eventually(() => expect(partOf(far, 'machine').props.text).toBe('fib(3) returns 2'))
  expect(partOf(near, 'machine').props.text).toContain('Call, then step')

  await snow.teleport([0, 24, -130])
  const [hut] = await other.spawnScene(await snow.exportScene('refuge'), [0, 0, 30])
  expect(hut.position).toEqual([0, 0, 30])
})
