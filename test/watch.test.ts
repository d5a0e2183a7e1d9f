// Revisions and scenes through the command line.
import { renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { eventually, startPeer as startVisitor } from '../src/testing/peers.js'
import { scratchFolder } from './processes.js'
import { startPeer } from './rpc-peer.js'

test('--watch follows saves of a scene, its includes, its models and its behaviours, and survives broken ones', async () => {
  const folder = scratchFolder()
  const save = (name: string, text: string): void => {
    writeFileSync(join(folder, 'unsaved'), text)
    renameSync(join(folder, 'unsaved'), join(folder, name))
  }
  const scene = (x: number, more = '') =>
    `${more}\nobjects: [{ name: wall, position: [${x}, 1, 0] }, { name: npc, behaviours: npc }]`
  const code = (version: number, key: string) =>
    `export const npc = { version: ${version}, drives: ['${key}'], tick: self => self.set({ ${key}: 1 }) }`
  save('scene.yaml', scene(1))
  save('npc.mjs', code(1, 'old'))
  const host = await startPeer([
    '--world',
    join(folder, 'scene.yaml'),
    '--behaviours',
    join(folder, 'npc.mjs'),
    '--watch'
  ])
  const visitor = await startVisitor({ invite: host.ready.invite })
  const wall = visitor.object('wall')!

  writeFileSync(join(folder, 'scene.yaml'), scene(2))
  await eventually(() => expect(wall.position[0]).toBe(2))
  writeFileSync(join(folder, 'scene.yaml'), '')
  await eventually(() => expect(host.stderr).toMatch(/scene.yaml is empty/))
  save('scene.yaml', scene(3, 'include: [boat.yaml]'))
  await eventually(() => expect(host.stderr).toMatch(/world stays as it was:\n.*scene.yaml:1:\d+.*boat.yaml/))
  expect(wall.position[0]).toBe(2)
  save('sail.obj', 'v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3')
  save('boat.yaml', 'objects: [{ name: boat, model: sail.obj }]')
  await eventually(() => expect([wall.position[0], visitor.object('boat')?.size[1]]).toEqual([3, 2]))
  save('sail.obj', 'v 0 0 0\nv 1 0 0\nv 0 3 0\nf 1 2 3')
  await eventually(() => expect(visitor.object('boat')!.size[1]).toBe(3))
  const model = await visitor.readAsset(visitor.object('boat')!.props.model as string)
  expect(Buffer.from(model).toString('latin1', 0, 4)).toBe('glTF')

  save('npc.mjs', 'export const npc = {')
  await eventually(() => expect(host.stderr).toMatch(/behaviours stay as they were:\n.*npc.mjs/))
  save('npc.mjs', code(2, 'fresh'))
  await eventually(() => expect({ ...visitor.object('npc')!.props }).toEqual({ fresh: 1 }))
})

test('JSON-RPC revises a world, and carries objects as scenes', async () => {
  const host = await startPeer([])
  await host.call('subscribe', { events: ['revise'] })
  const text = 'objects: [{ name: boat, color: red, children: [{ name: mast, behaviours: spinner }] }]'
  const { result: made } = await host.call<{ ids: string[] }>('spawnScene', { text, position: [4, 0, 0] })
  expect(made).toEqual({ ids: [expect.any(String)], warnings: [] })
  const [id] = made.ids
  expect((await host.call('describe', { id })).result).toMatchObject({
    objects: [{ id, options: { position: [4, 0, 0] } }, { options: { name: 'mast' } }]
  })
  const { result: exported } = await host.call<object>('exportScene', { id })
  await host.call('remove', { id })
  expect((await host.call('revise', { files: {} })).error).toMatchObject({ code: -32602 })
  expect((await host.call('revise', { scene: 'objects: [{ size: -1 }]' })).error?.data).toEqual({ reason: 'bad-scene' })
  expect((await host.call('revise', { ...exported, maxSpeed: 7 })).result).toBeNull()
  expect(host.notifications('revise')).toMatchObject([{ scene: 'scene', maxSpeed: 7 }])
  expect((await host.call('object', { id: 'boat' })).result).toMatchObject({ props: { color: 'red' } })
  expect((await host.call<{ ids: string[] }>('spawnScene', exported)).result.ids).toHaveLength(1)
})
