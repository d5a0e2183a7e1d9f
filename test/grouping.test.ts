// The page's grouping, on a real peer.
import { expect, test } from 'vitest'
import { Edits } from '../client/build/edits.js'
import { grouped, ungrouped } from '../client/build/groups.js'
import type { Peer, WorldObject } from '../src/api/types.js'
import { startPeer } from '../src/testing/peers.js'

const roots = (peer: Peer): WorldObject[] => peer.look().objects.filter(({ parent }) => parent === null)
const tally = (peer: Peer, x: number): Promise<WorldObject> =>
  peer.spawn({ name: 'tally', position: [x, 1, 0], behaviours: [{ type: 'counter' }] })
const button = (peer: Peer, x: number, ...targets: string[]): Promise<WorldObject> =>
  peer.spawn({
    name: 'button',
    position: [x, 1, 2],
    behaviours: [{ type: 'button', seconds: 0 }],
    on: { pressed: targets.map(tell => ({ tell, message: 'add' })) }
  })

/** Presses the button at that x, and expects the tallies at these, and no others, to count. */
async function expectWires(peer: Peer, x: number, targets: number[]): Promise<void> {
  const counts = (): Record<number, number> =>
    Object.fromEntries(
      peer
        .look()
        .objects.filter(({ behaviours }) => behaviours.includes('counter'))
        .map(({ worldPosition, props }) => [Math.round(worldPosition[0]), Number(props.count ?? 0)])
    )
  const expected = counts()
  for (const target of targets) expected[target]++
  const { objects } = peer.look()
  await objects
    .find(({ name, worldPosition }) => name === 'button' && Math.round(worldPosition[0]) === x)!
    .tell('click')
  await expect.poll(counts).toEqual(expected)
}

test('wires by id and by name outlast grouping, ungrouping and the undoing of both', async () => {
  const peer = await startPeer()
  const edits = new Edits(peer, () => {})
  const [first, second, outside] = await Promise.all([1, 11, 31].map(x => tally(peer, x)))
  const buttons = await Promise.all([button(peer, 1, second.id, outside.id), button(peer, 11, './tally')])
  const members = [...buttons, first, second]
  const group = (): WorldObject => peer.object('group')!
  for (const [step, count] of [
    [() => edits.replace(members, () => grouped(peer, members)), 2],
    [() => edits.replace([group()], () => ungrouped(peer, group())), 5],
    [() => edits.history.run('undo'), 2],
    [() => edits.history.run('undo'), 5],
    [() => edits.history.run('redo'), 2]
  ] as const) {
    await step()
    expect(roots(peer)).toHaveLength(count)
    await expectWires(peer, 1, [11, 31])
    await expectWires(peer, 11, [11])
  }
})

test('what an outsider is wired to is not grouped, and a wire follows a deletion that is undone', async () => {
  const peer = await startPeer()
  const edits = new Edits(peer, () => {})
  const members = await Promise.all([1, 11].map(x => tally(peer, x)))
  const sender = await button(peer, 1, members[1].id)
  await expect(edits.replace(members, () => grouped(peer, members))).rejects.toThrow('button is wired to it')
  for (const object of [sender, members[1]]) await edits.remove([object])
  for (let step = 0; step < 2; step++) await edits.history.run('undo')
  await expectWires(peer, 1, [11])
})
