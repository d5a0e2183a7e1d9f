import { expect, test } from 'vitest'
import { createCard } from '../card.js'
import { Core } from '../core.js'
import { MAX_KNOWN } from '../limits.js'
import { seededRandom } from '../random.js'
import type { OverlayHost } from '../types.js'
import type { Roster } from './roster.js'

function emptyRoster(): Roster {
  const key = new Uint8Array(32)
  const fields = { key, person: key, addresses: [], seat: 0, incarnation: 0, revision: 0, name: '' }
  const card = createCard(fields, () => new Uint8Array(64))
  const rules = { aoi: 50, maxSpeed: 5 }
  return new Core({ rules, card, position: [0, 0, 0], host: {} as OverlayHost, random: seededRandom(1) }).roster
}

test.each([0, 1, 2])('of three peers with one stub, none is named by it until only number %i is left', kept => {
  const roster = emptyRoster()
  const tags = [1, 2, 3].map(high => high * 2 ** 24 + 77)
  const records = tags.map(tag => roster.meet(tag)!)
  expect(tags.map(tag => roster.get(tag)?.tag)).toEqual(tags)
  expect(roster.byStub(77)).toBeUndefined()
  records[kept].isBeingDialled = true
  roster.sweep()
  expect(roster.byStub(77)).toBe(records[kept])
  expect(tags.filter(tag => roster.get(tag))).toEqual([tags[kept]])
})

test('a roster that is full of records in use turns hearsay away, but not a peer that is here itself', () => {
  const roster = emptyRoster()
  for (let tag = 1; tag <= MAX_KNOWN; tag++) roster.meet(tag)!.isBeingDialled = true
  expect(roster.meet(MAX_KNOWN + 1)).toBeUndefined()
  expect(roster.meet(MAX_KNOWN + 1, true)).toBeDefined()
})

test('a full roster makes room by dropping a record that shows nobody', () => {
  const roster = emptyRoster()
  for (let tag = 1; tag <= MAX_KNOWN + 100; tag++) expect(roster.meet(tag)).toBeDefined()
  expect(roster.all).toHaveLength(MAX_KNOWN)
})
