// Small formats that are newer than the last folder in stored/.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Behaviour } from '../../src/api/types.js'
import { decodeCheckpoint } from '../../src/formats/checkpoint/format.js'
import { exportIdentity, importIdentity } from '../../src/index.js'
import { decodeSettings } from '../../src/net/settings/settings.js'
import { decodeInvite } from '../../src/peer/entry/invite.js'
import { decodeSite } from '../../src/peer/site/format.js'
import { decodeKept } from '../../src/storage/format.js'
import { eventually, startPeer } from '../../src/testing/peers.js'
import { scratchFolder, vorld } from '../processes.js'
import { unpacked } from './fixtures.js'

const read = (name: string): string => readFileSync(join(import.meta.dirname, 'formats', name), 'utf8')

test('an invite and a state of format 2 hold the same network settings', () => {
  const invite = decodeInvite(read('invite-2.txt'))
  const { world, secret, network } = decodeKept(read('state-2.json'), 'the fixture')
  expect(invite).toMatchObject({ world: world!.hash, secret, contacts: [expect.anything()] })
  expect(decodeSettings(network!, world!.hash)).toEqual(invite.settings)
  expect(invite.settings).toMatchObject({
    founder: world!.founder,
    rendezvous: ['ws://127.0.0.1:7777/'],
    iceServers: ['turn:user:password@127.0.0.1:3478']
  })
})

test('a checkpoint of format 2 holds network settings', () => {
  const bytes = readFileSync(join(import.meta.dirname, 'formats/network-2.vorld'))
  const { definition, network } = decodeCheckpoint(bytes, 'the fixture')
  expect(decodeSettings(network!, definition.hash)).toMatchObject({ rendezvous: ['ws://127.0.0.1:7777/'] })
})

test('a public and a private site of format 1 hold their world, relay and rulings', () => {
  const { secret } = decodeInvite(read('site-1-invite.txt'))
  for (const [name, key] of [['site-1.json'], ['site-1-private.json', secret]] as const) {
    const { definition, network, rulings } = decodeSite(Buffer.from(read(name)), name, key)
    expect([definition.world.private, rulings.decrees.length, rulings.epoch?.[0]]).toEqual([Boolean(key), 2, 8])
    expect(decodeSettings(network!, definition.hash).rendezvous).toEqual(['ws://127.0.0.1:7777/'])
  }
})

// Its revision moved `npc` from x = 1, dropped `gem`, which the founder had taken, and raised the speed limit.
test('a revised world keeps its scene, what it has retired, and a state of version 2', async () => {
  const npc: Behaviour = { version: 2, drives: ['told'], messages: { tell: self => self.set({ told: self.state }) } }
  const data = unpacked(join(import.meta.dirname, 'formats/revised.zip'))
  const peer = await startPeer({ data, behaviours: { npc: { ...npc, migrate: () => ({}) } } })
  expect([peer.world.maxSpeed, await peer.inventory()]).toMatchObject([30, [{ name: 'gem' }]])
  await eventually(() => expect(peer.object('npc')!.props.told).toBe('before'))
  await peer.object('npc')!.tell('tell')
  expect([peer.object('npc')!.position, peer.object('npc')!.props.told]).toEqual([[9, 0, 0], { age: 2 }])
})

test('a data folder holds certificates whose votes are for many transactions at once', async () => {
  const data = unpacked(join(import.meta.dirname, 'formats/rounds.zip'))
  const peer = await startPeer({ data })
  expect(await peer.balances()).toEqual({ warm: 1, c1: 1, c2: 2, c3: 3 })
  expect((await peer.inventory()).map(({ name }) => name).sort()).toEqual(['gem', 'key', 'map'])
  await peer.leave()
  // A disk is trusted, and a checkpoint's signatures are checked.
  const [file, fresh] = [join(scratchFolder(), 'world.vorld'), scratchFolder()]
  await importIdentity(fresh, await exportIdentity(data))
  expect(await vorld('export', file, '--data', data)).toMatchObject({ code: 0 })
  expect(await vorld('restore', file, '--data', fresh, '--reset')).toMatchObject({ code: 0 })
  expect(await (await startPeer({ data: fresh })).balances()).toMatchObject({ c1: 1, c2: 2, c3: 3 })
})
