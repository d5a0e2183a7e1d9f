import { expect, test, vi } from 'vitest'
import { Malformed, MAX_PAYLOAD_BYTES } from '../../overlay/index.js'
import { CERTIFICATE } from '../wire/certificates.js'
import { decode, encode } from '../wire/schema.js'
import { message, sealed } from './messages.js'
import { Messenger } from './messenger.js'
import { payloadOf } from './router.js'

const BOB = { incarnation: 2, x: 0, z: 0 }
const SENDER = { id: 'ann' }

/** A messenger whose link leads back to itself, and whose disk syncs when the test says so. */
function setUp() {
  const [payloads, syncs] = [new Array<Uint8Array>(), new Array<(failure?: string) => void>()]
  const heard: unknown[] = []
  const hear = (_: unknown, said: unknown): unknown => heard.push(said)
  const overlay = {
    sendToLink: (_now: number, _to: number, payload: Uint8Array) => payloads.push(payload) && 'sent',
    quarantine: vi.fn()
  }
  const sealer = { volume: 1, journal: { afterSync: (synced: () => void) => syncs.push(synced) } }
  const handlers = { plain: { seek: hear, proof: hear }, sealed: { call: hear, seekAssets: hear } }
  const parts = { now: 0, incarnation: 1, peerId: 'ann', overlay, sealer }
  const messenger = new Messenger(parts as never, () => handlers as never)
  const receive = (payload: Uint8Array, ageMs?: number): void => {
    messenger.deliver({ scope: 'peer', from: 1, peerRecord: SENDER as never, origin: [0, 0], payload, hops: 1, ageMs })
    messenger.advance(() => {})
  }
  return { messenger, overlay, payloads, syncs, heard, receive }
}

test('messages to one peer share a payload, and reach their handlers in order', () => {
  const { messenger, payloads, heard, receive } = setUp()
  const sent = [1, 2, 3].map(token => ({ kind: 'seek', token }) as const)
  for (const said of sent) messenger.send(BOB, said)
  messenger.flush()
  expect(payloads).toHaveLength(1)
  receive(payloads[0])
  expect(heard).toEqual(sent)
})

test('a long message travels in fragments, which may arrive in any order', () => {
  const { messenger, payloads, heard, receive } = setUp()
  const said = {
    kind: 'proof',
    ageMs: 5,
    proof: Uint8Array.from({ length: 3 * MAX_PAYLOAD_BYTES }, (_, at) => at)
  } as const
  messenger.send(BOB, said)
  messenger.flush()
  expect(Math.max(...payloads.map(({ length }) => length))).toBeLessThanOrEqual(MAX_PAYLOAD_BYTES)
  for (const payload of payloads.toReversed()) receive(payload)
  expect(heard).toEqual([said])
})

test('a sealed message that comes without an envelope is dropped, and blamed only on a first-hand sender', () => {
  const { overlay, heard, receive } = setUp()
  const payload = payloadOf({ kind: 'call' }, { kind: 'seek', token: 1 })
  receive(payload)
  expect(overlay.quarantine).not.toHaveBeenCalled()
  receive(payload, 0)
  expect(overlay.quarantine).toHaveBeenCalledExactlyOnceWith(0, SENDER, 'forgery')
  expect(heard).toEqual([])
})

test.each([
  [undefined, ['call', 'seekAssets']],
  ['no space', ['seekAssets']]
])('sealed messages wait for the disk, and after the failure %s these leave: %j', (failure, kinds) => {
  const { messenger, syncs, heard } = setUp()
  messenger.send('ann', { kind: 'call' })
  messenger.send('ann', { kind: 'seekAssets', assets: [] })
  messenger.flush()
  messenger.advance(() => {})
  expect(heard).toEqual([])
  syncs[0](failure)
  messenger.advance(() => {})
  expect(heard).toMatchObject(kinds.map(kind => ({ kind })))
})

test('an envelope cannot hold a message that is itself compressed', () => {
  const certificate = { kind: 'proof', ageMs: 0, proof: new Uint8Array(256_000).fill(CERTIFICATE) } as const
  expect(() => decode(sealed, encode(message, certificate))).toThrow(Malformed)
})
