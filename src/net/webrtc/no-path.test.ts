// The lab's case `serverless` meets these failures behind real NATs.
import { expect, onTestFinished, test, vi } from 'vitest'
import { eventually, refusal, startPeer, unlistening } from '../../testing/peers.js'
import { honestRelay } from '../../testing/relays.js'
import { whyNoPath } from './no-path.js'
import { Signalling } from './signalling.js'

const end = (...types: Array<'host' | 'srflx' | 'relay'>) => ({
  candidates: types.map(type => ({ type, host: '127.0.0.1', port: 1 }))
})

test.each([
  [[], [end('host'), end('host')], /need a STUN server/],
  [['stun:a.test'], [end('host'), end('host')], /STUN server does not answer/],
  [['stun:a.test'], [end('host', 'srflx'), end('host')], /needs a TURN server/],
  [['stun:a.test', 'turns:a.test'], [end('srflx'), end('srflx')], /TURN server is down, or refuses/],
  [['turn:a.test'], [end('host'), end('relay')], /firewall/]
])('the cause of a failure with the servers %j follows from the candidates', (urls, ends, cause) => {
  expect(whyNoPath(urls, ends)).toMatch(cause)
})

test('a newcomer whose time ends during a dial is not told that the world is empty', async () => {
  const { url } = await honestRelay()
  const founder = await startPeer({ network: { rendezvous: [url] } }, unlistening)
  const stalled = { connected: new Promise<never>(() => {}), obstacle: 'A NAT is strict.' }
  const accept = vi.spyOn(Signalling.prototype, 'accept').mockReturnValue(stalled)
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldClearNativeTimers: true, shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  const failure = startPeer({ invite: founder.invite }, unlistening).catch((error: unknown) => error)
  await eventually(() => expect(accept).toHaveBeenCalled())
  vi.advanceTimersByTime(15_000)
  expect(await failure).toEqual(refusal('unreachable', /Others are in this world.* A NAT is strict/))
})
