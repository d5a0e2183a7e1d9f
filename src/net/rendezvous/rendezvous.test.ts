// Real peers that cannot listen, as pages cannot, and real relays.
import { describe, expect, test } from 'vitest'
import type { EnterOptions, Peer } from '../../api/types.js'
import { personFrom } from '../../identity/keys.js'
import { decodeInvite, encodeInvite } from '../../peer/entry/invite.js'
import { eventually, heard, namesSeenBy, refusal, scratchFolder, startPeer, unlistening } from '../../testing/peers.js'
import { honestRelay, scriptedRelay } from '../../testing/relays.js'
import { LatestSettings } from '../settings/settings.js'

const startPage = (options: EnterOptions): Promise<Peer> => startPeer(options, unlistening)
const meet = (a: Peer, b: Peer): Promise<void> =>
  eventually(() => expect([namesSeenBy(a), namesSeenBy(b)]).toEqual([[b.avatar.name], [a.avatar.name]]), 40_000)

test('a newcomer comes through a relay, which learns nothing of a private world and is then not needed', async () => {
  const relay = await honestRelay()
  const founder = await startPage({ name: 'Ada', world: { private: true }, network: { rendezvous: [relay.url] } })
  await founder.testInvite()
  const guest = await startPage({ name: 'Bo', invite: founder.invite })
  await meet(founder, guest)
  expect(guest.stats().transports).toEqual({ webrtc: 1 })

  const { world, settings } = decodeInvite(founder.invite)
  const shown = relay.events.flatMap(({ content, tags }) => [
    Buffer.from(content, 'base64').toString('latin1'),
    String(tags)
  ])
  for (const hidden of [founder.world.id, Buffer.from(world).toString('latin1'), '127.0.0.1', 'Ada'])
    expect(shown.join()).not.toContain(hidden)
  expect(relay.stored).toEqual([])
  const before = relay.events.length
  const stranger = startPage({
    invite: encodeInvite({ world, settings, contacts: [] }),
    signal: AbortSignal.timeout(1500)
  })
  await expect(stranger).rejects.toEqual(refusal('aborted'))
  const tagsOf = (from: number, to?: number): string[] => relay.events.slice(from, to).map(({ tags }) => tags[0][1])
  expect(tagsOf(before).filter(tag => !tagsOf(0, before).includes(tag))).not.toEqual([])

  const problems = heard(founder, 'rendezvous')
  await relay.kill()
  await eventually(() => expect(problems).toEqual([{ problem: expect.stringMatching(/No relay.* cannot be reached/) }]))
  await expect(founder.testInvite()).rejects.toEqual(refusal('unreachable', /cannot be reached/))
  const bytes = Uint8Array.from({ length: 900_000 }, (_, at) => (at * at) >> 7)
  expect(Buffer.compare(await guest.readAsset(founder.addAsset(bytes).id), bytes)).toBe(0)
  await honestRelay(relay.port)
  await eventually(() => expect(problems.at(-1)).toEqual({ problem: null }))
})

test('two folders that reopen and build while the relay is down merge once it is back', async () => {
  const [relay, first, second] = await Promise.all([honestRelay(), scratchFolder(), scratchFolder()])
  const founder = await startPage({ data: first, network: { rendezvous: [relay.url] } })
  await (await startPage({ data: second, invite: founder.invite })).leave()
  await Promise.all([founder.leave(), relay.kill()])

  const peers = await Promise.all([startPage({ data: first, name: 'Ada' }), startPage({ data: second, name: 'Bo' })])
  for (const peer of peers) await peer.spawn({ name: peer.avatar.name })
  await honestRelay(relay.port)
  await meet(...peers)
  const namesOf = (peer: Peer): string[] =>
    peer
      .look()
      .objects.map(({ name }) => name)
      .sort()
  await eventually(() =>
    expect(peers.map(namesOf)).toEqual([
      ['Ada', 'Bo'],
      ['Ada', 'Bo']
    ])
  )
})

test("the founder's revision spreads, lasts, and lets an old world be entered with its host gone", async () => {
  const [relay, data] = await Promise.all([honestRelay(), scratchFolder()])
  const host = await startPeer()
  const page = await startPage({ invite: host.invite, data, name: 'Ada' })
  expect(page.invite).toMatch(/^vorld1-/)
  await expect(page.revise({ rendezvous: [relay.url] })).rejects.toEqual(refusal('forbidden'))
  await expect(host.revise({ rendezvous: ['https://relay.test'] })).rejects.toEqual(refusal('bad-option', /wss:/))
  await host.revise({ rendezvous: [relay.url], iceServers: ['stun:127.0.0.1:9'] })
  await host.revise({ iceServers: [] })
  await eventually(() => expect(page.network).toEqual({ rendezvous: [relay.url], iceServers: [] }))
  await Promise.all([host.leave(), page.leave()])

  const again = await startPage({ data, name: 'Ada' })
  await meet(again, await startPeer({ invite: host.invite, name: 'Bo' }))
})

test("relays that another key has signed into an invite are refused, and never become the world's", async () => {
  const relay = await honestRelay()
  const host = await startPeer()
  const [invite, forger] = [decodeInvite(host.invite), personFrom(new Uint8Array(32))]
  const forged = new LatestSettings(invite.world)
  forged.setFounder(forger.key)
  forged.revise(forger, { rendezvous: [relay.url] })
  const entering = startPeer({ invite: encodeInvite({ ...invite, settings: forged.current }) })
  await expect(entering).rejects.toEqual(refusal('bad-invite', /founder has not/))
  expect(host.network.rendezvous).toEqual([])
})

describe('bad relays', () => {
  const send = (socket: { send(text: string): void }, ...message: unknown[]): void =>
    socket.send(JSON.stringify(message))
  const refusing = (): Promise<string> =>
    scriptedRelay(([type, event], socket) =>
      type === 'REQ'
        ? send(socket, 'EOSE', event)
        : send(socket, 'OK', (event as { id: string }).id, false, 'blocked: pay\x1b[2J')
    )

  test('that stall, refuse, flood, babble, replay or mangle do not keep two peers apart', async () => {
    const recorded: Array<{ content: string }> = []
    const honest = await honestRelay()
    const rendezvous = await Promise.all([
      scriptedRelay(() => {}),
      refusing(),
      scriptedRelay((_, socket) => socket.send('x'.repeat(5_000_000))),
      scriptedRelay((_, socket) =>
        ['{', 'null', '[]', '["EVENT"]', '["EVENT","s",{"content":7}]'].reverse().forEach(text => socket.send(text))
      ),
      scriptedRelay((_, socket) => Array.from({ length: 5000 }, () => send(socket, 'NOTICE', 'hello'))),
      // It passes hellos on, so peers dial through it; it alters the rest, and repeats all that any relay has carried.
      scriptedRelay(([type, event], socket, all) => {
        if (type === 'REQ') return send(socket, 'EOSE', event)
        const { content } = event as { content: string }
        recorded.push({ content: content.length > 250 ? `AAAA${content.slice(4)}` : content })
        for (const other of all)
          for (const old of [...recorded, ...honest.events].slice(-30)) send(other, 'EVENT', 's', old)
      })
    ])
    rendezvous.push(honest.url)
    const founder = await startPage({ name: 'Ada', network: { rendezvous } })
    await founder.testInvite()
    const guest = await startPage({ name: 'Bo', invite: founder.invite })
    await meet(founder, guest)
    expect(recorded.length).toBeGreaterThan(0)
    expect([founder, guest].map(peer => peer.stats().links)).toEqual([1, 1])
  })

  test('are named, with their reasons as text', async () => {
    const url = await refusing()
    const founder = await startPage({ network: { rendezvous: [url] } })
    await expect(founder.testInvite()).rejects.toThrow(`${url} refuses, saying "blocked: pay\\u001b[2J".`)
    await founder.revise({ rendezvous: [] })
    await expect(founder.testInvite()).rejects.toEqual(refusal('unreachable', /names no relay/))
  })

  test('but one that asks for NIP-42 is answered', async () => {
    const admitted = new WeakSet<object>()
    const url = await scriptedRelay(([type, event], socket) => {
      if (type === 'AUTH') admitted.add(socket)
      if (type !== 'REQ') return send(socket, 'OK', (event as { id: string }).id, admitted.has(socket), '')
      if (admitted.has(socket)) return send(socket, 'EOSE', event)
      send(socket, 'AUTH', 'challenge')
      send(socket, 'CLOSED', event, 'auth-required: who are you?')
    })
    const founder = await startPage({ network: { rendezvous: [url] } })
    await expect(founder.testInvite()).resolves.toBeUndefined()
  })
})
