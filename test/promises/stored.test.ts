// What each version stored must open whole. scripts/make-fixtures.js says what is in it.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { unzipSync } from 'fflate'
import { describe, expect, onTestFinished, test } from 'vitest'
import { decodeCheckpoint } from '../../src/formats/checkpoint/format.js'
import { enterWorld, exportIdentity, importIdentity, type EnterOptions, type Peer } from '../../src/index.js'
import { isExcerpt } from '../../src/wire/excerpts.js'
import { Stage, wiringOf } from '../objects/stage.js'
import { ROOT, scratchFolder, vorld } from '../processes.js'
import { proofsIn } from '../keepers/pages.js'
import { STORED, unpacked } from './fixtures.js'

async function entered(options: EnterOptions): Promise<Peer> {
  const peer = await enterWorld(options)
  onTestFinished(() => peer.leave())
  return peer
}

async function expectBoat(peer: Peer): Promise<void> {
  await expect.poll(() => peer.object('mast')?.behaviours).toEqual(['spinner'])
  const { id, props } = peer.object('boat')!
  expect([props.color, peer.object('mast')!.parent]).toEqual(['blue', id])
  expect(Buffer.from(await peer.readAsset(props.model as string)).toString('latin1', 0, 4)).toBe('glTF')
}

async function expectWorld(peer: Peer, version: string): Promise<void> {
  expect(peer.world).toMatchObject({ founder: peer.id, scene: 'garden', private: true })
  await expectBoat(peer)
  expect(await peer.saved('level')).toEqual(version === '0.1.0' ? null : { reached: 3 })
  const boat = peer.object('boat')!
  expect([boat.position, boat.owner, peer.object('wreck')]).toEqual([[3, 1, 4], peer.id, undefined])
  expect(await peer.inventory()).toMatchObject([{ name: 'sword' }])
  expect(
    await peer.transact(ledger => [ledger.count('coins'), ledger.resolve('/harbour'), ledger.home()])
  ).toMatchObject([7, { object: boat.id }, { owner: peer.id }])
}

describe.each(readdirSync(STORED))('of version %s', version => {
  const pathOf = (name: string): string => join(STORED, version, name)
  const unzipped = (name: string) => unzipSync(readFileSync(pathOf(name)))

  test('a data folder', async () => {
    await expectWorld(await entered({ data: unpacked(pathOf('folder.zip')) }), version)
  })

  test('a data folder, revised', async () => {
    const data = unpacked(pathOf('folder.zip'))
    const idsIn = (peer: Peer) => peer.look().objects.map(({ id }) => id)
    const before = await entered({ data })
    await expectBoat(before)
    const [{ id }, ids] = [before.world, idsIn(before)]
    await before.leave()
    const garden = readFileSync(join(ROOT, 'examples/garden.yaml'), 'utf8')
    const lamp = readFileSync(join(ROOT, 'examples/parts/lamp.yaml'))
    const scene = {
      'parts/lamp.yaml': lamp,
      'garden.yaml': Buffer.from(garden.replace('\nobjects:\n', '$&  - { position: [9, 9, 9] }\n'))
    }
    const peer = await entered({ data, world: { scene, maxSpeed: 30 } })
    await expectWorld(peer, version)
    expect([peer.world.id, peer.world.maxSpeed]).toEqual([id, 30])
    expect(idsIn(peer)).toEqual(expect.arrayContaining(ids))
    expect(idsIn(peer)).toHaveLength(ids.length + 1)
  })

  // Without a reset the folder would be no voter, and the ledger would wait for the old ones.
  test('an identity and a checkpoint', async () => {
    const data = scratchFolder()
    await importIdentity(data, readFileSync(pathOf('identity.txt'), 'utf8'))
    expect(await vorld('restore', pathOf('world.vorld'), '--data', data, '--reset')).toMatchObject({ code: 0 })
    await expectWorld(await entered({ data, keep: true }), version)
  })

  test('a saved scene', async () => {
    const peer = await entered({})
    await peer.spawnScene(unzipped('scene.zip'))
    await expectBoat(peer)
  })
})

async function expectWorn(peer: Peer): Promise<void> {
  const propsOf = (name: string) => peer.look().objects.flatMap(one => (one.name === name ? one.props : []))
  await expect.poll(() => peer.look().objects.length).toBe(12)
  expect(new Set(propsOf('coin').map(props => props.at))).toEqual(new Set([5, 15, 25]))
  expect(propsOf('list')).toEqual([{ at: 0, line298: 298, line299: 299 }])
  expect(propsOf('board').filter(({ by, settled }) => by !== undefined && by === settled)).toHaveLength(8)
}

const worn = readdirSync(STORED).filter(version => existsSync(join(STORED, version, 'worn.zip')))

describe.each(worn)('a worn world of version %s', version => {
  const checkpoint = join(STORED, version, 'worn.vorld')

  test('holds all that wear leaves, in pages that version 0.1 refuses as newer', () => {
    const { pages } = decodeCheckpoint(readFileSync(checkpoint), checkpoint)
    const { proofs } = wiringOf(new Stage([[0, 0]]).peers[0])
    const raw = proofsIn(pages).filter(([kind]) => kind === 1 || kind === 9)
    const read = raw.map(bytes => proofs.readProof(bytes, true))
    const records = read.flatMap(proof => proof.records)
    expect(read.some(({ removed }) => removed) && read.some(isExcerpt)).toBe(true)
    expect(records.some(one => one.kind === 'edit' && one.purge)).toBe(true)
    expect(records.some(one => one.kind === 'edit' && one.isRepeat)).toBe(true)
    expect(records.some(({ kind }) => kind === 'removal')).toBe(true)
    expect(Math.min(...pages.map(([format]) => format))).toBeGreaterThan(1)
  })

  test('a data folder', async () => {
    await expectWorn(await entered({ data: unpacked(join(STORED, version, 'worn.zip')) }))
  })

  test('a checkpoint', async () => {
    const data = scratchFolder()
    await importIdentity(data, await exportIdentity(unpacked(join(STORED, version, 'worn.zip'))))
    expect(await vorld('restore', checkpoint, '--data', data, '--reset')).toMatchObject({ code: 0 })
    await expectWorn(await entered({ data, keep: true }))
  })
})

async function expectLand(peer: Peer): Promise<void> {
  const landOf = () => [
    peer.groundAt(-1, -1),
    peer.groundAt(2, 1),
    peer.groundAt(-17, 3),
    peer.paintAt(-19, 3),
    peer.paintAt(-16, 3)
  ]
  await expect.poll(landOf).toEqual([-2.55, -1.06, 2.25, '#c2b280', '#4d7c0f'])
  expect(peer.look().objects).toEqual([])
}

const sculpted = readdirSync(STORED).filter(version => existsSync(join(STORED, version, 'land.zip')))

describe.each(sculpted)('changed land of version %s', version => {
  const folder = (): string => unpacked(join(STORED, version, 'land.zip'))

  test('a data folder, whose peer goes on with its own layers', async () => {
    const peer = await entered({ data: folder(), at: [0, 0, 0] })
    await expectLand(peer)
    const { held } = peer.stats().objects
    await peer.sculpt({ position: [-1, 0, -1], radius: 3, by: 2.55 })
    expect([peer.groundAt(-1, -1), peer.stats().objects.held]).toEqual([0, held])
  })

  test('a checkpoint', async () => {
    const data = scratchFolder()
    await importIdentity(data, await exportIdentity(folder()))
    expect(await vorld('restore', join(STORED, version, 'land.vorld'), '--data', data, '--reset')).toMatchObject({
      code: 0
    })
    await expectLand(await entered({ data, keep: true, at: [0, 0, 0] }))
  })
})
