import { expect, test } from 'vitest'
import { readScenario } from '../scenario/read.js'
import { Member } from './members.js'
import { Meter } from './meter.js'
import { playable } from './plan.js'

test('flags take the place of swept settings, and cases of other protocols are left out with a word', () => {
  const { cases, seeds } = readScenario('scale', false, { peers: 40, seeds: [9], duration: undefined })
  const warnings: string[] = []
  const kept = playable(cases, text => warnings.push(text))
  expect(kept.map(({ config, swept }) => [config.peers, config.duration, swept])).toEqual([
    [40, 40, { protocol: 'vorld' }]
  ])
  expect([seeds, warnings]).toEqual([[9], ['7 cases are left out, since they have another protocol']])
})

test('rates are of the measured seconds in which a peer reported', () => {
  const [ada, bo] = [0, 1].map(agent => new Member(agent, 0, { atMs: 0, position: [0, 0, 0], velocity: [0, 0, 0] }))
  const report = (member: Member, up: number, links: number): Member => {
    const counters = { up, down: 0, framesUp: up / 10, framesDown: 0, gossipUp: 0, dials: 0 }
    return Object.assign(member, { observation: { position: [0, 0, 0], links, counters } })
  }
  const meter = new Meter()
  expect(meter.sample([report(ada, 5000, 9), bo], false)).toEqual({ up: 2500, links: 4.5 })
  meter.sample([report(ada, 5100, 1), bo], true)
  meter.sample([report(ada, 5200, 1), report(bo, 400, 4)], true)
  expect(meter.metrics).toMatchObject({ up: 200, upMax: 400, frames: 20, upWithHeaders: 2920, links: 2, linksMax: 4 })
})
