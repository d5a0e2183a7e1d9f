import { expect, test } from 'vitest'
import { createPeerRecord } from '../peer-record.js'
import { Core } from '../core.js'
import { MAX_KNOWN } from '../limits.js'
import { seededRandom } from '../random.js'
import type { OverlayHost } from '../types.js'
import type { Roster } from './roster.js'

function emptyRoster(): Roster {
  const key = new Uint8Array(32)
  const fields = { key, person: key, addresses: [], slot: 0, nonce: 0, revision: 0, name: '' }
  const peerRecord = createPeerRecord(fields, () => new Uint8Array(64))
  const rules = { aoi: 50, maxSpeed: 5 }
  return new Core({ rules, peerRecord, position: [0, 0, 0], host: {} as OverlayHost, random: seededRandom(1) }).roster
}

test.each([0, 1, 2])('of three peers with one short id, none is named by it until only number %i is left', kept => {
  const roster = emptyRoster()
  const incarnations = [1, 2, 3].map(high => high * 2 ** 24 + 77)
  const records = incarnations.map(incarnation => roster.meet(incarnation)!)
  expect(incarnations.map(incarnation => roster.get(incarnation)?.incarnation)).toEqual(incarnations)
  expect(roster.byShortId(77)).toBeUndefined()
  records[kept].isBeingDialled = true
  roster.sweep()
  expect(roster.byShortId(77)).toBe(records[kept])
  expect(incarnations.filter(incarnation => roster.get(incarnation))).toEqual([incarnations[kept]])
})

test('a roster that is full of records in use turns hearsay away, but not a peer that is here itself', () => {
  const roster = emptyRoster()
  for (let incarnation = 1; incarnation <= MAX_KNOWN; incarnation++) roster.meet(incarnation)!.isBeingDialled = true
  expect(roster.meet(MAX_KNOWN + 1)).toBeUndefined()
  expect(roster.meet(MAX_KNOWN + 1, true)).toBeDefined()
})

test('a full roster makes room by dropping a record that shows nobody', () => {
  const roster = emptyRoster()
  for (let incarnation = 1; incarnation <= MAX_KNOWN + 100; incarnation++)
    expect(roster.meet(incarnation)).toBeDefined()
  expect(roster.all).toHaveLength(MAX_KNOWN)
})
