// Changed land on real networks and disks.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { exportIdentity, importIdentity, type Peer } from '../../src/index.js'
import { eventually, refusal, startPeer } from '../../src/testing/peers.js'
import { scratchFolder, vorld } from '../processes.js'
import { startPeer as startProcess } from '../rpc-peer.js'
import { at } from './brush.js'

const landOf = (peer: Peer) => [peer.groundAt(8, 8), peer.groundAt(-20, 0), peer.paintAt(8, 8)]

test("two devices' strokes last through a restart of everything, an export and a restore", async () => {
  const [home, laptop, fresh, file] = [
    scratchFolder(),
    scratchFolder(),
    scratchFolder(),
    join(scratchFolder(), 'w.vorld')
  ]
  const first = await startPeer({ data: home, keep: true })
  for (const folder of [laptop, fresh]) await importIdentity(folder, await exportIdentity(home))
  const [second, guest] = [
    await startPeer({ data: laptop, invite: first.invite }),
    await startPeer({ invite: first.invite })
  ]
  await Promise.all([first, second, guest].map(peer => peer.sculpt({ position: at(8, 8), radius: 4, by: -1 })))
  await second.flatten({ position: at(-20, 0), radius: 4, height: 2 })
  await guest.paint({ position: at(8, 8), radius: 2, color: '#c2b280' })
  const made = [-3, 2, '#c2b280']
  await eventually(() => expect([first, second, guest].map(landOf)).toEqual([made, made, made]))
  for (const peer of [guest, second, first]) await peer.leave()

  const host = await startPeer({ data: home, keep: true })
  const newcomer = await startPeer({ invite: host.invite, at: at(0, 0) })
  await eventually(() => expect([host, newcomer].map(landOf)).toEqual([made, made]))
  for (const peer of [newcomer, host]) await peer.leave()

  expect(await vorld('export', file, '--data', home)).toMatchObject({ code: 0 })
  expect(await vorld('restore', file, '--data', fresh, '--reset')).toMatchObject({ code: 0 })
  const restored = await startPeer({ data: fresh, at: at(0, 0) })
  await eventually(() => expect(landOf(restored)).toEqual(made))
})

test('a scene file can forbid changes', async () => {
  const peer = await startPeer({ world: { scene: { 'museum.yaml': Buffer.from('sculpting: false\n') } } })
  const dig = { position: at(0, 0), radius: 2, by: -1 }
  expect(peer.world.sculpting).toBe(false)
  await expect(peer.sculpt(dig)).rejects.toEqual(refusal('forbidden', /scene forbids/))
  await peer.revise({ scene: { 'museum.yaml': Buffer.from('sculpting: true\n') } })
  await peer.sculpt(dig)
  expect([peer.world.sculpting, peer.groundAt(0, 0)]).toEqual([true, -1])
})

test('JSON-RPC changes the land, and tells of it', async () => {
  const peer = await startProcess([])
  const result = async (method: string, params?: object) => (await peer.call(method, params)).result
  const [brush, place] = [
    { position: at(8, 8), radius: 4 },
    { x: 8, z: 8 }
  ]
  await peer.call('subscribe', { events: ['ground'] })
  await peer.call('sculpt', { ...brush, by: 2.5 })
  await peer.call('paint', { ...brush, color: '#102030' })
  await peer.call('flatten', { ...brush, height: 1 })
  expect([await result('groundAt', place), await result('paintAt', place)]).toEqual([1, '#102030'])
  expect([await result('undoStroke'), await result('groundAt', place)]).toEqual([true, 2.5])
  expect([peer.notifications('ground')[0]]).toEqual(await result('changedGround'))
  const { error } = await peer.call('sculpt', { ...brush, radius: 0, by: 1 })
  expect(error).toMatchObject({ data: { reason: 'bad-option' }, message: expect.stringMatching(/radius/) })
})
