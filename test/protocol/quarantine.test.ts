import { expect, test } from 'vitest'
import { MAX_QUARANTINED, QUARANTINE_MS } from '../../overlay/index.js'
import { PeerRecords } from '../../sim/models/peer-records.js'
import { checkSettled, createSimulation } from '../../sim/index.js'
import { populate, sighting } from './scenes.js'

test('a quarantined peer is dropped and hidden, also after its restart, and taken back in time', () => {
  const sim = createSimulation({ seed: 1 })
  const [judge, first] = populate(sim, 3, 20)
  judge.overlay.quarantine(judge.now, first.peerRecord, 'flood')
  judge.overlay.quarantine(judge.now, first.peerRecord, 'flood')
  expect(judge.offences).toEqual([{ offence: 'flood', peerRecord: first.peerRecord, key: first.peerRecord.key }])
  const second = sim.restart(first)
  sim.runFor(20_000)
  expect([judge.overlay.isQuarantined(second.peerRecord), judge.linked, sighting(judge, second)]).toEqual([
    true,
    ['2'],
    undefined
  ])
  sim.runFor(QUARANTINE_MS + 60_000)
  expect(checkSettled(sim)).toEqual([])
})

test("quarantining a peer record that bears another peer's key leaves that peer alone", () => {
  const sim = createSimulation({ seed: 1 })
  const [judge, innocent] = populate(sim, 2, 20)
  judge.overlay.quarantine(
    judge.now,
    { ...new PeerRecords(() => 0.5).first(9, 'Framer'), key: innocent.peerRecord.key },
    'forgery'
  )
  sim.restart(innocent)
  sim.runFor(10_000)
  expect(judge.linked).toEqual(['1'])
})

test('a banned person gets no link and is not shown, until the ban is lifted', () => {
  const sim = createSimulation({ seed: 1 })
  const [judge, banned] = populate(sim, 3, 20)
  judge.overlay.setBanned(judge.now, new Set([banned.peerRecord.id]))
  sim.runFor(90_000)
  expect([judge.linked, sighting(judge, banned)]).toEqual([['2'], undefined])
  expect(judge.offences.map(({ offence }) => offence)).toEqual(['banned'])
  judge.overlay.setBanned(judge.now, new Set())
  expect(sighting(judge, banned)).toBeDefined()
  sim.runFor(70_000)
  expect(checkSettled(sim)).toEqual([])
})

test('beyond the bound, the oldest offender is released', () => {
  const judge = createSimulation({ seed: 1 }).add([0, 0, 0])
  const peerRecords = Array.from({ length: MAX_QUARANTINED + 1 }, (_, i) => ({
    ...judge.peerRecord,
    incarnation: i,
    id: `person${i}`
  }))
  for (const peerRecord of peerRecords) judge.overlay.quarantine(judge.now, peerRecord, 'flood')
  expect(peerRecords.filter(peerRecord => !judge.overlay.isQuarantined(peerRecord))).toEqual([peerRecords[0]])
})
