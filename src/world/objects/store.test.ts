import { expect, test, vi } from 'vitest'
import type { Blueprint } from '../../model/blueprint.js'
import type { Definition, Edit, Removal } from '../../wire/records.js'
import { Store } from './store.js'
import { awayHash } from './tile.js'

const idOf = (serial: number): string => serial.toString(16).padEnd(24, '0')

function createStore(): Store {
  const listener = { touched: vi.fn(), merging: () => vi.fn(), vacated: vi.fn() }
  return new Store({ now: 7, tileMetres: 10, person: 'ada', containers: { outdate: vi.fn() }, listener } as never)
}

function definition(serial: number, blueprint: Blueprint = {}, person = 'ada'): Definition {
  const birth = Uint8Array.of(serial)
  return { kind: 'definition', id: idOf(serial), person, incarnation: 1, serial, zone: 0, blueprint, birth }
}

function moveTo(x: number, person = 'ada'): Edit {
  const signed = { id: idOf(1), person, incarnation: 1 }
  return { ...signed, kind: 'edit', clock: 1, zone: 0, changes: { position: [x, 0, 0] }, deleted: [] }
}

test('an object moves to the tile of its edit with its children, and its home lists it as away', () => {
  const store = createStore()
  const parent = store.define(definition(1))!
  const child = store.define(definition(2, { parent: parent.id, position: [500, 0, 0] }))!
  const { home } = parent
  expect(store.offer(parent, moveTo(25), 0)).toBe(true)
  expect([parent.tile.key, child.tile.key]).toEqual(['0/2/0', '0/2/0'])
  expect(parent.tile.hash).toBe((parent.hash + child.hash) | 0)
  expect(home.listing).toEqual([{ key: parent.id, hash: awayHash(parent.id) }])
})

test("a stranger's edit or part, and a part without its parent, are not taken", () => {
  const store = createStore()
  const object = store.define(definition(1))!
  expect(store.offer(object, moveTo(25, 'bob'), 0)).toBe(false)
  expect(store.define(definition(2, { parent: object.id }, 'bob'))).toBeUndefined()
  expect(store.define(definition(3, { parent: idOf(9) }))).toBeUndefined()
  expect([...store.tiles.keys(), ...store.objects.keys()]).toEqual(['0/0/0', object.id])
})

test('an object from proofs stays parked until it is listed, and the same proofs change nothing again', () => {
  const store = createStore()
  const proofs = [{ kind: 'batch', records: [moveTo(25), definition(1), definition(2)] }] as never
  const { object, isChanged } = store.absorb(idOf(1), proofs, () => 0)
  expect([isChanged, store.objects.size, object!.parkedAt, object!.tile.count]).toEqual([true, 1, 7, 0])
  store.list(object!)
  expect(object!.tile).toMatchObject({ key: '0/2/0', count: 1, hash: object!.hash })
  expect(store.absorb(idOf(1), proofs, () => 0).isChanged).toBe(false)
})

test('a removed object and its parts leave the listing, and count toward no limit', () => {
  const store = createStore()
  const object = store.define(definition(1))!
  store.define(definition(2, { parent: object.id }))
  expect(store.countBy('ada')).toBe(2)
  const removal: Removal = { kind: 'removal', id: object.id, person: 'ada', incarnation: 1, tileId: object.tile }
  store.offer(object, removal, 0)
  expect([object.tile.hash, object.tile.count, store.countBy('ada')]).toEqual([0, 0, 0])
  expect(store.offer(object, moveTo(25), 0)).toBe(false)
})
