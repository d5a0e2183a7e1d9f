import { multiaddr } from '@multiformats/multiaddr'
import { expect, onTestFinished, test, vi } from 'vitest'
import { personFrom } from '../identity/keys.js'
import { WELCOME_PROTOCOL } from '../net/node/protocols.js'
import { encodeWelcome } from '../net/entry/welcome.js'
import { nodePlatform } from '../platform/node/platform.js'
import { openFolder } from '../storage/folder.js'
import { occupy, startBareNode } from '../testing/nodes.js'
import { eventually, namesSeenBy, refusal, scratchFolder, startPeer, unlistening } from '../testing/peers.js'
import { createDefinition } from '../identity/definition.js'
import { decodeInvite, encodeInvite } from './entry/invite.js'

const portOf = (url: string | undefined): number => Number(new URL(url ?? '').port)

test('a joiner learns the world from a link, and appears a few metres from its giver', async () => {
  const founder = await startPeer({ world: { aoi: 40, maxSpeed: 7 }, at: [500, 2, -300] })
  const joiner = await startPeer({ invite: ` ${founder.url}\n` })
  expect(joiner.world).toEqual({
    id: founder.world.id,
    founder: founder.id,
    revision: 0,
    scene: 'empty',
    land: 'meadow',
    sculpting: true,
    aoi: 40,
    maxSpeed: 7,
    teleports: true,
    private: false,
    keepers: 'anyone'
  })
  const [x, y, z] = joiner.avatar.position
  expect([Math.hypot(x - 500, z + 300), y]).toEqual([expect.closeTo(4, 1), 2])
})

test('keepers are named if the founder has a disk, unless it says otherwise, and stay as founded', async () => {
  const [data, other] = [await scratchFolder(), await scratchFolder()]
  expect((await startPeer({ data: other })).world.keepers).toBe('named')
  expect((await startPeer({ world: { keepers: 'named' } })).world.keepers).toBe('named')
  const founder = await startPeer({ data, world: { keepers: 'anyone' } })
  expect(founder.world.keepers).toBe('anyone')
  await founder.leave()
  await expect(startPeer({ data, world: { keepers: 'named' } })).rejects.toEqual(refusal('foreign-world'))
  for (const world of [{ keepers: 'anyone' } as const, {}]) {
    const again = await startPeer({ data, world })
    expect(again.world).toEqual(founder.world)
    await again.leave()
  }
})

test('the invite of a peer that cannot listen leads through its neighbours to its side', async () => {
  const founder = await startPeer({ world: { aoi: 20 } })
  const giver = await startPeer({ invite: founder.invite, name: 'giver', at: [900, 0, 0] }, unlistening)
  const joiner = await startPeer({ invite: giver.invite }, unlistening)
  await eventually(() => expect(namesSeenBy(joiner)).toEqual(['giver']))
})

test('a restart keeps id and port, finds its neighbours in either order, and honours the old invite', async () => {
  const [first, second] = [await scratchFolder(), await scratchFolder()]
  const founder = await startPeer({ data: first, world: { aoi: 30 } })
  const joiner = await startPeer({ data: second, invite: founder.invite })
  await joiner.leave()
  await founder.leave()

  const early = await startPeer({ data: second, invite: founder.invite })
  const again = await startPeer({ data: first, name: 'founder' })
  await eventually(() => expect(namesSeenBy(early)).toEqual(['founder']))
  await early.leave()
  expect([again.id, portOf(again.url), again.world]).toEqual([founder.id, portOf(founder.url), founder.world])
  const back = await startPeer({ data: second, name: 'joiner' })
  expect(back.id).toBe(joiner.id)
  await eventually(() => expect([namesSeenBy(again), namesSeenBy(back)]).toEqual([['joiner'], ['founder']]))
  expect((await startPeer({ invite: founder.invite })).world).toEqual(founder.world)
})

test('the call that founded a world reopens it, as does its own invite, but no other world gets the folder', async () => {
  const data = await scratchFolder()
  const founder = await startPeer({ data, world: { aoi: 30 } })
  await expect(startPeer({ data })).rejects.toEqual(refusal('data-in-use'))
  await founder.leave()
  const stranger = await startPeer()
  await expect(startPeer({ data, invite: stranger.invite })).rejects.toEqual(
    refusal('foreign-world', /holds another world/)
  )
  await expect(startPeer({ data, world: { aoi: 31 } })).rejects.toEqual(refusal('foreign-world', /found a new one/))
  for (const options of [{ world: { aoi: 30 } }, { invite: founder.invite }]) {
    const again = await startPeer({ data, ...options })
    expect(again.world.id).toBe(founder.world.id)
    await again.leave()
  }
})

test('an old invite whose giver has left still works for a peer that met others', async () => {
  const data = await scratchFolder()
  const founder = await startPeer()
  await startPeer({ invite: founder.invite, name: 'stayer' })
  const visitor = await startPeer({ invite: founder.invite, data })
  await eventually(() => expect(visitor.map().cells.filter(cell => cell.linked && cell.id)).toHaveLength(2))
  await Promise.all([visitor.leave(), founder.leave()])
  const back = await startPeer({ invite: founder.invite, data })
  await eventually(() => expect(namesSeenBy(back)).toEqual(['stayer']))
})

test('a database that takes long to open leaves the time for joining as it was', async () => {
  const now = performance.now.bind(performance)
  let skippedMs = 0
  vi.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs)
  onTestFinished(() => void vi.restoreAllMocks())
  vi.spyOn(nodePlatform, 'openStore').mockImplementationOnce(async data => {
    const store = await openFolder(data)
    return { ...store, openDisk: worldId => store.openDisk(worldId).finally(() => (skippedMs = 21_000)) }
  })
  const founder = await startPeer()
  const joiner = await startPeer({ invite: founder.invite, data: await scratchFolder() })
  expect([skippedMs, joiner.stats().links]).toEqual([21_000, 1])
})

test('a taken port is an error only when it was asked for', async () => {
  const data = await scratchFolder()
  const before = await startPeer({ data })
  await before.leave()
  const { port } = await occupy(portOf(before.url))
  await expect(startPeer({ data, port })).rejects.toEqual(refusal('port-taken', new RegExp(`Port ${port} .*taken`)))
  const after = await startPeer({ data })
  expect(after.id).toBe(before.id)
  expect(portOf(after.url)).not.toBe(port)
})

test('an invite whose giver has left names the address, and leaves the folder free for another world', async () => {
  const data = await scratchFolder()
  const gone = await startPeer()
  await gone.leave()
  await expect(startPeer({ data, invite: gone.invite })).rejects.toEqual(refusal('unreachable', /127\.0\.0\.1:\d+/))
  expect((await startPeer({ data })).world.id).not.toBe(gone.world.id)
})

test('a contact that never answers is given up, by the caller or in time', async () => {
  const { port, visited } = await occupy()
  const contact = {
    key: personFrom(new Uint8Array(32)).key,
    addresses: [multiaddr(`/ip4/127.0.0.1/tcp/${port}`).bytes]
  }
  const invite = encodeInvite({ world: new Uint8Array(20), contacts: [contact] })
  const controller = new AbortController()
  void visited.then(() => controller.abort())
  await expect(startPeer({ invite, signal: controller.signal })).rejects.toEqual(refusal('aborted'))
  await expect(startPeer({ invite })).rejects.toEqual(refusal('unreachable'))
})

test('a contact in another world is named as such', async () => {
  const { invite } = await startPeer()
  const foreign = encodeInvite({ ...decodeInvite(invite), world: new Uint8Array(20) })
  await expect(startPeer({ invite: foreign })).rejects.toEqual(refusal('foreign-world', /in another world/))
})

const definition = createDefinition(personFrom(new Uint8Array(32)), {})
const welcome = encodeWelcome({ definition, position: [0, 0, 0] })

test.each([
  ['another version', welcome.with(0, 99), refusal('version', /version 99/)],
  ['altered rules', welcome.with(57, welcome[57] ^ 1), refusal('unreachable', /no valid definition/)],
  ['a flood', new Uint8Array(100_000).fill(1).with(0, welcome[0]), refusal('unreachable', /no valid definition/)]
])('a contact that answers with %s is refused', async (_, answer, error) => {
  const { node, contact } = await startBareNode()
  await node.handle(WELCOME_PROTOCOL, async stream => {
    stream.send(answer)
    await stream.close()
  })
  await expect(startPeer({ invite: encodeInvite({ world: definition.hash, contacts: [contact] }) })).rejects.toEqual(
    error
  )
})
