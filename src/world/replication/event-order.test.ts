import { expect, test, vi } from 'vitest'
import type { EventRecord } from '../../wire/records.js'
import { EventOrder } from './event-order.js'

const tileId = { zone: 0, tileX: 0, tileZ: 0 }
const partner = { incarnation: 9 }

function createOrder({ hasFollowed = true, known = ['lamp'] } = {}) {
  const delivered: number[] = []
  const parts = {
    now: 0,
    neighbours: { isImpostor: () => false, peer: () => undefined },
    store: { objects: new Set(known), tileAt: () => tileId },
    interest: { partners: () => [partner] },
    surroundings: { hasFollowed: () => hasFollowed, followedSince: () => 0 },
    eventLog: { fetch: vi.fn() },
    events: { happened: ({ sequence }: EventRecord) => delivered.push(sequence) }
  }
  const order = new EventOrder(parts as never)
  function reach(now: number): void {
    parts.now = now
    order.tick()
    order.drain()
  }
  function arrive(sequence: number, person = 'ada'): void {
    const after = sequence > 1 ? [{ tileId, sequence: sequence - 1, agoMs: 0 }] : []
    const content = { name: 'lit', data: null, by: null, isOfBehaviour: false }
    order.arrive({ kind: 'event', id: 'lamp', person, incarnation: 1, sequence, tileId, after, ...content }, 0, false)
    order.drain()
  }
  return { parts, delivered, reach, arrive }
}

test("events are delivered once, in their sender's order, and only in its person's name", () => {
  const { arrive, delivered } = createOrder()
  for (const sequence of [3, 1, 3, 2, 1]) arrive(sequence)
  arrive(4, 'bob')
  expect(delivered).toEqual([1, 2, 3])
})

test('a missing event is fetched from a partner, and passed over after 10 s', () => {
  const { arrive, reach, delivered, parts } = createOrder()
  arrive(2)
  reach(9999)
  expect(parts.eventLog.fetch.mock.calls).toMatchObject([[partner, tileId, { incarnation: 1, sequence: 1 }]])
  expect(delivered).toEqual([])
  reach(10_000)
  arrive(1)
  expect(delivered).toEqual([2])
})

test('an event from before this peer followed its tile is not waited for', () => {
  const { arrive, delivered } = createOrder({ hasFollowed: false })
  arrive(2)
  expect(delivered).toEqual([2])
})

test("an event waits for its object's definition", () => {
  const { arrive, reach, delivered, parts } = createOrder({ known: [] })
  arrive(1)
  expect(delivered).toEqual([])
  parts.store.objects.add('lamp')
  reach(1)
  expect(delivered).toEqual([1])
})
