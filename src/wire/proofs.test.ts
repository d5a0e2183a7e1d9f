import { sha512 } from '@noble/hashes/sha2.js'
import { concatBytes } from '@noble/hashes/utils.js'
import fc from 'fast-check'
import { deflateSync } from 'fflate'
import { expect, test } from 'vitest'
import { createPeerRecord, equalBytes, Malformed, MAX_COORDINATE, Reader } from '../../overlay/index.js'
import type { Json, Vector3 } from '../model/objects.js'
import { excerptOf, MAX_PROOF_BYTES } from './excerpts.js'
import { readWide, writeWide } from './fields.js'
import { batchesOf, Proofs } from './proofs.js'
import type { Draft } from './record-codec.js'
import { MODES, VERBS } from './records.js'
import { encoded } from './schema.js'

const sign = (person: Uint8Array, body: Uint8Array): Uint8Array => sha512(concatBytes(person, body))
const keyOf = (who: number): Uint8Array => new Uint8Array(32).fill(who)

function proofsOf(who: number): Proofs {
  const person = keyOf(who)
  const fields = { key: person, person, addresses: [], slot: 0, name: '', nonce: 1, revision: 0 }
  return new Proofs(
    createPeerRecord(fields, () => new Uint8Array(64)),
    { sign: body => sign(person, body), verify: (key, body, signature) => equalBytes(sign(key, body), signature) },
    { founder: '', needsDescent: false, hasShortVotes: false },
    () => false
  )
}

const ada = proofsOf(1)
const signedByAda = (body: Uint8Array): Uint8Array => concatBytes(body, sign(keyOf(1), body))

const count = fc.integer({ min: 0, max: 0xffffffff })
const id = fc.constantFrom('00'.repeat(12), 'ff'.repeat(12), '0123456789ab'.repeat(2))
const key = fc.constantFrom('a', 'größe', '🚪', 'constructor', 'a.b')
const json: fc.Arbitrary<Json> = fc.oneof(
  fc.constantFrom(null, true, 0.1, -1e300),
  fc.string({ unit: 'grapheme' }),
  fc.array(fc.integer()),
  fc.dictionary(key, fc.boolean())
)
const vector = (max: number): fc.Arbitrary<Vector3> => {
  const part = fc.integer({ min: -1000 * max, max: 1000 * max }).map(millimetres => millimetres / 1000)
  return fc.tuple(part, part, part)
}
const looks = fc.record({ position: vector(MAX_COORDINATE), props: fc.dictionary(key, json) })
const tile = fc.integer({ min: -MAX_COORDINATE, max: MAX_COORDINATE })
const tileId = fc.record({ zone: fc.integer(), tileX: tile, tileZ: tile })
const kind = <Kind extends string>(name: Kind) => fc.constant(name)
const draft: fc.Arbitrary<Draft> = fc.oneof(
  fc.record({ kind: kind('definition'), serial: count, zone: fc.integer(), blueprint: looks }),
  fc.record({ kind: kind('edit'), id, clock: count, zone: fc.integer(), changes: looks, deleted: fc.array(key) }),
  fc.record({ kind: kind('removal'), id, tileId }),
  fc.record({
    kind: kind('state'),
    id,
    epoch: count,
    sequence: count,
    mode: fc.constantFrom(...MODES.slice(1)),
    authority: fc.constantFrom(ada.signer.incarnation, 1, 2 ** 48 - 1),
    isAsleep: fc.boolean(),
    isExpired: fc.boolean(),
    place: fc.option(
      fc.record({
        position: vector(MAX_COORDINATE),
        rotation: fc.constant([0, -1, 0, 0] as const),
        velocity: vector(100),
        spin: vector(100),
        zone: fc.integer(),
        basis: fc.integer()
      }),
      { nil: undefined }
    ),
    memory: fc.record({ time: fc.nat(), states: fc.array(json) }, { requiredKeys: [] })
  }),
  fc.record({
    kind: kind('event'),
    id,
    sequence: fc.integer({ min: 100 }),
    tileId,
    after: fc.array(fc.record({ tileId, sequence: fc.nat(99), agoMs: fc.nat() })),
    name: key,
    data: json,
    by: fc.option(key),
    isOfBehaviour: fc.boolean()
  }),
  fc.record({
    kind: kind('request'),
    id,
    serial: count,
    verb: fc.constantFrom(...VERBS),
    message: key,
    data: json,
    by: fc.option(key),
    chain: fc.nat(32)
  })
)
const drafts = fc.array(draft, { minLength: 1, maxLength: 8 })
const signed = (some: Draft[]): Uint8Array => ada.sign(some.map(one => ada.write(one))).bytes

test('another peer reads what was written, under the name of its signer', () => {
  fc.assert(
    fc.property(drafts, some => {
      const { records } = proofsOf(2).read(signed(some))!
      expect(records).toMatchObject(
        some.map(one => ({ ...one, person: ada.signer.person, incarnation: ada.signer.incarnation }))
      )
    }),
    { seed: 1, numRuns: 60 }
  )
})

test('a proof with any bit changed, or cut short, is malformed, even for a peer that has the true one', () => {
  fc.assert(
    fc.property(drafts, fc.nat(), fc.nat(7), (some, at, bit) => {
      const [bo, bytes] = [proofsOf(2), signed(some)]
      bo.read(bytes)
      expect(() => bo.read(bytes.subarray(0, at % bytes.length))).toThrow(Malformed)
      const changed = bytes.slice()
      changed[at % bytes.length] ^= 1 << bit
      expect(() => bo.read(changed)).toThrow(Malformed)
    }),
    { seed: 1, numRuns: 60 }
  )
})

test('nonsense under a good signature is read or found malformed, and nothing else', () => {
  const bo = proofsOf(2)
  let malformed = 0
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 })
  fc.assert(
    fc.property(draft, damage, (one, changes) => {
      const { bytes } = ada.write(one)
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte
      try {
        bo.read(signedByAda(concatBytes(ada.signer.header, Uint8Array.of(0), bytes)))
      } catch (error) {
        expect(error).toBeInstanceOf(Malformed)
        malformed++
      }
    }),
    { seed: 1, numRuns: 600 }
  )
  expect(malformed).toBeGreaterThan(100)
})

test('good records that inflate beyond the size of a proof are malformed', () => {
  const { bytes } = ada.write({ kind: 'removal', id: '00'.repeat(12), tileId: { zone: 0, tileX: 0, tileZ: 0 } })
  const inflatingTo = (size: number): Uint8Array => {
    const plain = Uint8Array.from({ length: size - (size % bytes.length) }, (_, at) => bytes[at % bytes.length])
    return signedByAda(concatBytes(ada.signer.header, Uint8Array.of(1), deflateSync(plain)))
  }
  expect(proofsOf(2).read(inflatingTo(MAX_PROOF_BYTES))!.records.length).toBeGreaterThan(400)
  for (const size of [MAX_PROOF_BYTES + bytes.length, 1_000_000]) {
    const bomb = inflatingTo(size)
    expect(bomb.length).toBeLessThan(MAX_PROOF_BYTES)
    expect(() => proofsOf(2).read(bomb)).toThrow(Malformed)
  }
})

test('nobody else can define an object under the same id', () => {
  const definition = { kind: 'definition', serial: 1, zone: 0, blueprint: {} } as const
  const idBy = (who: number, serial = 1): string => proofsOf(who).write({ ...definition, serial }).record.id
  expect(new Set([idBy(1), idBy(2), idBy(1, 2)]).size).toBe(3)
  expect(proofsOf(2).read(signed([definition]))!.records[0].id).toBe(idBy(1))
})

test('batches keep the order of their records, and each fits a proof', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(5900), { maxLength: 12 }), sizes => {
      const written = sizes.map((size, serial) =>
        ada.write({ kind: 'definition', serial, zone: 0, blueprint: { props: { text: 'x'.repeat(size) } } })
      )
      const read = batchesOf(written).flatMap(batch => proofsOf(2).read(ada.sign(batch).bytes)!.records)
      expect(read.map(({ id }) => id)).toEqual(written.map(({ record }) => record.id))
    }),
    { seed: 1, numRuns: 20 }
  )
})

test('a wide number comes back, unless it is beyond the bound', () => {
  fc.assert(
    fc.property(fc.integer({ min: -(2 ** 50), max: 2 ** 50 }), value => {
      const bytes = encoded(writer => writeWide(writer, value))
      expect(readWide(new Reader(bytes), Math.max(1, Math.abs(value)))).toBe(value)
      expect(() => readWide(new Reader(bytes), Math.abs(value) - 1)).toThrow(Malformed)
    }),
    { seed: 1, numRuns: 300 }
  )
})

test('an excerpt proves the records that it keeps, under the same fingerprint, and holds no others', () => {
  const batches = fc.array(fc.tuple(draft, fc.boolean()), { minLength: 2, maxLength: 12 })
  fc.assert(
    fc.property(batches, chosen => {
      const proof = ada.sign(chosen.map(([one]) => ada.write(one)))
      const [kept, others] = [true, false].map(side => proof.records.filter((_, at) => chosen[at][1] === side))
      fc.pre(kept.length > 0 && others.length > 0)
      const contentOf = (records: typeof proof.records) => records.map(record => ({ ...record, proof: undefined }))
      const [excerpt, rest] = [kept, others].map(records => proofsOf(2).readProof(excerptOf(records)))
      expect([excerpt.fingerprint, contentOf(excerpt.records)]).toEqual([proof.fingerprint, contentOf(kept)])
      expect(contentOf(proofsOf(3).read(ada.join(excerpt, rest).bytes)!.records)).toEqual(contentOf(proof.records))
      expect(() => proofsOf(2).read(excerpt.bytes)).toThrow('an excerpt in place of a batch')
    })
  )
})

test('an excerpt with any bit changed is refused', () => {
  const edit = (clock: number): Draft => ({
    kind: 'edit',
    id: 'ab'.repeat(12),
    clock,
    zone: 0,
    changes: {},
    deleted: []
  })
  const bytes = excerptOf([ada.sign([1, 2, 3].map(clock => ada.write(edit(clock)))).records[1]])
  for (let bit = 0; bit < 8 * bytes.length; bit++) {
    const changed = bytes.with(bit >> 3, bytes[bit >> 3] ^ (1 << (bit & 7)))
    expect(() => proofsOf(2).readProof(changed), `bit ${bit}`).toThrow(Malformed)
  }
})
