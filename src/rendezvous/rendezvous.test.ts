// One rendezvous alone, against a scripted relay. test/protocol/rendezvous.test.ts has whole worlds.
import { expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import { decode, encode } from '../wire/schema.js'
import { message, type Hello, type Message } from './messages.js'
import type { Standing } from './posts.js'
import { Rendezvous } from './rendezvous.js'

const keyOf = (byte: number): Uint8Array => new Uint8Array(32).fill(byte)
const ALONE: Standing = { site: [0, 0], posts: 15, isPlaced: true, known: 0, knows: () => false }

function helloFrom(byte: number, more: Partial<Hello> = {}): Hello {
  const fields = { ticket: byte, echoes: [], isSeeking: false, posts: 15, x: 0, z: 0, revision: 2, settings: undefined }
  return { kind: 'hello', key: keyOf(byte), ...fields, ...more }
}

function start(standing?: Standing) {
  const did = { said: [] as Array<Hello & { relay: string }>, dialled: [] as number[], offers: 0, desertedAt: NaN }
  let now = 0
  const rendezvous = new Rendezvous(now, {
    key: keyOf(5),
    goal: [100, 0],
    relays: ['a', 'b'],
    random: seededRandom(1),
    host: {
      standing: () => standing,
      settings: () => ({ revision: 2, bytes: Uint8Array.of(42) }),
      heardSettings() {},
      listen() {},
      publish: (relay, bytes) => did.said.push({ ...(decode(message, bytes) as Hello), relay }),
      dial: ({ key }) => did.dialled.push(key[0]),
      offered: () => did.offers++,
      answered() {},
      deserted: () => (did.desertedAt = now)
    }
  })
  const run = (ms: number): void => {
    const end = now + ms
    while (rendezvous.deadline <= end) rendezvous.advance((now = Math.max(now, rendezvous.deadline)))
    now = end
  }
  const hear = (said: Message, relay = 'a'): void => {
    rendezvous.received(now, relay, encode(message, said))
    run(0)
  }
  run(100)
  rendezvous.ready(now, 'a')
  run(0)
  return { rendezvous, did, run, hear, ticket: did.said[0].ticket }
}

test('a seeker dials the nearest who echoes its ticket, then the next, and never a recording', () => {
  const { did, run, hear, ticket } = start()
  hear(helloFrom(1, { x: 100 }))
  hear(helloFrom(2, { x: -500, echoes: [ticket] }))
  hear(helloFrom(3, { x: 300, echoes: [ticket] }))
  run(1000)
  expect(did.dialled).toEqual([3])
  run(20_000)
  expect([did.dialled, did.desertedAt]).toEqual([[3, 2], 8000])
})

test('a seeker repeats its hello at once for the one who began the world, and for nobody else', () => {
  const { did, run, hear } = start()
  for (const byte of [2, 1]) hear(helloFrom(byte, { isSeeking: true }))
  for (const byte of [1, 2, 3]) {
    run(100)
    hear(helloFrom(byte))
  }
  expect([did.said.length, did.dialled]).toEqual([2, []])
})

test('a seeker waits for a silent relay, but not for one that has failed', () => {
  const [patient, quick] = [start(), start()]
  quick.rendezvous.failed(100, 'b')
  for (const { run } of [patient, quick]) run(10_000)
  expect([patient.did.desertedAt, quick.did.desertedAt]).toEqual([3000, 900])
})

test('an offer is answered only while its ticket is current', () => {
  const { did, run, hear, ticket } = start(ALONE)
  const offer = (ticket: number): void => hear({ kind: 'offer', ticket, signal: Uint8Array.of(1) })
  offer(ticket + 1)
  offer(ticket)
  run(600_000)
  offer(ticket)
  expect(did.offers).toBe(1)
})

test('a relay that replays seekers and offers gets few replies, and leaves another relay its own', () => {
  const { rendezvous, did, run, hear, ticket } = start(ALONE)
  rendezvous.ready(100, 'b')
  for (let i = 0; i < 1000; i++) {
    hear(helloFrom(9, { isSeeking: true, ticket: i }))
    hear({ kind: 'offer', ticket, signal: Uint8Array.of(1) })
    run(5)
  }
  expect(did.said.filter(({ relay }) => relay === 'a').length).toBeLessThan(20)
  const { offers } = did
  expect(offers).toBeLessThan(60)
  hear(helloFrom(7, { isSeeking: true, revision: 1 }), 'b')
  expect(did.said.at(-1)).toMatchObject({ relay: 'b', echoes: [7], settings: Uint8Array.of(42) })
  hear({ kind: 'offer', ticket, signal: Uint8Array.of(1) }, 'b')
  expect(did.offers).toBe(offers + 1)
})

test('of two partitions only the later key dials, and a neighbour or the holder of another post is left alone', () => {
  const { did, run, hear, ticket } = start({ ...ALONE, posts: 1, knows: key => key[0] === 2 })
  for (const hello of [helloFrom(9), helloFrom(2), helloFrom(3, { posts: 2 }), helloFrom(1)])
    hear({ ...hello, echoes: [ticket] })
  run(10_000)
  expect(did.dialled).toEqual([1])
})
