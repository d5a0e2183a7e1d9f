import { expect, test } from 'vitest'
import { Malformed } from '../../overlay/index.js'
import { personFrom, personId } from '../keys.js'
import { refusal } from '../testing/peers.js'
import { createDefinition, decodeDefinition } from './definition.js'

const founder = personFrom(new Uint8Array(32).fill(1))

test('a definition holds its rules and founder, and equal rules still make another world', () => {
  const { world, bytes } = createDefinition(founder, { aoi: 12.5, maxSpeed: 3.3 })
  expect(decodeDefinition(bytes).world).toEqual({
    id: world.id,
    founder: personId(founder.key),
    scene: 'empty',
    aoi: 12.5,
    maxSpeed: 3.3
  })
  expect(createDefinition(founder, { aoi: 12.5, maxSpeed: 3.3 }).world.id).not.toBe(world.id)
})

test('no byte of a definition can be changed, dropped or added', () => {
  const { bytes } = createDefinition(founder, {})
  for (let index = 1; index < bytes.length; index++) {
    expect(() => decodeDefinition(bytes.with(index, bytes[index] ^ 1))).toThrow(Malformed)
    expect(() => decodeDefinition(bytes.subarray(0, index))).toThrow(Malformed)
  }
  expect(() => decodeDefinition(Uint8Array.of(...bytes, 0))).toThrow(Malformed)
  expect(() => decodeDefinition(bytes.with(0, 2))).toThrow(refusal('version'))
})

test("a founder's signature does not excuse impossible rules or an unknown scene", () => {
  expect(() => createDefinition(founder, { aoi: NaN })).toThrow(Malformed)
  expect(() => createDefinition(founder, { maxSpeed: 1e9 })).toThrow(Malformed)
  expect(() => createDefinition(founder, { scene: 'castle' })).toThrow(refusal('unknown-scene', /castle/))
})
