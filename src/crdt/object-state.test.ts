import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_PROPS } from '../model/limits.js'
import { UPRIGHT, ZERO } from '../model/maths.js'
import type { Json, Vector3 } from '../model/objects.js'
import type { Edit, Removal, State, Update } from '../wire/records.js'
import { ObjectState } from './object-state.js'

const signed = { id: 'ab'.repeat(12), person: 'ada' }

function merged(records: readonly Update[]): ObjectState {
  const blueprint = { shared: true, moves: true, drives: ['a'], props: { a: 0, b: 0 } }
  const object = new ObjectState(
    { ...signed, kind: 'definition', incarnation: 1, serial: 1, zone: 0, blueprint },
    undefined,
    false
  )
  for (const record of records) {
    object.merge(record)
    // Reading fills the caches that the next merge must empty.
    summaryOf(object)
  }
  return object
}

function summaryOf({ hash, props, anchor, scale, zone, isDead }: ObjectState): object {
  return { hash, props, position: anchor.position, scale, zone, isDead }
}

function edit(incarnation: number, clock: number, changes: Edit['changes'], deleted: string[] = []): Edit {
  return { ...signed, kind: 'edit', incarnation, clock, zone: 0, changes, deleted }
}

function state(incarnation: number, epoch: number, sequence: number, a: Json, basis = 0): State {
  const place = { position: [incarnation, epoch, sequence] as Vector3, rotation: UPRIGHT, velocity: ZERO, spin: ZERO }
  const standing = { mode: 'stewarded', authority: incarnation, isAsleep: false, isExpired: false } as const
  const memory: State['memory'] = { props: { a: [basis, a] } }
  return {
    ...signed,
    ...standing,
    kind: 'state',
    incarnation,
    epoch,
    sequence,
    place: { ...place, zone: 0, basis: 0 },
    memory
  }
}

function removal(incarnation: number): Removal {
  return { ...signed, kind: 'removal', incarnation, tileId: { zone: 0, tileX: 0, tileZ: 0 } }
}

const small = fc.integer({ min: 1, max: 4 })
const name = fc.constantFrom('a', 'b', 'c')
const changes = fc.record(
  { position: fc.tuple(small, small, small), scale: small, props: fc.dictionary(name, small) },
  { requiredKeys: [] }
)
// An honest peer never uses one clock or one sequence twice.
const edits = fc.uniqueArray(
  fc.tuple(small, small, changes, fc.uniqueArray(name)).map(parts => edit(...parts)),
  { selector: ({ incarnation, clock }) => `${incarnation} ${clock}` }
)
const states = fc.uniqueArray(
  fc.tuple(small, small, small, small).map(parts => state(...parts)),
  { selector: ({ incarnation, epoch, sequence }) => `${incarnation} ${epoch} ${sequence}` }
)
const removals = fc.oneof(
  { arbitrary: fc.constant([]), weight: 4 },
  { arbitrary: fc.array(small.map(removal)), weight: 1 }
)

test('records merge to the same object and hash in any order, however often they come', () => {
  const orders = fc.tuple(edits, states, removals).chain(kinds => {
    const records: Update[] = kinds.flat()
    return fc.tuple(
      fc.constant(records),
      fc.shuffledSubarray([...records, ...records], { minLength: 2 * records.length })
    )
  })
  fc.assert(
    fc.property(orders, ([one, other]) => {
      expect(summaryOf(merged(other))).toEqual(summaryOf(merged(one)))
    }),
    { seed: 1, numRuns: 150 }
  )
})

test('the records that still count are enough to rebuild the object, and each shows in its hash', () => {
  fc.assert(
    fc.property(edits, states, (...kinds) => {
      const records: Update[] = kinds.flat()
      const whole = merged(records)
      const used = records.filter(record => whole.uses(record))
      expect(summaryOf(merged(used))).toEqual(summaryOf(whole))
      for (const lost of used) expect(merged(used.filter(record => record !== lost)).hash).not.toBe(whole.hash)
    }),
    { seed: 1 }
  )
})

test('racing edits of different properties both stand, and a later clock beats any incarnation id', () => {
  const object = merged([edit(9, 1, { props: { a: 1, b: 1 } }), edit(2, 1, { props: { c: 2 } }), edit(1, 2, {}, ['b'])])
  expect(object.props).toEqual({ a: 1, c: 2 })
})

test('an edit overrides the running state, until the authority has seen it', () => {
  const object = merged([state(1, 1, 1, 'run'), edit(2, 1, { props: { a: 'edited' }, position: [7, 7, 7] })])
  expect([object.props.a, object.anchor.position]).toEqual(['edited', [7, 7, 7]])
  object.merge(state(1, 1, 2, 'run again', object.stampOf('.a')))
  expect(object.props.a).toBe('run again')
})

test('a later epoch beats any sequence, and nothing undoes a removal', () => {
  expect(merged([state(1, 2, 1, 'new'), state(2, 1, 99, 'old')]).props.a).toBe('new')
  expect(merged([removal(1), edit(1, 99, { scale: 2 }), state(1, 99, 99, 0)]).isDead).toBe(true)
})

test('racing edits that overfill an object leave the same properties in any order', () => {
  const many = (prefix: string) => Object.fromEntries(Array.from({ length: 150 }, (_, i) => [prefix + i, i]))
  const records = ['x', 'y', 'z'].map((prefix, incarnation) => edit(incarnation, 1, { props: many(prefix) }))
  const [one, other] = [merged(records), merged(records.toReversed())]
  expect(summaryOf(other)).toEqual(summaryOf(one))
  expect(Object.keys(one.props).filter(key => key.length > 1)).toHaveLength(MAX_PROPS)
})

test('a peer that signs two edits under one clock cannot split the world unnoticed', () => {
  const records = [edit(1, 1, { props: { b: 'red' } }), edit(1, 1, { props: { b: 'blue' } })]
  const [one, other] = [merged(records), merged(records.toReversed())]
  expect(one.props.b === other.props.b || one.hash !== other.hash).toBe(true)
})
