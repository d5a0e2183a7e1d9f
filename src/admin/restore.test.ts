import { existsSync } from 'node:fs'
import { cp, readFile, stat, truncate, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { exportIdentity, importIdentity, VorldError, type Peer } from '../index.js'
import { nodePlatform } from '../platform/node/platform.js'
import { openFolder } from '../storage/folder.js'
import { eventually, refusal, scratchFolder, startPeer } from '../testing/peers.js'
import { exportCheckpoint } from './export.js'
import { encodeCheckpoint } from '../formats/checkpoint/format.js'
import { restoreCheckpoint } from './restore.js'

const FRIEND = 'a'.repeat(52)
const owners = (peer: Peer): object => Object.fromEntries(peer.look().objects.map(({ name, owner }) => [name, owner]))

function fillNextDisk(): void {
  vi.spyOn(nodePlatform, 'openStore').mockImplementationOnce(async data => {
    const store = await openFolder(data)
    const write = (): Promise<void> => Promise.reject(new VorldError('full', 'The disk is full.'))
    return { ...store, openDisk: async worldId => ({ ...(await store.openDisk(worldId)), write }) }
  })
}

test('a checkpoint restores a private world, or resets it for its founder, and a bad one changes nothing', async () => {
  const scratch = await scratchFolder()
  const [old, copy, fresh, file, bad] = ['old', 'copy', 'fresh', 'file', 'bad'].map(name => join(scratch, name))
  const founder = await startPeer({ data: old, world: { private: true } })
  const [gift, lamp] = await Promise.all(['gift', 'lamp'].map(name => founder.spawn({ name })))
  await founder.transact(transaction => {
    transaction.issue('coins', 7)
    transaction.give(gift.id, FRIEND)
  })
  const source = { invite: founder.invite, scope: 'world' } as const
  await expect(exportCheckpoint(join(old, 'keys.json'), source)).rejects.toEqual(refusal('bad-option', /exists/))
  await expect(exportCheckpoint(old, source)).rejects.toEqual(refusal('bad-option', /not a regular file/))
  const checkpoint = await exportCheckpoint(file, source)
  expect([checkpoint.objects, (await stat(file)).mode & 0o777]).toEqual([2, 0o600])
  const fuller = Buffer.concat(encodeCheckpoint({ ...checkpoint, records: checkpoint.records + 1 }))
  await writeFile(bad, fuller)
  await expect(exportCheckpoint(bad, source)).rejects.toEqual(refusal('unreachable', /Less of this world/))
  expect(fuller.equals(await readFile(bad))).toBe(true)
  await lamp.remove()
  await founder.leave()

  const pages = checkpoint.pages.map(page => page.with(-1, page[page.length - 1] ^ 1))
  for (const bytes of [
    (await readFile(file)).subarray(0, -1),
    Buffer.concat(encodeCheckpoint({ ...checkpoint, pages })),
    Buffer.concat(encodeCheckpoint({ ...checkpoint, network: new Uint8Array(100) }))
  ]) {
    await writeFile(bad, bytes)
    await expect(restoreCheckpoint(bad, copy, false)).rejects.toEqual(refusal('bad-option', /The checkpoint/))
  }
  await expect(restoreCheckpoint(file, copy, true)).rejects.toEqual(refusal('forbidden', /Only the founder/))
  await expect(restoreCheckpoint(file, old, true)).rejects.toEqual(refusal('foreign-world', /new folder/))
  expect(existsSync(copy)).toBe(false)
  fillNextDisk()
  await expect(restoreCheckpoint(file, copy, false)).rejects.toEqual(
    refusal('full', /failed, and .* has lost nothing\. This peer cannot write to its disk: The disk is full/)
  )

  await importIdentity(fresh, await exportIdentity(old))
  await Promise.all([old, copy, fresh].map(data => restoreCheckpoint(file, data, data === fresh)))
  const [merged, copied, reset] = await Promise.all([old, copy, fresh].map(data => startPeer({ data })))
  expect([merged, copied, reset].map(({ world }) => world.id === founder.world.id)).toEqual([true, true, false])
  await startPeer({ invite: copied.invite })
  const whole = { gift: FRIEND, lamp: founder.id }
  await eventually(() => expect([merged, copied, reset].map(owners)).toEqual([{ gift: FRIEND }, whole, whole]))
  expect(await reset.transact(transaction => transaction.count('coins'))).toBe(7)
  await reset.transact(transaction => transaction.give(lamp.id, FRIEND))
})

test('a restored or reset world keeps its revision, its relays and its ICE servers', async () => {
  const scratch = await scratchFolder()
  const [old, copy, fresh, file] = ['old', 'copy', 'fresh', 'file'].map(name => join(scratch, name))
  const network = { rendezvous: ['ws://127.0.0.1:9/'], iceServers: ['stun:127.0.0.1:9'] }
  const founder = await startPeer({ data: old, world: {}, network })
  await founder.revise({ maxSpeed: 7 })
  await exportCheckpoint(file, { invite: founder.invite, scope: 'world' })
  await founder.leave()
  await importIdentity(fresh, await exportIdentity(old))
  for (const data of [copy, fresh]) {
    await restoreCheckpoint(file, data, data === fresh)
    expect(await startPeer({ data })).toMatchObject({ network, world: { maxSpeed: 7 } })
  }
})

test.runIf(process.platform !== 'win32')(
  'a file too large to be read is known for no checkpoint by its start',
  async () => {
    const scratch = await scratchFolder()
    const [file, data] = ['film', 'data'].map(name => join(scratch, name))
    await writeFile(file, 'a film')
    await truncate(file, 3e9)
    await expect(restoreCheckpoint(file, data, false)).rejects.toEqual(refusal('bad-option', /is not a checkpoint/))
  }
)

test('an export replaces a checkpoint whose objects were removed, but not one whose objects are merely out of reach', async () => {
  const scratch = await scratchFolder()
  const [data, backup, file] = ['data', 'backup', 'file'].map(name => join(scratch, name))
  await (await startPeer({ data, world: {} })).leave()
  await cp(data, backup, { recursive: true })
  const founder = await startPeer({ data })
  const source = { invite: founder.invite, scope: 'world' } as const
  const [lamp] = await Promise.all(['lamp', 'house'].map(name => founder.spawn({ name })))
  await expect.poll(async () => (await exportCheckpoint(file, source)).objects).toBe(2)
  await lamp.remove()
  await expect.poll(async () => (await exportCheckpoint(file, source)).objects).toBe(1)
  await founder.leave()
  await expect(exportCheckpoint(file, { data: backup, scope: 'world' })).rejects.toEqual(
    refusal('unreachable', /Less of this world/)
  )
})
