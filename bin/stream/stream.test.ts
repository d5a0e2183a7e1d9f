import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { decodeInvite, encodeInvite } from '../../src/peer/entry/invite.js'
import { checkOrigin, inviteFor } from './admission.js'
import { fitted, InputReplay } from './input.js'
import { isAbroad, leadsTo, withCandidates } from './reach.js'

const KEY = {
  type: 'key',
  isDown: true,
  code: 'KeyW',
  key: 'w',
  keyCode: 87,
  repeat: false,
  shift: false,
  control: false
}
const MOUSE = { type: 'mouse', x: 0.5, y: 1, buttons: 0, clicks: 1, shift: false, control: false }

function replay() {
  const sent = []
  const tab = { send: async (method, params) => void sent.push({ method, ...params }) }
  const input = new InputReplay(tab, { width: 400, height: 200 }, 80_000)
  return { sent, input, take: (value, now = 0) => input.take(now, JSON.stringify(value)) }
}

describe('input', () => {
  test.each([
    ['a native key code', { ...KEY, nativeVirtualKeyCode: 87 }],
    ['an editing command', { ...KEY, commands: ['paste'] }],
    ["the mouse's back button", { ...MOUSE, buttons: 8 }],
    ['a point off the picture', { ...MOUSE, x: 1.01 }],
    ['a long text', { type: 'text', text: 'a'.repeat(257) }],
    ['a sixth finger', { type: 'touch', fingers: [{ id: 5, x: 0, y: 0 }] }],
    ['another kind', { type: 'navigate' }],
    ['nothing', undefined]
  ])('%s is refused', (_, value) => {
    const { sent, take } = replay()
    expect(take(value)).toMatch(/not valid/)
    expect(sent).toEqual([])
  })

  test('a mangled input is refused, or is still only an input', () => {
    const field = fc.constantFrom(...Object.keys({ ...KEY, ...MOUSE }), '__proto__', 'method')
    const mangled = fc.property(fc.constantFrom(KEY, MOUSE), field, fc.jsonValue(), (whole, name, value) => {
      const { sent, take } = replay()
      expect(take({ ...whole, [name]: value }) === undefined).toBe(sent.length > 0)
      for (const { method } of sent) expect(method).toMatch(/^Input\.dispatch(Key|Mouse)Event$/)
    })
    fc.assert(mangled, { seed: 1, numRuns: 200 })
  })

  test('200 a second pass for ten seconds, and a flood is refused after 1,000', () => {
    const { take } = replay()
    expect(Array.from({ length: 2000 }, (_, index) => take(MOUSE, 5 * index)).filter(Boolean)).toEqual([])
    const verdicts = Array.from({ length: 1001 }, () => take(MOUSE, 70_000))
    expect(verdicts.findIndex(Boolean)).toBe(1000)
  })

  test('inputs do not pile up for a page that has hung', () => {
    const input = new InputReplay({ send: () => new Promise(() => {}) }, { width: 400, height: 200 }, 80_000)
    const verdicts = Array.from({ length: 4001 }, (_, index) => input.take(10 * index, JSON.stringify(KEY)))
    expect(verdicts.findIndex(Boolean)).toBe(4000)
  })

  test('buttons become presses and releases, in the pixels of the latest size', () => {
    const { sent, take } = replay()
    for (const buttons of [1, 1, 2]) take({ ...MOUSE, buttons })
    take({ type: 'size', width: 400, height: 800 })
    take(MOUSE)
    expect(sent.filter(({ type }) => type).map(({ type, button, x, y }) => [type, button, x, y].join())).toEqual([
      'mousePressed,left,200,200',
      'mouseMoved,left,200,200',
      'mouseReleased,left,200,200',
      'mousePressed,right,200,200',
      'mouseReleased,right,100,400'
    ])
  })

  test('a picture that has lost its size gets it back', () => {
    const { sent, input } = replay()
    for (const width of [400, 780]) input.keepSize({ width, height: 200 })
    expect(sent).toMatchObject([{ method: 'Emulation.setDeviceMetricsOverride', width: 400, height: 200 }])
  })

  test('a picture of any shape stays within its pixels', () => {
    const side = fc.nat(100_000)
    const fits = fc.property(side, side, fc.integer({ min: 57_600, max: 8_294_400 }), (wide, high, most) => {
      const { width, height } = fitted({ width: wide, height: high }, most)
      return width * height <= most && [width, height].every(side => side >= 160 && side <= 3840 && side % 2 === 0)
    })
    fc.assert(fits, { seed: 1, numRuns: 2000 })
  })
})

describe('admission', () => {
  test.each([
    ['http://127.0.0.1:80', 'http://127.0.0.1:81', '127.0.0.1:80', false],
    ['http://127.0.0.1:80', 'http://rebound.test:8000', 'rebound.test:8000', false],
    ['http://127.0.0.1:80', 'null', '127.0.0.1:80', false],
    ['http://127.0.0.1:80', undefined, '127.0.0.1:80', false],
    ['http://127.0.0.1:8000', 'http://localhost:8000', 'localhost:8000', true],
    ['http://127.0.0.1:8000', 'http://[::1]:8000', '[::1]:8000', true],
    ['https://town.test/stream/', 'https://town.test', '127.0.0.1:8000', true]
  ])('at %s, a page of %s that asks %s: %s', (address, origin, host, isAllowed) => {
    const check = expect(() => checkOrigin({ origin, host }, address))
    if (isAllowed) check.not.toThrow()
    else check.toThrow(`Open this stream at ${address}`)
  })

  test("a viewer's invite must have the world's secret, and its contacts count for nothing", () => {
    const bytes = (length, fill) => new Uint8Array(length).fill(fill)
    const inviteOf = (secret, key) =>
      encodeInvite({
        world: bytes(20, 1),
        secret: secret && bytes(32, secret),
        contacts: [{ key: bytes(32, key), addresses: [] }]
      })
    const own = inviteOf(7, 1)
    for (const shown of ['', 'vorld1-x', inviteOf(8, 1), inviteOf(undefined, 1)])
      expect(() => inviteFor(shown, own)).toThrow(/private/)
    expect(decodeInvite(inviteFor(inviteOf(7, 2), own)).contacts).toEqual(decodeInvite(own).contacts)
    expect(inviteFor(inviteOf(undefined, 2), inviteOf(undefined, 1))).toBe(inviteOf(undefined, 1))
  })
})

describe('reach', () => {
  test('only a public IP address is abroad', () => {
    const near = '127.0.0.1 10.0.0.1 169.254.1.1 224.0.0.1 0.0.0.0 ::1 ::ffff:127.0.0.1 fe80::1%lo 2130706433 a.local'
    expect(near.split(' ').filter(isAbroad)).toEqual([])
    expect(['11.0.0.1', '2600::1'].every(isAbroad)).toBe(true)
  })

  test('a server is its host and its port', () => {
    const targets = [443, 80].map(port => leadsTo(new URL('wss://relay.test/'), 'relay.test', port))
    expect([...targets, leadsTo(new URL('ws://[::1]:81'), '::1', 81)]).toEqual([true, false, true])
  })

  test('a description keeps only the UDP candidates that pass', () => {
    const kept = ['v=0', 'a=candidate:1 1 udp 9 good 5000 typ host']
    const dropped = [
      'a=candidate:1 1 tcp 9 good 80 typ host',
      'a=candidate:1 1 udp 9 bad 80 typ host',
      'a=candidate good'
    ]
    for (const end of ['\r\n', '\n', '\r'])
      expect(withCandidates([...kept, ...dropped].join(end), address => address === 'good')).toBe(kept.join('\r\n'))
  })
})
