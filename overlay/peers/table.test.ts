import { expect, test } from 'vitest'
import { createPeerRecord } from '../peer-record.js'
import { Core } from '../core.js'
import { MAX_KNOWN } from '../limits.js'
import { seededRandom } from '../random.js'
import type { OverlayHost } from '../types.js'
import type { PeerTable } from './table.js'

function emptyPeerTable(): PeerTable {
  const key = new Uint8Array(32)
  const fields = { key, person: key, addresses: [], slot: 0, nonce: 0, revision: 0, name: '' }
  const peerRecord = createPeerRecord(fields, () => new Uint8Array(64))
  const rules = { aoi: 50, maxSpeed: 5 }
  return new Core({ rules, peerRecord, position: [0, 0, 0], host: {} as OverlayHost, random: seededRandom(1) })
    .peerTable
}

test.each([0, 1, 2])('of three peers with one short id, none is named by it until only number %i is left', kept => {
  const peerTable = emptyPeerTable()
  const incarnations = [1, 2, 3].map(high => high * 2 ** 24 + 77)
  const records = incarnations.map(incarnation => peerTable.getOrAdd(incarnation)!)
  expect(incarnations.map(incarnation => peerTable.get(incarnation)?.incarnation)).toEqual(incarnations)
  expect(peerTable.byShortId(77)).toBeUndefined()
  records[kept].isBeingDialled = true
  peerTable.sweep()
  expect(peerTable.byShortId(77)).toBe(records[kept])
  expect(incarnations.filter(incarnation => peerTable.get(incarnation))).toEqual([incarnations[kept]])
})

test('a peer table that is full of entries in use turns hearsay away, but not a peer that is here itself', () => {
  const peerTable = emptyPeerTable()
  for (let incarnation = 1; incarnation <= MAX_KNOWN; incarnation++)
    peerTable.getOrAdd(incarnation)!.isBeingDialled = true
  expect(peerTable.getOrAdd(MAX_KNOWN + 1)).toBeUndefined()
  expect(peerTable.getOrAdd(MAX_KNOWN + 1, true)).toBeDefined()
})

test('a full peer table makes room by evicting an entry that is not shown', () => {
  const peerTable = emptyPeerTable()
  for (let incarnation = 1; incarnation <= MAX_KNOWN + 100; incarnation++)
    expect(peerTable.getOrAdd(incarnation)).toBeDefined()
  expect(peerTable.all).toHaveLength(MAX_KNOWN)
})

test('a link that has sent the peer record that it was asked for owes nothing more', () => {
  const peerTable = emptyPeerTable()
  const known = Object.assign(peerTable.getOrAdd(1)!, { peerRecordAskedOf: {} })
  peerTable.takePeerRecord(known, { revision: 0 } as never)
  expect(known.peerRecordAskedOf).toBeUndefined()
})
