import { sha256 } from '@noble/hashes/sha2.js'
import { expect, test } from 'vitest'
import { Malformed } from '../../overlay/index.js'
import { personFrom, personOf, SIGNATURE_BYTES } from './keys.js'
import { decodeKept, encodeKept } from '../storage/format.js'
import { refusal } from '../testing/peers.js'
import type { Scene } from '../world/index.js'
import { createDefinition, decodeDefinition, isOpenedBy, newSecret, resetDefinition } from './definition.js'

const founder = personFrom(new Uint8Array(32).fill(1))

const sceneOf = (count: number, text: string): Scene => ({
  gravity: 1,
  objects: Array.from({ length: count }, (_, index) => ({ name: `sign ${index}`, props: { text } }))
})

test('a definition holds its rules and founder, and equal rules still make another world', () => {
  const { world, bytes } = createDefinition(founder, { aoi: 12.5, maxSpeed: 3.3 })
  expect(decodeDefinition(bytes).world).toEqual({
    id: world.id,
    revision: 0,
    land: 'meadow',
    sculpting: true,
    founder: personOf(founder.key),
    scene: 'empty',
    aoi: 12.5,
    maxSpeed: 3.3,
    teleports: true,
    private: false,
    keepers: 'named'
  })
  expect(createDefinition(founder, { aoi: 12.5, maxSpeed: 3.3 }).world.id).not.toBe(world.id)
})

test('format 2 says who keeps the ledger, and format 1 has named keepers and stays as it was', () => {
  /** Format 1 differs only in its first byte. */
  const inFormat = (format: number, { bytes }: { bytes: Uint8Array }): Uint8Array => {
    const body = bytes.slice(0, -SIGNATURE_BYTES).with(0, format)
    return Uint8Array.of(...body, ...founder.sign('world', body))
  }
  const open = createDefinition(founder, { keepers: 'anyone' })
  expect(decodeDefinition(open.bytes)).toMatchObject({ format: 2, world: { keepers: 'anyone' } })
  expect(() => decodeDefinition(inFormat(1, open))).toThrow(Malformed)
  expect(() => decodeDefinition(inFormat(0, createDefinition(founder, {})))).toThrow(Malformed)

  const bytes = inFormat(1, createDefinition(founder, {}))
  const old = decodeDefinition(bytes)
  const hash = sha256(bytes.subarray(0, -SIGNATURE_BYTES)).slice(0, 20)
  expect(old).toMatchObject({ format: 1, bytes, hash, world: { keepers: 'named' } })
  expect(resetDefinition(founder, old, newSecret())).toMatchObject({ format: 1, context: hash })
})

test('no byte of a definition can be changed, dropped or added', () => {
  const { bytes } = createDefinition(founder, {}, { name: 'signs', scene: sceneOf(1, 'hello') })
  for (let index = 1; index < bytes.length; index++) {
    expect(() => decodeDefinition(bytes.with(index, bytes[index] ^ 1))).toThrow(Malformed)
    expect(() => decodeDefinition(bytes.subarray(0, index))).toThrow(Malformed)
  }
  expect(() => decodeDefinition(Uint8Array.of(...bytes, 0))).toThrow(Malformed)
  expect(() => decodeDefinition(bytes.with(0, 3))).toThrow(refusal('version'))
})

test("a founder's signature does not excuse impossible rules or an impossible scene", () => {
  expect(() => createDefinition(founder, { aoi: NaN })).toThrow(Malformed)
  expect(() => createDefinition(founder, { maxSpeed: 1e9 })).toThrow(Malformed)
  const orphan = { gravity: 1, objects: [{ name: 'door', parent: 'house' }] }
  expect(() => createDefinition(founder, {}, { name: 'castle', scene: orphan })).toThrow(Malformed)
  const vast = sceneOf(300, 'x'.repeat(4000))
  expect(() => createDefinition(founder, {}, { name: 'vast', scene: vast })).toThrow(refusal('too-large', /scene/))
})

test('a scene of nearly a megabyte passes through a store', () => {
  const scene = sceneOf(250, 'x'.repeat(4000))
  const world = createDefinition(founder, {}, { name: '雪'.repeat(21), scene })
  const kept = decodeKept(encodeKept({ world, contacts: [] }), 'state').world
  expect(kept?.world).toMatchObject({ id: world.world.id, scene: '雪'.repeat(21) })
  expect(kept?.scene).toEqual(scene)
})

test("a reset has a new id and secret and the original's context, and only the founder can sign one", () => {
  const secrets = [newSecret(), newSecret(), newSecret()]
  const original = createDefinition(founder, { private: true, teleports: false }, undefined, secrets[0])
  const once = resetDefinition(founder, original, secrets[1])
  const worlds = [original, once, resetDefinition(founder, once, secrets[2])]
  expect(new Set(worlds.map(({ world }) => world.id)).size).toBe(3)
  for (const [index, definition] of worlds.entries()) {
    expect(definition).toMatchObject({ context: original.hash, world: { private: true, teleports: false } })
    expect([...secrets, undefined].filter(secret => isOpenedBy(definition, secret))).toEqual([secrets[index]])
  }
  expect(() => resetDefinition(personFrom(new Uint8Array(32)), original, secrets[1])).toThrow(Malformed)
})
