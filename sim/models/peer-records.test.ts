import { expect, test } from 'vitest'
import { PeerRecords, indexOfKey } from './peer-records.js'
import { streamFor } from '../kernel/random.js'

test('equal bytes give the very peer record that was issued, and altered bytes give none', () => {
  const peerRecords = new PeerRecords(streamFor(1, 'cards'))
  const peerRecord = peerRecords.first(70_000, 'Ada')
  expect(indexOfKey(peerRecord.key)).toBe(70_000)
  expect(peerRecord.bytes.length).toBeGreaterThan(200)
  expect(peerRecords.read(peerRecord.bytes.slice())).toBe(peerRecord)
  expect(peerRecords.read(peerRecord.bytes.map((byte, i) => (i === 40 ? byte ^ 1 : byte)))).toBeUndefined()
  expect(peerRecords.read(new Uint8Array(2))).toBeUndefined()
})

test('a restart keeps the id under a new incarnation id, and a new name keeps the incarnation id under a new fingerprint', () => {
  const peerRecords = new PeerRecords(streamFor(1, 'cards'))
  const peerRecord = peerRecords.first(0, 'Ada')
  const [restarted, renamed] = [peerRecords.restarted(peerRecord), peerRecords.renamed(peerRecord, 'Grace')]
  expect([restarted.id, restarted.key]).toEqual([peerRecord.id, peerRecord.key])
  expect(restarted.incarnation).not.toBe(peerRecord.incarnation)
  expect([renamed.incarnation, renamed.revision]).toEqual([peerRecord.incarnation, 1])
  expect(renamed.fingerprint).not.toBe(peerRecord.fingerprint)
})
