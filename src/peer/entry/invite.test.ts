import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Vector3 } from '../../api/types.js'
import { runs } from '../../testing/fuzz.js'
import { refusal } from '../../testing/peers.js'
import { decodeInvite, encodeInvite, type Invite } from './invite.js'

const bytes = (min: number, max = min): fc.Arbitrary<Uint8Array> => fc.uint8Array({ minLength: min, maxLength: max })
const metres = fc.integer({ min: -1e9, max: 1e9 }).map(centimetres => centimetres / 100)
const invites: fc.Arbitrary<Invite> = fc.record({
  world: bytes(20),
  secret: fc.option(bytes(32), { nil: undefined }),
  contacts: fc.array(fc.record({ key: bytes(32), addresses: fc.array(bytes(0, 50), { maxLength: 3 }) }), {
    maxLength: 3
  }),
  near: fc.option<Vector3, undefined>(fc.tuple(metres, metres, metres), { nil: undefined })
})

test('an invite survives a link around it and white space inside it', () => {
  fc.assert(
    fc.property(invites, fc.nat(), (invite, at) => {
      const text = encodeInvite(invite)
      const cut = at % text.length
      expect(text).toMatch(/^vorld1-[a-zA-Z0-9]+$/)
      expect(decodeInvite(text)).toEqual(invite)
      expect(decodeInvite(` http://127.0.0.1:80/#${text.slice(0, cut)}\r\n\t${text.slice(cut)}\n`)).toEqual(invite)
    }),
    runs(300)
  )
})

test('the largest invite fits', () => {
  const contact = { key: new Uint8Array(32), addresses: Array.from({ length: 8 }, () => new Uint8Array(160).fill(7)) }
  const invite: Invite = {
    world: new Uint8Array(20).fill(255),
    secret: new Uint8Array(32).fill(255),
    contacts: [contact, contact, contact],
    near: [-1e7, 1e7, -1e7]
  }
  expect(decodeInvite(encodeInvite(invite))).toEqual(invite)
})

test('an invite that was cut, or had a character changed or dropped, is refused', () => {
  fc.assert(
    fc.property(invites, fc.nat(), fc.constantFrom('', 'x', '2', '0', '%', 'é'), (invite, at, other) => {
      const text = encodeInvite(invite)
      const index = 7 + (at % (text.length - 7))
      fc.pre(text[index] !== other)
      expect(() => decodeInvite(text.slice(0, index))).toThrow(refusal('bad-invite', /cut short or altered/))
      expect(() => decodeInvite(text.slice(0, index) + other + text.slice(index + 1))).toThrow(refusal('bad-invite'))
    }),
    runs(300)
  )
})

test('other text is refused, and the message says what it lacks', () => {
  fc.assert(
    fc.property(fc.string(), text => {
      expect(() => decodeInvite(text)).toThrow(refusal('bad-invite'))
    }),
    runs(300)
  )
  expect(() => decodeInvite('http://127.0.0.1:8000/')).toThrow(refusal('bad-invite', /no invite after/))
  expect(() => decodeInvite(`vorld1-${'z'.repeat(1e6)}`)).toThrow(refusal('bad-invite'))
  expect(() => decodeInvite('vorld3-abc')).toThrow(refusal('version', /newer version/))
})
