import { expect, onTestFinished, test, vi } from 'vitest'
import type { Motion, Peer, Vector3 } from '../api/types.js'
import { createBot } from './bot/bot.js'
import { enter } from './enter.js'
import { nodePlatform } from '../platform/node/platform.js'
import { memoryStore } from '../storage/store.js'
import { eventually, heard, namesSeenBy, refusal, startPeer, unlistening } from '../testing/peers.js'

const near = (position: number[]): unknown[] => position.map(value => expect.closeTo(value, 1))

/** Peers named a, b, c… at these places on the x axis, each invited by the one before. */
async function row(...places: number[]): Promise<Peer[]> {
  const peers: Peer[] = []
  for (const x of places) {
    const way = peers.length === 0 ? { world: { aoi: 50 } } : { invite: peers[peers.length - 1].invite }
    peers.push(await startPeer({ ...way, name: 'abcdef'[peers.length], at: [x, 0, peers.length] }))
  }
  return peers
}

test('a neighbour enters, moves, turns, is renamed and leaves', async () => {
  const [a, b] = await row(0, 10)
  await eventually(() => expect(namesSeenBy(a)).toEqual(['b']))
  const [enters, moves, leaves] = [heard(a, 'enter'), heard(a, 'move'), heard(a, 'leave')]
  await eventually(() => expect(enters).toMatchObject([{ id: b.id, name: 'b', position: near([10, 0, 1]) }]))

  b.move({ position: [10, 0, 1], velocity: [0, 0, 2], orientation: [0, 2, 0, 0], animation: 7 })
  await eventually(() => expect(moves.at(-1)?.position[2]).toBeGreaterThan(1.5))
  expect(moves.at(-1)).toMatchObject({ velocity: near([0, 0, 2]), animation: 7 })
  expect(moves.at(-1)?.orientation?.map(Math.abs)).toEqual(near([0, 1, 0, 0]))
  b.rename('Zoë 雪')
  await eventually(() => expect(moves.at(-1)?.name).toBe('Zoë 雪'))

  expect(a.stats()).toMatchObject({ seen: 1, links: 1, transports: { tcp: 1 }, unreliableFramesSent: 0 })
  expect(a.map().cells).toMatchObject([{ id: a.id }, { id: b.id, linked: true }])
  for (const { polygon } of a.map().cells) expect(polygon.length).toBeGreaterThan(2)
  await b.leave()
  await eventually(() => expect(leaves).toMatchObject([{ id: b.id }]))
  expect([enters.length, a.look()]).toEqual([1, { peers: [], objects: [] }])
})

test('chat reaches those in range, and a message one peer, a point, and back', async () => {
  const peers = await row(0, 10, 20, 500, 1000)
  const [a, b, c, d, e] = peers
  // A newcomer's cell is its own only once its neighbour has heard so, and this message cannot outrun that news.
  const greetings = heard(d, 'message')
  e.send('here', { to: d.avatar.position })
  await eventually(() => expect(greetings).toHaveLength(1))
  await eventually(() =>
    expect([a, b, c].map(namesSeenBy)).toEqual([
      ['b', 'c'],
      ['a', 'c'],
      ['a', 'b']
    ])
  )
  const [chats, messages] = [peers.map(peer => heard(peer, 'chat')), peers.map(peer => heard(peer, 'message'))]
  const from = { id: a.id, name: 'a' }

  a.chat('héllo')
  a.send(Uint8Array.of(0, 255), { to: c.id })
  a.send('x'.repeat(7168), { to: [1010, 0, 0] })
  e.on('message', message => e.send('pong', { to: message.from.id }))
  await eventually(() => expect(messages[0]).toEqual([{ from: { id: e.id, name: 'e' }, data: 'pong' }]))
  await eventually(() => expect(chats).toEqual([[], [{ from, text: 'héllo' }], [{ from, text: 'héllo' }], [], []]))
  expect(messages.slice(1)).toEqual([
    [],
    [{ from, data: Uint8Array.of(0, 255) }],
    [],
    [{ from, data: 'x'.repeat(7168) }]
  ])
})

test('a greeting that arrives while a peer is still entering waits for its listeners', async () => {
  const host = await startPeer({ name: 'host' })
  // A slow disk: the newcomer's first write lasts until it has been greeted, and has sent more since.
  const keep = async (): Promise<void> => {
    await eventually(() => expect(namesSeenBy(host)).toEqual(['guest']))
    host.chat('welcome')
    host.send('the rules', { to: host.look().peers[0].id })
    const { framesReceived } = host.stats()
    await eventually(() => expect(host.stats().framesReceived).toBeGreaterThan(framesReceived + 1))
  }
  const store = { ...memoryStore(), keep: vi.fn(async () => {}).mockImplementationOnce(keep) }
  const options = { invite: host.invite, name: 'guest', data: 'slow' }
  const guest = await enter(options, { ...nodePlatform, openStore: async () => store })
  onTestFinished(() => guest.leave())
  const [chats, messages] = [heard(guest, 'chat'), heard(guest, 'message')]
  await eventually(
    () => expect([chats, messages]).toMatchObject([[{ text: 'welcome' }], [{ data: 'the rules' }]]),
    5000
  )
})

test('the founder vanishes, and a teleport and a late joiner find their places', async () => {
  const [a, b, c, d] = await row(0, 10, 3000, 6000)
  await a.leave()
  await b.teleport([6010, 0, 0])
  const late = await startPeer({ invite: c.invite, name: 'late', at: [5990, 0, 0] })
  await eventually(() =>
    expect([b, c, d, late].map(namesSeenBy)).toEqual([['d', 'late'], [], ['b', 'late'], ['b', 'd']])
  )
})

test('peers that cannot listen link by WebRTC, send poses unreliably, and go on when the only listener is gone', async () => {
  const gate = await startPeer({ name: 'gate' })
  const [a, b] = [
    await startPeer({ invite: gate.invite, name: 'a' }, unlistening),
    await startPeer({ invite: gate.invite, name: 'b' }, unlistening)
  ]
  await eventually(() =>
    expect([a.stats().transports, b.stats().transports]).toMatchObject([
      { webrtc: expect.anything() },
      { webrtc: expect.anything() }
    ])
  )
  await gate.leave()
  await eventually(() => {
    a.move({ position: a.avatar.position, velocity: [Math.random() * 5, 0, 0] })
    expect(a.stats().unreliableFramesSent).toBeGreaterThan(0)
  })
  const chats = heard(b, 'chat')
  a.move({ position: a.avatar.position, velocity: [0, 0, 0] })
  a.chat('alone at last')
  await eventually(() => expect(b.look().peers).toMatchObject([{ name: 'a', position: near(a.avatar.position) }]))
  await eventually(() => expect(chats).toMatchObject([{ text: 'alone at last' }]))
})

test('a listener that throws or rejects is reported, and the others still hear', async () => {
  const report = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => report.mockRestore())
  const [a, b] = await row(0, 5)
  const removed = vi.fn()
  a.on('enter', removed)()
  a.on('enter', () => JSON.parse('{'))
  a.on('enter', vi.fn().mockRejectedValue(new Error('later')))
  a.on('enter', ({ name }) => a.chat(`hello ${name}`))
  const chats = heard(b, 'chat')
  await eventually(() => expect(chats).toMatchObject([{ text: 'hello b' }]))
  expect([report.mock.calls.length, removed.mock.calls.length]).toEqual([2, 0])
})

test('bad calls are refused by name, and change nothing', async () => {
  const peer = await startPeer({ at: [1, 2, 3] })
  const position: Vector3 = [0, 0, 0]
  const repeat = (call: (index: number) => void) => (): void => {
    for (let index = 0; index < 10_000; index++) call(index)
  }
  const calls: Array<[() => unknown, Error]> = [
    [() => peer.move({ position: [NaN, 0, 0] }), refusal('bad-coordinates', /position.*NaN/)],
    [() => peer.move({ position: [0, 0, 1e8] }), refusal('bad-coordinates', /within/)],
    [() => peer.move({ position, velocity: [Infinity, 0, 0] }), refusal('bad-coordinates', /velocity/)],
    [() => peer.move({ position, orientation: [0, 0, 0, 0] }), refusal('bad-coordinates', /orientation/)],
    [() => peer.move({ position, animation: -1 }), refusal('bad-option', /animation/)],
    [() => peer.move(position as unknown as Motion), refusal('bad-option', /with a position/)],
    [() => peer.rename(''), refusal('bad-option', /name/)],
    [() => peer.chat('x'.repeat(1025)), refusal('too-large', /1025 bytes.*1024/)],
    [() => peer.send(new Uint8Array(7169)), refusal('too-large', /7168/)],
    [() => peer.send(5 as never), refusal('bad-option', /Uint8Array/)],
    [() => peer.send('x', { to: 'nobody' }), refusal('unknown-peer', /nobody/)],
    [() => peer.send('x', { to: [NaN, 0, 0] }), refusal('bad-coordinates')],
    [() => peer.look({ smoth: true } as never), refusal('bad-option', /"smoth"/)],
    [() => peer.groundAt(position as never, 0), refusal('bad-option', /x and z/)],
    [() => createBot(peer).steer(position as never), refusal('bad-option', /steering/)],
    [() => peer.on('join' as never, () => {}), refusal('bad-option', /one of enter/)],
    [repeat(() => peer.chat('again')), refusal('too-fast', /chat/)],
    [repeat(() => peer.send('again')), refusal('too-fast', /messages/)],
    [repeat(index => peer.rename(`name ${index}`)), refusal('too-fast', /names/)]
  ]
  for (const [call, error] of calls) expect(call).toThrow(error)
  await expect(peer.teleport([0, NaN, 0])).rejects.toEqual(refusal('bad-coordinates'))
  expect(peer.avatar.position).toEqual([1, 2, 3])

  await peer.teleport([5000, 0, 0])
  await Promise.all([peer.leave(), peer.leave()])
  for (const call of [
    () => peer.move({ position }),
    () => peer.chat('x'),
    () => peer.send('x'),
    () => peer.rename('x')
  ]) {
    expect(call).toThrow(refusal('left'))
  }
  const lateCaller = (): void => peer.chat('x')
  expect(lateCaller).toThrow(expect.objectContaining({ stack: expect.stringContaining('lateCaller') }))
  await expect(peer.teleport(position)).rejects.toEqual(refusal('left'))
})
