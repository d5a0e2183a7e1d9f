// Pooled objects are reused, so a reference that outlived its object would now lead to a stranger.
import { expect, test } from 'vitest'
import type { Core } from '../../overlay/core.js'
import { Link } from '../../overlay/links/link.js'
import { KnownPeer } from '../../overlay/peers/known.js'
import { Report } from '../../overlay/reports/report.js'
import { createSimulation, type SimulatedPeer } from '../../sim/index.js'
import { oneOf, streamFor } from '../../sim/kernel/random.js'
import { populate, SEEDS } from './scenes.js'

const coreOf = ({ overlay }: SimulatedPeer) => Reflect.get(overlay, 'core') as Core

function faultsOf({ links, peerTable, linkLists, self }: Core): string[] {
  const faults: string[] = []
  const demand = (holds: boolean, what: string) => holds || faults.push(what)
  for (const link of links.active) {
    for (const known of peerTable.all) {
      const isListed = link.neighbourShortIds.includes(known.shortId) && peerTable.byShortId(known.shortId) === known
      demand(linkLists.has(link, known) === isListed, 'a bit differs from the list')
      demand(known.sources.includes(link) === link.bindings.includes(known), 'a source does not tell of its peer')
    }
    for (const report of link.reports) {
      demand(report.link === link && report.subject.reports.includes(report), 'a report has strayed')
      demand(report.subject === self || peerTable.all.includes(report.subject), 'a report is of nobody')
    }
  }
  for (const known of [self, ...peerTable.all]) {
    const isSound = (report: Report) => report.subject === known && report.link.reports.includes(report)
    demand(known.reports.every(isSound), "a record holds another's report")
    const introduced = known.introducer?.introduced
    demand(introduced === undefined || introduced > 0, 'an introducer has become another link')
  }
  return faults
}

test.each(SEEDS)('through crashes, leaves and jumps, all references stay true (seed %i)', seed => {
  const sim = createSimulation({ seed })
  const random = streamFor(seed, 'records')
  const anywhere = (): [number, number, number] => [250 * random(), 0, 250 * random()]
  const [veteran] = populate(sim, 30, 250)
  const ids = new Map<Link, Set<number>>()
  for (let step = 0; step < 100; step++) {
    const peer = oneOf(random, sim.peers.slice(1))
    if (step % 5 === 0) sim.teleport(veteran, anywhere())
    if (step % 4 === 0) {
      sim[random() < 0.5 ? 'crash' : 'leave'](peer)
      sim.add(anywhere())
    }
    sim.runFor(300)
    expect(sim.peers.flatMap(one => faultsOf(coreOf(one)))).toEqual([])
    for (const link of coreOf(veteran).links.all) ids.set(link, (ids.get(link) ?? new Set()).add(link.id))
  }
  expect(Math.max(...[...ids.values()].map(({ size }) => size))).toBeGreaterThan(2)
})

test('a reused object becomes just like a new one', () => {
  const sim = createSimulation({ seed: 1 })
  const { links, peerTable, self } = coreOf(populate(sim, 8, 60)[0])
  const [link, known, report] = [links.active[0], peerTable.all[0], self.reports[0]]
  const newReport = () => new Report(links.active[1], peerTable.all[1], 5)
  report.become(newReport())
  expect(report).toEqual(newReport())
  known.reports = []
  known.become(new KnownPeer(77))
  expect(known).toEqual(new KnownPeer(77))
  const newLink = () => new Link(999, 3, new Uint8Array(32), true, 'dialling', 12)
  link.become(newLink())
  expect(Object.assign({}, link, { alone: link.alone[0] === link })).toEqual(
    Object.assign({}, newLink(), { alone: true })
  )
})
