import { once } from 'node:events'
import { expect, test, vi } from 'vitest'
import { seededRandom } from '../../../overlay/index.js'
import { decodeInvite } from '../../peer/entry/invite.js'
import { never, startBareNode } from '../../testing/nodes.js'
import { eventually, heard, namesSeenBy, startPeer } from '../../testing/peers.js'
import { openStream } from '../node/dial.js'
import { CREDIT, encodeFrame, encodeWord } from './framing.js'
import { dhtProtocol, linkProtocol } from '../node/protocols.js'

test('garbage costs its sender the stream, and the peer and its neighbour nothing', async () => {
  const peer = await startPeer({ name: 'peer' })
  const friend = await startPeer({ invite: peer.invite, name: 'friend' })
  await eventually(() => expect(namesSeenBy(peer)).toEqual(['friend']))
  const [leaves, chats] = [heard(peer, 'leave'), heard(peer, 'chat')]

  const [contact] = decodeInvite(peer.invite).contacts
  const random = seededRandom(1)
  const noise = (length: number): Uint8Array => Uint8Array.from({ length }, () => 256 * random())
  const link = linkProtocol(peer.world.id)
  const cases: Array<[string, Uint8Array]> = [
    [link, encodeWord(40_000)],
    [link, encodeWord(CREDIT)],
    [link, noise(100_000)],
    ...[1, 20, 300, 30_000].map((length): [string, Uint8Array] => [link, encodeFrame(noise(length))]),
    [dhtProtocol(peer.world.id), new Uint8Array(300).fill(7)]
  ]
  // While the clock stands, no link ends for lack of a greeting.
  const now = performance.now.bind(performance)
  const stoppedAt = now()
  const clock = vi.spyOn(performance, 'now').mockReturnValue(stoppedAt)
  for (const [protocol, bytes] of cases) {
    // The peer shuns a key that has sent garbage.
    const { node } = await startBareNode()
    const { stream } = await openStream(node, { contact, protocol, transports: ['tcp'], signal: never })
    const ended = Promise.race([once(stream, 'close'), once(stream, 'remoteCloseWrite')])
    stream.send(bytes)
    await ended
    stream.abort(new Error('done'))
    await node.stop()
  }

  const lostMs = now() - stoppedAt
  clock.mockImplementation(() => now() - lostMs)
  friend.chat('still here')
  await eventually(() => expect(chats.map(({ text }) => text)).toEqual(['still here']))
  await eventually(() => expect(peer.stats().transports).toEqual({ tcp: 1 }))
  expect([namesSeenBy(peer), leaves]).toEqual([['friend'], []])
})
