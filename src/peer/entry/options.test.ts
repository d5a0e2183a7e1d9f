import { expect, test } from 'vitest'
import { enterWorld, type EnterOptions } from '../../index.js'
import { refusal } from '../../testing/peers.js'
import { checkedOptions } from './options.js'

test.each<[unknown, string, RegExp]>([
  [null, 'bad-option', /must be an object, not null/],
  [{ nmae: 'Ada' }, 'bad-option', /no "nmae"/],
  [{ invite: 'x', world: {} }, 'bad-option', /not both/],
  [{ invite: 7 }, 'bad-option', /invite must be text/],
  [{ invite: '' }, 'bad-invite', /not an invite/],
  [{ world: { aoi: 0 } }, 'bad-option', /radius.*from 1 to/],
  [{ world: { maxSpeed: NaN } }, 'bad-option', /speed limit.*not NaN/],
  [{ world: { radius: 5 } }, 'bad-option', /no "radius"/],
  [{ world: { keepers: 'all' } }, 'bad-option', /"named" or "anyone", not "all"/],
  [{ carry: 'yes' }, 'bad-option', /carry/],
  [{ behaviours: [] }, 'bad-option', /behaviours/],
  [{ behaviours: { timer: {} } }, 'bad-option', /"timer" is built in/],
  [{ behaviours: { door: { async tick() {} } } }, 'bad-option', /tick must not be async/],
  [{ behaviours: { door: { messages: { open: async () => {} } } } }, 'bad-option', /"open" must not be async/],
  [{ behaviours: { door: { tik() {} } } }, 'bad-option', /"door" has no "tik"/],
  [{ behaviours: { door: { messages: { open: 1 } } } }, 'bad-option', /"open" must be a function/],
  [{ world: { scene: new Uint8Array(1) } }, 'bad-option', /plain object or files/],
  [{ world: { scene: 'castle' } }, 'unknown-scene', /"castle".*empty/],
  [{ name: ' ' }, 'bad-option', /name/],
  [{ name: 'a\u001b[2J' }, 'bad-option', /control characters/],
  [{ name: '雪'.repeat(43) }, 'too-large', /129 bytes/],
  [{ at: [0, NaN, 0] }, 'bad-coordinates', /not \[0, NaN, 0\]/],
  [{ at: [1e300, 0, 0] }, 'bad-coordinates', /1e\+300/],
  [{ at: [1, 2] }, 'bad-coordinates', /3 finite numbers/],
  [{ data: '' }, 'bad-option', /data/],
  [{ host: 'localhost' }, 'bad-option', /IP address/],
  [{ host: '127.0.0.1', port: 4400, announce: '0.0.0.0' }, 'bad-option', /others reach you/],
  [{ port: 1.5 }, 'bad-option', /port must be a whole number/],
  [{ servePage: 'no' }, 'bad-option', /servePage/],
  [{ uploadBudget: 5 }, 'bad-option', /at least 1000/],
  [{ iceServers: ['turn:127.0.0.1:3478'] }, 'bad-option', /turn:USER:PASSWORD/],
  [{ signal: {} }, 'bad-option', /AbortSignal/],
  [{ signal: AbortSignal.abort() }, 'aborted', /given up/]
])('%j is refused', async (options, code, message) => {
  await expect(enterWorld(options as EnterOptions)).rejects.toEqual(refusal(code, message))
})

test('there are no ICE servers but those named, and credentials are taken out of their URLs', () => {
  expect(checkedOptions({}).iceServers).toEqual([])
  expect(
    checkedOptions({ iceServers: ['stun:[::1]:3478', 'turn:ada:s:ecret@127.0.0.1:3478?transport=tcp'] }).iceServers
  ).toEqual([
    { urls: 'stun:[::1]:3478' },
    { urls: 'turn:127.0.0.1:3478?transport=tcp', username: 'ada', credential: 's:ecret' }
  ])
})
