import { expect, test } from 'vitest'
import { Malformed } from '../../../overlay/index.js'
import { fingerprintOf } from '../../wire/proofs.js'
import type { Proof } from '../../wire/records.js'
import { pointRange, positionOf } from '../../wire/ring.js'
import { SAVED } from '../../wire/signed.js'
import { inPackingOrder } from './item-order.js'
import { Items } from './items.js'

const [A, B] = ['saved/ann/a', 'saved/bob/b']

function readProof(bytes: Uint8Array): Proof {
  const parsed = { bytes, fingerprint: fingerprintOf(bytes), checks: 0, records: [] }
  return { ...parsed, kind: 'saved', by: '', key: '', stamp: 0, value: null }
}

/** Its fingerprint follows from `signature` alone. */
function proofOf(body: number, signature = body): Proof {
  return readProof(Uint8Array.of(SAVED, body, ...new Uint8Array(64).fill(signature)))
}

function open(disk = new Map<string, Uint8Array>()): { items: Items; disk: typeof disk } {
  const set = (key: string, value: Uint8Array | (() => Uint8Array) | undefined): unknown =>
    value ? disk.set(key, typeof value === 'function' ? value() : value) : disk.delete(key)
  const items = new Items({ now: 0, journal: { set }, proofs: { readProof } })
  items.load(disk)
  return { items, disk }
}

test('items come back from the disk with their proofs and flags, and are found by position', () => {
  const { items, disk } = open()
  items.mark(items.replace(A, 1, proofOf(1)), { isOwn: true })
  items.replace(B, 2, proofOf(2))
  const again = open(disk).items
  expect(again.within(pointRange(positionOf(A)))).toMatchObject([{ key: A, hash: 1, isOwn: true, isSaved: false }])
  expect([again.proofsAt(A), again.bytes]).toEqual([[proofOf(1)], items.bytes])
})

test('a shared proof is stored once, and goes with its last item', () => {
  const { items, disk } = open()
  const [a, b] = [A, B].map(key => items.replace(key, 1, proofOf(1)))
  expect(disk.size).toBe(3)
  items.drop(a)
  expect(open(disk).items.proofsAt(B)).toEqual([proofOf(1)])
  items.drop(b)
  expect([disk.size, items.bytes]).toEqual([0, 0])
})

test('two proofs with one fingerprint stay apart, on disk and in bundles', () => {
  const { items, disk } = open()
  const twins = [proofOf(1, 9), proofOf(2, 9)]
  const bundles = items.packAll([items.replace(A, 1, twins[0]), items.replace(B, 2, twins[1])])
  expect([A, B].flatMap(key => open(disk).items.proofsAt(key))).toEqual(twins)
  expect(bundles.flatMap(bundle => open().items.unpack(bundle)).flatMap(({ proofs }) => proofs)).toEqual(twins)
})

test('a disk that lacks the proof of an item is refused', () => {
  const { items, disk } = open()
  items.replace(A, 1, proofOf(1))
  expect(() => open(new Map([...disk].filter(([key]) => key.startsWith('item/'))))).toThrow(Malformed)
})

test('a proof that many items share is packed once, however their keys are scattered', () => {
  const { items } = open()
  const shared = Array.from({ length: 100 }, (_, at) => proofOf(at))
  const all = Array.from({ length: 2000 }, (_, at) => items.replace(`saved/person${at}/a`, 1, shared[at % 100]))
  const bundles = items.packAll(inPackingOrder(all))
  expect(bundles.flatMap(bundle => bundle.items)).toHaveLength(all.length)
  // One may straddle two bundles.
  expect(bundles.flatMap(({ proofs }) => proofs).length).toBeLessThan(shared.length + bundles.length)
  expect(bundles.length).toBeGreaterThan(2)
})
