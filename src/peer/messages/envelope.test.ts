import { expect, test } from 'vitest'
import { MAX_PAYLOAD_BYTES, type Delivery } from '../../../overlay/index.js'
import { personFrom } from '../../identity/keys.js'
import { PeerRecords } from '../driver/peer-records.js'
import { MAX_MESSAGE_BYTES, encodeMessage, decodeMessage, type Message } from './envelope.js'
import { createInbox, PATIENCE } from './inbox.js'

const world = new Uint8Array(20).fill(1)
const person = personFrom(new Uint8Array(32).fill(2))
const contact = { key: new Uint8Array(32), addresses: Array.from({ length: 6 }, () => new Uint8Array(64)) }
const peerRecords = new PeerRecords(world, person, { ...contact, slot: 0, name: 'n'.repeat(128), outfit: '' })
const message: Message = { kind: 'bytes', sequence: 3, body: Uint8Array.of(1, 2, 3) }
const sealing = { world, person, peerRecord: peerRecords.own, scope: 'peer', to: 77, withPeerRecord: true } as const
const reading = { world, ownIncarnation: 77, readPeerRecord: peerRecords.read }
const delivery: Delivery = {
  scope: 'peer',
  from: peerRecords.own.incarnation,
  peerRecord: undefined,
  origin: [0, 0],
  hops: 1,
  payload: encodeMessage(message, sealing)
}

test("a stranger's message is verified by the peer record inside it, and the largest fits the overlay", () => {
  expect(decodeMessage(delivery, reading)).toEqual({ message, peerRecord: peerRecords.own })
  expect(encodeMessage({ ...message, body: new Uint8Array(MAX_MESSAGE_BYTES) }, sealing).length).toBeLessThanOrEqual(
    MAX_PAYLOAD_BYTES
  )
})

test('a message that was altered, cut, redirected or signed by another is dropped', () => {
  const { payload } = delivery
  for (let index = 0; index < payload.length; index++) {
    expect(decodeMessage({ ...delivery, payload: payload.with(index, payload[index] ^ 1) }, reading)).toBeUndefined()
    expect(decodeMessage({ ...delivery, payload: payload.subarray(0, index) }, reading)).toBeUndefined()
  }
  const forged = encodeMessage(message, { ...sealing, person: personFrom(new Uint8Array(32).fill(3)) })
  expect(decodeMessage({ ...delivery, payload: forged }, reading)).toBeUndefined()
  expect(decodeMessage({ ...delivery, scope: 'range' }, reading)).toBeUndefined()
  expect(decodeMessage({ ...delivery, from: 5 }, reading)).toBeUndefined()
  expect(decodeMessage(delivery, { ...reading, ownIncarnation: 78 })).toBeUndefined()
  expect(
    decodeMessage({ ...delivery, peerRecord: peerRecords.own }, { ...reading, world: new Uint8Array(20) })
  ).toBeUndefined()
})

test('a peer record is good in its own world only', () => {
  expect(
    new PeerRecords(new Uint8Array(20), person, { ...contact, slot: 0, name: 'n', outfit: '' }).read(
      peerRecords.own.bytes
    )
  ).toBeUndefined()
})

test('each message is admitted once, in any order', () => {
  const admit = createInbox()
  const sequences = [0, 2, 1, 2, 0, 4e9, 3, 4e9 - 1, 4e9]
  const admitted = sequences.filter(sequence => admit(0, 1, { ...message, sequence }) === 'admitted')
  expect(admitted).toEqual([0, 2, 1, 4e9, 4e9 - 1])
  expect(admit(0, 2, { ...message, sequence: 0 })).toBe('admitted')
})

test("a sender's flood is cut to the rate, and others are still heard", () => {
  const admit = createInbox()
  const chat = (now: number, incarnation: number, sequence: number): boolean =>
    admit(now, incarnation, { ...message, kind: 'chat', sequence }) === 'admitted'
  expect(Array.from({ length: 100 }, (_, sequence) => chat(0, 1, sequence)).filter(Boolean)).toHaveLength(40)
  expect([chat(0, 2, 0), chat(500, 1, 100), chat(500, 1, 101)]).toEqual([true, true, false])
})

test("only a flood on the sender's own link is held against it", () => {
  const admit = createInbox()
  const floods = (incarnation: number, isFirstHand: boolean): number =>
    Array.from({ length: 1000 }, (_, sequence) =>
      admit(0, incarnation, { ...message, kind: 'chat', sequence }, isFirstHand)
    ).filter(admission => admission === 'flood').length
  expect([floods(1, false), floods(2, true)]).toEqual([0, 1000 - 40 - PATIENCE])
})
