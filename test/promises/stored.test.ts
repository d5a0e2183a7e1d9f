// What each version stored must open whole. scripts/make-fixtures.js says what is in it.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { unzipSync } from 'fflate'
import { describe, expect, onTestFinished, test } from 'vitest'
import { enterWorld, importIdentity, type EnterOptions, type Peer } from '../../src/index.js'
import { scratchFolder, vorld } from '../processes.js'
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
