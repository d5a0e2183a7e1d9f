import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createDefinition, newSecret } from '../../identity/definition.js'
import { personFrom } from '../../identity/keys.js'
import { runs } from '../../testing/fuzz.js'
import { refusal } from '../../testing/peers.js'
import { decodeCheckpoint, encodeCheckpoint, MAGIC, type Checkpoint } from './format.js'

const secret = newSecret()
const checkpoint: Checkpoint = {
  scope: 'inventory',
  definition: createDefinition(personFrom(new Uint8Array(32)), { private: true }, undefined, secret),
  secret,
  isExposed: true,
  pages: [Uint8Array.of(1), new Uint8Array(300).fill(2)],
  objects: 7,
  records: 300
}
const fileOf = (checkpoint: Checkpoint): Uint8Array => new Uint8Array(Buffer.concat(encodeCheckpoint(checkpoint)))
const bytes = fileOf(checkpoint)

test('a checkpoint is read as it was written, but not with the wrong secret', () => {
  expect(decodeCheckpoint(bytes, 'f')).toEqual(checkpoint)
  expect(() => decodeCheckpoint(fileOf({ ...checkpoint, secret: undefined }), 'f')).toThrow(refusal('bad-option'))
  expect(() => decodeCheckpoint(bytes.with(MAGIC.length, 3), 'f')).toThrow(refusal('version', /newer version/))
})

test('one that is cut, lengthened or changed anywhere is refused', () => {
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, change) => {
      fc.pre(at !== MAGIC.length)
      for (const mangled of [bytes.slice(0, at), bytes.with(at, bytes[at] ^ change), Uint8Array.of(...bytes, change)]) {
        expect(() => decodeCheckpoint(mangled, 'f')).toThrow(refusal('bad-option'))
      }
    }),
    runs(500)
  )
})
