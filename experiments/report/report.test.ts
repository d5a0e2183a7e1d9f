import { parseXml, XmlElement } from '@rgrove/parse-xml'
import { expect, test } from 'vitest'
import { Histogram } from '../../sim/index.js'
import type { Result } from '../jobs/job.js'
import type { Outcome } from '../jobs/sweep.js'
import { config } from '../scenario/config.js'
import type { Presentation } from '../scenario/presentation.js'
import { draw } from './drawing/draw.js'
import { lookOf } from './drawing/looks.js'
import { scaleOf } from './drawing/scales.js'
import { percent } from './drawing/text.js'
import { figuresOf } from './figures.js'
import { estimate, pooled } from './statistics.js'
import { tablesOf } from './tables.js'

function outcomeOf(swept: Outcome['swept'], ...metrics: Array<Result['metrics']>): Outcome {
  const samples = [1, 2].map(t => ({ t, peers: 9, recall: 1, drift: t, up: 5, links: 1 }))
  const distributions = { drift: Histogram.of([0, 1, 2]).quantiles }
  const runs = metrics.map((one, seed) => ({ seed, metrics: one, samples, distributions, cpuSeconds: 1 }))
  return { swept, config: config.parse({}), runs }
}

const OUTCOMES = ['vorld', 'von', '<own> & "odd"\0.js'].flatMap((protocol, rank) =>
  [10, 1000].map(peers =>
    outcomeOf(
      { protocol, peers },
      ...[1, 0.999, 0.9995].map((recall, seed) => ({
        recall,
        up: peers * 10 ** seed,
        'up.framing': 1,
        ...(rank > 0 && { recoverySeconds: 3, 'own.debt': -seed, 'up.poses': 2 })
      }))
    )
  )
)

function svgsOf(presentation: Presentation, outcomes = OUTCOMES): Record<string, string> {
  return Object.fromEntries(
    figuresOf(presentation, outcomes).map(({ name, charts }) => [name, charts.length > 0 ? draw(charts) : ''])
  )
}

function elementsOf(svg: string): XmlElement[] {
  const within = (one: XmlElement): XmlElement[] => [
    one,
    ...one.children.flatMap(child => (child instanceof XmlElement ? within(child) : []))
  ]
  return within(parseXml(svg).root!)
}

const textsOf = (svg: string): string[] => elementsOf(svg).flatMap(({ name, text }) => (name === 'text' ? text : []))

test("intervals are Student's, within what is possible", () => {
  expect(estimate([1, null, 3])).toEqual({ count: 2, mean: 2, low: -10.706, high: 14.706 })
  // Eleven values with a standard error of 1, where t is 2.228.
  const { high } = estimate(Array.from({ length: 11 }, (_, i) => i))!
  expect(high! - 5).toBeCloseTo(2.228, 2)
  expect(tablesOf(OUTCOMES)['summary.csv']).toMatch(/^vorld,10,recall,3,0.9995,0.998258,1\nvorld,10,up,3,370,0,1730/m)
})

test("the tables have each kind of bytes, at 0 where none was sent, and a protocol's own metrics", () => {
  const [head, first] = tablesOf(OUTCOMES)['results.csv'].split('\n')
  expect(head).toBe('protocol,peers,seed,recall,up,recoverySeconds,own.debt,up.framing,up.poses')
  expect(first).toBe('vorld,10,0,1,10,,,1,0')
})

test('a distribution pools its seeds with equal weight', () => {
  const points = pooled([Histogram.of([1, 1, 1, 1]).quantiles, Histogram.of([1, 5]).quantiles])
  expect([points.findLast(({ x }) => x === 1), points.at(-1)]).toEqual([
    { x: 1, y: 0.75 },
    { x: 5, y: 1 }
  ])
})

test.each([undefined, 'linear', 'log', 'nines'] as const)(
  'the scale %s holds every interval, and no share above 1',
  scale => {
    for (const [means, ends] of [
      [[1, 1], []],
      [[0, 0], []],
      [
        [0.001, 0.5],
        [0, 0.9]
      ],
      [
        [0.999, 1],
        [0.93, 1]
      ]
    ]) {
      const { options, at, ticks } = scaleOf(
        { label: '', isShare: true, base: 0.99, scale },
        { means, ends },
        200,
        false
      )
      const [low, high] = options.domain as number[]
      for (const value of [...means, ...ends].map(at)) expect(value >= low && value <= high).toBe(true)
      expect([low < high, high <= 1, ticks.length > 1]).toEqual([true, true, true])
    }
  }
)

test('99.9% and 100% lie well apart, even beside 40%', () => {
  const outcomes = [0.4, 0.999, 1].map((recall, peers) => outcomeOf({ peers }, { recall }))
  const dots = elementsOf(svgsOf({}, outcomes).recall).filter(({ name }) => name === 'circle')
  const [, nearly, whole] = dots.map(({ attributes }) => Number(attributes.cy))
  expect(nearly - whole).toBeGreaterThan(20)
  expect([0.9999996, 0.99951, 0.5, 1].map(share => percent(share))).toEqual(['99.99996%', '99.951%', '50%', '100%'])
})

test("every plot is well-formed, shows users' text as text, and keeps a protocol's colour", () => {
  const plots = [
    ...['recall', 'up', 'recoverySeconds', 'own.debt'].map(plot => ({ plot })),
    ...['protocol', 'case', 'up'].map(against => ({ plot: 'recoverySeconds', against }))
  ]
  const svgs = svgsOf({ plots })
  expect(Object.keys(svgs)).toEqual(expect.arrayContaining(['up-by-kind', 'recall-over-time', 'drift-distribution']))
  for (const [name, svg] of Object.entries(svgs)) {
    expect(svg, name).not.toMatch(/NaN|undefined|Infinity/)
    expect(textsOf(svg).join(), name).toContain('<own> & "odd"')
    // Vorld has no recovery and no debt, and the others must not move up into its colour.
    const colours = [0, 1, 2, 3].map(rank => svg.includes(lookOf(rank, 0, false).colour))
    expect(colours, name).toEqual([!/^(recovery|own)/.test(name), true, true, false])
  }
})

test('a scenario sets labels, ranges, scales and sizes', () => {
  const {
    up,
    'up-2': again,
    drift
  } = svgsOf({
    labels: { peers: 'people', von: 'Hu et al.', up: 'bytes' },
    plotSize: [300],
    plots: [
      { plot: 'up', title: 'Cost', size: [600, 400], y: { label: 'B/s', scale: 'log', range: [1, 1e6] } },
      { plot: 'up' },
      { plot: 'drift' }
    ]
  })
  expect(textsOf(up)).toEqual(expect.arrayContaining(['Cost', 'people', 'Hu et al.', 'B/s', '1', '100', '1,000,000']))
  expect(textsOf(again)).toContain('bytes')
  expect([up, again].map(svg => parseXml(svg).root!.attributes.width)).toEqual(['600', '300'])
  expect(drift).toBe('')
})

test('the overview sets the plots that ask for it in two columns', () => {
  const plots = ['recall', 'up', 'drift-distribution', 'own.debt'].map((plot, at) => ({ plot, overview: at < 3 }))
  const { root } = parseXml(svgsOf({ plots, plotSize: [300] }).overview)
  expect(root!.attributes.width).toBe('628')
  expect(['neighbours seen', 'upload per peer', 'CDF', 'debt'].map(label => root!.text.includes(label))).toEqual([
    true,
    true,
    true,
    false
  ])
})

test('cases that each change another setting get a row each', () => {
  const outcomes = [{}, { a: 0 }, { b: 0 }].map(swept => outcomeOf({ a: undefined, b: undefined, ...swept }, { up: 7 }))
  const { up } = svgsOf({ labels: { 'b=0': 'no b' } }, outcomes)
  expect(textsOf(up)).toEqual(expect.arrayContaining(['default', 'a 0', 'no b', '7']))
})

test('a plot takes a point for each second of two days', () => {
  const points = Array.from({ length: 2 * 86_400 }, (_, x) => ({ x, y: x % 2 }))
  const series = [{ name: '', look: lookOf(0, 0, false), points }]
  expect(draw([{ form: 'curves', x: { label: 'time (s)' }, y: { label: 'up' }, series }])).not.toContain('NaN')
})
