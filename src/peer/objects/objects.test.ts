import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { inspect } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { EnterOptions, Peer, WorldObject } from '../../api/types.js'
import { eventually, heard, refusal, scratchFolder, startPeer } from '../../testing/peers.js'

async function gather(count: number, options: EnterOptions = {}): Promise<Peer[]> {
  const peers = [await startPeer({ ...options, world: { aoi: 50 } })]
  for (let index = 1; index < count; index++) {
    peers.push(await startPeer({ ...options, invite: peers[0].invite, at: [4 * index, 0, 7 * (index % 3)] }))
  }
  await eventually(() => peers.forEach(peer => expect(peer.look().peers).toHaveLength(count - 1)))
  return peers
}

const seenBy = (peer: Peer, id: string): Promise<WorldObject> =>
  vi.waitUntil(() => peer.look().objects.find(object => object.id === id), { timeout: 20_000, interval: 25 })

test('objects spread, refuse strangers and converge, by gossipsub; a far join is answered by the DHT', async () => {
  const peers = await gather(4)
  const [maker, stranger] = peers
  const own = await maker.spawn({ position: [1, 0, 1], props: { label: 'Zoë' } })
  const board = await maker.spawn({ position: [0, 0, 2], shared: true })
  const boards = await Promise.all(peers.map(peer => seenBy(peer, board.id)))

  const proxy = await seenBy(stranger, own.id)
  expect(proxy).toMatchObject({ owner: maker.id, position: [1, 0, 1], props: { label: 'Zoë' } })
  expect(() => (proxy.props.label = 'stolen')).toThrow(refusal('forbidden'))
  await expect(proxy.remove()).rejects.toEqual(refusal('forbidden'))

  await Promise.all(boards.map((copy, index) => copy.set({ props: { last: index, [`mark${index}`]: true } })))
  const marks = { mark0: true, mark1: true, mark2: true, mark3: true }
  await eventually(() => boards.forEach(copy => expect(copy.props).toEqual({ ...marks, last: board.props.last })))

  // Until the mesh has formed, edits come by other ways.
  await eventually(async () => {
    await own.set({ props: { at: performance.now() } })
    for (const { objects, gossip } of peers.slice(1).map(peer => peer.stats())) {
      expect(Math.min(objects.byGossip, gossip.received, gossip.topics)).toBeGreaterThan(0)
      expect(gossip.rejected).toBe(0)
    }
  })
  expect(maker.stats().gossip.published).toBeGreaterThan(0)

  // Only the lowest incarnation id of a patch lists itself, and only some seconds after it was placed.
  await eventually(() => expect(peers.some(peer => peer.stats().dht.registrations > 0)).toBe(true))
  const distant = await startPeer({ invite: maker.invite, at: [3000, 0, 500] })
  expect(distant.look().objects).toEqual([])
  expect(distant.stats().gossip.topics).toBe(0)
  // The DHT is asked only if none of the contact's neighbours is near the goal, so two peers stand in between.
  const between = await startPeer({ invite: distant.invite, at: [3000, 0, -500] })
  const contact = await startPeer({ invite: between.invite, at: [6000, 0, 0] })
  // A look-up has 4 s, which eight peers on one busy thread can overrun. The joiner then walks, and another tries.
  await eventually(async () => {
    const late = await startPeer({ invite: contact.invite, at: [-3, 0, -3] })
    try {
      expect((await seenBy(late, board.id)).props).toMatchObject(marks)
      await eventually(() => expect(late.stats().dht.answered).toBeGreaterThan(0), 5000)
    } finally {
      await late.leave()
    }
  }, 60_000)
}, 120_000)

test('a handle is live, one to an object, and shows its values', async () => {
  const peer = await startPeer()
  const table = await peer.spawn({ name: 'table', position: [10, 0, 0], props: { legs: 4, incarnations: ['oak'] } })
  const cup = await peer.spawn({ parent: table.id, position: [0, 1, 0] })
  expect(peer.object('table')).toBe(table)
  expect(peer.look().objects[1]).toBe(cup)
  expect(peer.object('chair')).toBeUndefined()

  const { props } = table
  table.position = [20, 0, 0]
  props.colour = 'red'
  delete props.legs
  expect(cup.worldPosition).toEqual([20, 1, 0])
  expect({ ...props }).toEqual({ incarnations: ['oak'], colour: 'red' })
  expect(JSON.parse(JSON.stringify(table))).toMatchObject({ name: 'table', props: { colour: 'red' } })
  expect(inspect(table)).toMatch(/position: \[ 20, 0, 0 \][^]*colour: 'red'/)
  expect(inspect(props)).toContain("colour: 'red'")

  expect(() => (table.position = [NaN, 0, 0])).toThrow(refusal('bad-coordinates'))
  expect(() => (table.scale = undefined as never)).toThrow(refusal('bad-option', /scale/))
  expect(() => (props.incarnations as string[]).push('elm')).toThrow(TypeError)
  await expect(peer.spawn({ postion: [0, 0, 0] } as never)).rejects.toEqual(refusal('bad-option', /postion/))
  await expect(peer.spawn({ behaviours: [{ type: 'fly' }] })).rejects.toEqual(refusal('unknown-behaviour', /fly/))

  await cup.remove()
  expect(cup.worldPosition).toEqual([20, 1, 0])
  expect(() => (cup.scale = 2)).toThrow(refusal('unknown-object'))
  // Vitest fails the run on an unhandled rejection.
  void cup.tell('fill')
  await peer.leave()
  expect([peer.look().objects, table.name]).toEqual([[], 'table'])
  await expect(table.set({ scale: 2 })).rejects.toEqual(refusal('left'))
})

test('events tell of add, change and remove, and an object is added before its event', async () => {
  const [ann, bo] = await gather(2)
  const story: string[] = []
  ann.on('add', ({ name }) => story.push(`add ${name}`))
  ann.on('event', ({ object, name }) => story.push(`${name} ${object.name}`))
  const [changes, removals, events] = [heard(bo, 'change'), heard(bo, 'remove'), heard(bo, 'event')]
  const additions = heard(bo, 'add')

  const spawned = ann.spawn({ name: 'bell', props: { tone: [1], size: 1, old: 1 } })
  ann.object('bell')?.emit('made')
  const bell = await spawned
  await eventually(() => expect(story).toEqual(['add bell', 'made bell']))
  await eventually(() => expect(additions).toHaveLength(1))

  await bell.set({ props: { tone: [1], size: 2, old: undefined } })
  await eventually(() => expect(changes.flatMap(({ props }) => props).sort()).toEqual(['old', 'size']))
  bell.emit('rang', { times: 2 })
  await eventually(() => expect(events.at(-1)).toMatchObject({ name: 'rang', data: { times: 2 } }))
  expect(events.at(-1)?.object).toBe(additions[0])
  await bell.remove()
  await eventually(() => expect(removals[0]).toBe(additions[0]))
  expect(removals[0].props.size).toBe(2)
})

test('a body falls and rests in every view, and of two who grab it one is refused', async () => {
  const peers = await gather(2)
  const { id } = await peers[0].spawn({ position: [-5, 3, -5], body: 'dynamic', shared: true })
  const copies = await Promise.all(peers.map(peer => seenBy(peer, id)))
  const resting = [-5, 0.5, -5].map(metres => expect.closeTo(metres, 1))
  await eventually(() => copies.forEach(copy => expect(copy.position).toEqual(resting)))

  const outcomes = await Promise.allSettled(copies.map(copy => copy.grab()))
  const winner = outcomes.findIndex(({ status }) => status === 'fulfilled')
  expect(outcomes[1 - winner]).toEqual({ status: 'rejected', reason: refusal('taken') })
  copies[winner].move({ position: [-5, 2, -9] })
  await eventually(() => expect(copies[1 - winner]).toMatchObject({ holder: peers[winner].id }))
  await eventually(() => expect(copies[1 - winner].position[2]).toBeCloseTo(-9, 1))
})

test('a behaviour that throws is reported a few times, and the peer carries on', async () => {
  const report = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => report.mockRestore())
  const fail = (): never => {
    throw new Error('broken')
  }
  const peer = await startPeer({ behaviours: { broken: { messages: { fail } } } })
  const spawns = Array.from({ length: 20 }, () => peer.spawn({ behaviours: [{ type: 'broken' }] }))
  await Promise.allSettled((await Promise.all(spawns)).map(object => object.tell('fail')))
  await eventually(() => expect(report).toHaveBeenCalled())
  expect(report.mock.calls[0]).toEqual([expect.stringContaining('"broken"'), new Error('broken')])
  expect(report.mock.calls.length).toBeLessThan(10)
})

test('a scene file reaches joiners, reopens while it is unchanged, and revises the world once changed', async () => {
  const folder = await scratchFolder()
  const [scene, data] = [join(folder, 'yard.yaml'), join(folder, 'data')]
  const write = (x: number): Promise<void> => writeFile(scene, `objects:\n  - name: gate\n    position: [${x}, 0, 0]\n`)
  await write(3)
  const founder = await startPeer({ world: { scene }, data })
  const joiner = await startPeer({ invite: founder.invite })
  expect(joiner.object('gate')).toMatchObject({ owner: founder.id, position: [3, 0, 0] })
  await founder.leave()

  const again = await startPeer({ world: { scene }, data })
  expect(again.world).toEqual(founder.world)
  await again.leave()
  await write(4)
  const revised = await startPeer({ world: { scene }, data })
  expect([revised.world.id, revised.object('gate')?.position]).toEqual([founder.world.id, [4, 0, 0]])
})

test('a mistake that nobody awaits is logged, and one that is awaited is not', async () => {
  const [peer] = await gather(1)
  const log = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => log.mockRestore())
  await expect(peer.spawn({ colour: 'red' } as never)).rejects.toEqual(refusal('bad-option'))
  void peer.spawn({ shap: 'box' } as never)
  await eventually(() => expect(log).toHaveBeenCalled())
  expect(log.mock.calls).toEqual([
    [expect.any(String), expect.objectContaining({ message: expect.stringContaining('shap') })]
  ])
})

test('a reopened world has its objects when it is entered', async () => {
  const data = await scratchFolder()
  for (const world of [{ aoi: 50 }, undefined, undefined]) {
    const peer = await startPeer({ data, world })
    if (!peer.object('board')) await peer.spawn({ name: 'board', position: [20, 0, 20] })
    await eventually(() => expect(peer.stats().keeping).toMatchObject({ objects: 1, unsaved: 0 }))
    await peer.leave()
  }
})
