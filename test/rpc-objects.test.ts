import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Stats } from '../src/api/types.js'
import { ROOT, scratchFolder } from './processes.js'
import { startPeer, type RpcPeer } from './rpc-peer.js'

const PALETTE = ['--behaviours', join(ROOT, 'examples/behaviours.js')]

const spawn = async (peer: RpcPeer, options: object): Promise<string> =>
  (await peer.call<{ id: string }>('spawn', options)).result.id
const read = async (peer: RpcPeer, id: string): Promise<unknown> => (await peer.call('object', { id })).result
const running = async (peer: RpcPeer): Promise<number> => (await peer.call<Stats>('stats')).result.objects.running

test('a behaviour from a module runs at one peer, and keeps its state at the other when that one leaves', async () => {
  const ann = await startPeer([...PALETTE, '--at', '0,0,0'])
  const bo = await startPeer([...PALETTE, '--join', ann.ready.invite, '--at', '30,0,0'])
  await bo.call('subscribe', { events: ['add', 'event'] })
  const id = await spawn(ann, {
    position: [1, 0, 0],
    behaviours: [{ type: 'palette', colors: ['red', 'amber', 'green'] }]
  })
  await expect.poll(() => bo.notifications('add')).toMatchObject([{ id, owner: ann.ready.id, behaviours: ['palette'] }])

  expect(await bo.call('tell', { id, message: 'next' })).toMatchObject({ result: null })
  await expect.poll(() => Promise.all([ann, bo].map(running))).toEqual([1, 0])
  expect((await bo.call('set', { id, props: { mine: true } })).error).toMatchObject({
    code: 1000,
    data: { reason: 'forbidden' }
  })

  ann.child.stdin.end()
  expect(await ann.ended).toBe(0)
  expect(await bo.call('tell', { id, message: 'next' })).toMatchObject({ result: null })
  expect(await read(bo, id)).toMatchObject({ props: { color: 'green' } })
  await bo.call('tell', { id, message: 'next' })
  await expect
    .poll(() => bo.notifications('event'))
    .toMatchObject([{ object: { id }, name: 'wrapped', by: bo.ready.id }])
  expect(ann.stderr + bo.stderr).toBe('')
})

test('objects are made, changed, carried and removed, and each refusal names its cause', async () => {
  const module = join(scratchFolder(), 'chatty.mjs')
  writeFileSync(module, "export const chatty = { start() { console.log('started') } }")
  const peer = await startPeer(['--behaviours', module, '--carry'])
  await peer.call('subscribe', { events: ['change', 'remove', 'event'] })
  const id = await spawn(peer, { position: [10, 0, 0], props: { a: 1, b: 2 }, behaviours: [{ type: 'chatty' }] })
  const child = await spawn(peer, { parent: id, position: [0, 1, 0] })
  expect((await peer.call('look')).result).toMatchObject({
    objects: [{ id }, { id: child, parent: id, position: [10, 1, 0], local: { position: [0, 1, 0] }, props: {} }]
  })
  await expect.poll(() => peer.stderr).toBe('started\n')

  await peer.call('emit', { id, event: 'rang', data: [1] })
  await expect.poll(() => peer.notifications('event')).toMatchObject([{ object: { id }, name: 'rang', data: [1] }])
  await peer.call('set', { id, props: { a: null }, unset: ['b'], scale: 2 })
  await expect.poll(() => peer.notifications('change')[0]).toMatchObject({ object: { scale: 2 }, props: ['a', 'b'] })
  expect(await read(peer, id)).toHaveProperty('props', { a: null })

  const ball = await spawn(peer, { position: [5, 0.5, 5], body: 'dynamic' })
  for (const method of ['grab', 'pin']) {
    expect(await peer.call(method, { id: ball })).toMatchObject({ result: null })
    await peer.call('moveObject', { id: ball, position: [5, 2, 8] })
    expect(await read(peer, ball)).toMatchObject({ holder: peer.ready.id, position: [5, 2, 8] })
    await peer.call('release', { id: ball })
    await expect.poll(() => read(peer, ball)).toMatchObject({ holder: null, position: { 1: expect.closeTo(0.5, 1) } })
  }

  await peer.call('remove', { id: child })
  await expect.poll(() => peer.notifications('remove')).toMatchObject([{ id: child }])
  const refusals: Array<[method: string, params: unknown, code: number, cause: RegExp]> = [
    ['spawn', { position: [0, 0] }, -32602, /position/],
    ['spawn', { colour: 'red' }, -32602, /colour/],
    ['spawn', JSON.parse('{"props":{"__proto__":1}}'), -32602, /__proto__/],
    ['spawn', { props: { text: 'x'.repeat(7000) } }, 1000, /6000 bytes/],
    ['spawn', { behaviours: [{ type: 'fly' }] }, 1000, /"fly" is unknown.*chatty/],
    ['set', { props: {} }, -32602, /params.id/],
    ['set', { id, props: [1] }, -32602, /props/],
    ['set', { id: child, props: {} }, 1000, /removed/],
    ['tell', { id }, -32602, /message/],
    ['moveObject', { id: ball, position: [0, 0, 0] }, 1000, /grab|h[eo]ld|pin/i]
  ]
  for (const [method, params, code, cause] of refusals) {
    expect((await peer.call(method, params)).error).toMatchObject({ code, message: expect.stringMatching(cause) })
  }
})

test("a client learns who runs an object, why another is not seen, and a behaviour's error", async () => {
  const module = join(scratchFolder(), 'broken.mjs')
  writeFileSync(module, "export const broken = { messages: { fail() { throw new Error('no luck') } } }")
  const peer = await startPeer(['--behaviours', module])
  await peer.call('subscribe', { events: ['error', 'warning'] })
  const id = await spawn(peer, { behaviours: [{ type: 'broken' }] })
  await peer.call('tell', { id, message: 'fail' })
  const error = { object: { id }, behaviour: 'broken', stack: expect.stringContaining('broken.mjs') }
  await expect.poll(() => peer.notifications('error')).toMatchObject([error])
  expect(await read(peer, id)).toMatchObject({ authority: peer.ready.id })
  await spawn(peer, { name: 'far', position: [500, 0, 0] })
  expect((await peer.call('explain', { id: 'far' })).result).toMatchObject({
    seen: false,
    why: 'too-far',
    distance: 500
  })
  expect((await peer.call('explain')).result).toMatchObject({ kind: 'self', why: 'alone', waiting: [] })
})
