import { cp, readdir, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import type { Peer } from '../../api/types.js'
import { exportIdentity, importIdentity } from '../../index.js'
import { nodePlatform } from '../../platform/node/platform.js'
import { eventually, heard, namesSeenBy, scratchFolder, startPeer } from '../../testing/peers.js'
import { enterSteered } from '../enter.js'

beforeEach(() => {
  vi.spyOn(console, 'warn').mockImplementation(() => {})
  return () => void vi.restoreAllMocks()
})

async function imported(from: string): Promise<string> {
  const data = await scratchFolder()
  await importIdentity(data, await exportIdentity(from))
  return data
}

async function copied(from: string): Promise<string> {
  const data = await scratchFolder()
  await cp(from, data, {
    recursive: true,
    filter: file => !file.endsWith('.new') && !basename(file).startsWith('lock-')
  })
  return data
}

async function expectAllHeard(...peers: Peer[]): Promise<void> {
  const names = peers.map(({ avatar }) => avatar.name).sort()
  const others = peers.map(({ avatar }) => names.filter(name => name !== avatar.name))
  const chats = peers.map(peer => heard(peer, 'chat'))
  await eventually(() => expect(peers.map(namesSeenBy)).toEqual(others))
  for (const peer of peers) peer.chat(peer.avatar.name)
  await Promise.all(peers.map(peer => peer.spawn({ name: peer.avatar.name })))
  await eventually(() => {
    expect(chats.map(lines => lines.map(({ text }) => text).sort())).toEqual(others)
    for (const peer of peers) expect(names.filter(name => peer.object(name))).toEqual(names)
  })
}

test.each(Object.entries({ imported, copied }))(
  'an identity that is %s takes the next slot, and both are heard',
  async (_, twin) => {
    const [host, data] = [await startPeer({ name: 'host', world: { private: true } }), await scratchFolder()]
    const { invite } = host
    const first = await startPeer({ invite, data, name: 'first' })
    const second = await startPeer({ invite, data: await twin(data), name: 'second' })
    expect(second.id).toBe(`${first.id}.1`)
    expect(console.warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('takes slot 1'))
    await expectAllHeard(host, first, second)
  }
)

test("a copy of a lone founder's folder joins it, and never votes until it is told that it is no copy", async () => {
  const data = await scratchFolder()
  const founder = await startPeer({ data, name: 'founder' })
  const gift = await founder.spawn({ name: 'gift' })
  const other = await copied(data)
  const copy = await startPeer({ data: other, name: 'copy' })
  expect([copy.id, copy.object('gift')?.id]).toEqual([`${founder.id}.1`, gift.id])
  const guest = await startPeer({ invite: founder.invite, name: 'guest' })
  await copy.object('gift')?.give(guest.id)
  await expectAllHeard(founder, copy, guest)
  expect([gift.owner, founder.stats().keeping.voters]).toEqual([guest.id, [founder.id]])

  const { invite } = copy
  await Promise.all([founder, copy, guest].map(peer => peer.leave()))
  const alone = await startPeer({ data: other })
  expect([alone.id, alone.invite]).toEqual([copy.id, invite])
  await alone.leave()
  await rm(join(other, 'copy.json'))
  expect((await startPeer({ data: other })).id).toBe(founder.id)
})

test('peers of one person that start together, or far apart, get a slot each', async () => {
  const [{ invite }, data] = [await startPeer(), await scratchFolder()]
  const first = await startPeer({ invite, data, at: [5000, 0, 0] })
  const folders = [await imported(data), await imported(data)]
  const others = await Promise.all(folders.map(data => startPeer({ invite, data })))
  expect(new Set([first, ...others].map(({ id }) => id)).size).toBe(3)
})

test('a restart is no twin of the start that has just fallen silent', async () => {
  const [host, data] = [await startPeer(), await scratchFolder()]
  const { peer, driver } = await enterSteered({ invite: host.invite, data }, nodePlatform)
  onTestFinished(() => peer.leave())
  await eventually(() => expect(host.look().peers).toHaveLength(1))
  driver.halt()
  await peer.leave()
  const again = await startPeer({ invite: host.invite, data })
  expect([again.id, again.invite]).toEqual([peer.id, peer.invite])
  expect(await readdir(data)).not.toContain('copy.json')
})

test('twins that entered unknown to each other say so when they meet', async () => {
  const error = vi.spyOn(console, 'error').mockImplementation(() => {})
  const data = await scratchFolder()
  const { peer, node } = await enterSteered({ data }, nodePlatform)
  onTestFinished(() => peer.leave())
  await node.unhandle(`/vorld/${peer.world.id}/roll-call/1`)
  await startPeer({ invite: peer.invite, data: await imported(data) })
  await eventually(() => expect(error).toHaveBeenCalledWith(expect.stringContaining(`Another peer runs as ${peer.id}`)))
})
