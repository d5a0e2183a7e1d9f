import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { setUp } from '../jobs/setup.js'
import { planSweep } from '../jobs/sweep.js'
import { readScenario, type Scenario } from './read.js'

const folder = mkdtempSync(join(tmpdir(), 'vorld-networks-'))
afterAll(() => rmSync(folder, { recursive: true }))

function scenarioOf(text: string): Scenario {
  writeFileSync(join(folder, 'own.yaml'), text)
  return readScenario(join(folder, 'own.yaml'), false)
}

test("latencies are swept, and a file's content counts in the ids of its runs alone", async () => {
  const scenario = scenarioOf('seeds: 1\nsweep: { network.latency: [[5, 9], Cities, rtt.csv] }')
  const idsWith = async (matrix: string): Promise<string[]> => {
    writeFileSync(join(folder, 'rtt.csv'), matrix)
    return (await planSweep(scenario, folder, 'code')).jobs.map(({ id }) => id)
  }
  const [before, after] = [await idsWith('0,40\n40,0'), await idsWith('0,60\n60,0')]
  expect(scenario.cases.map(({ swept }) => swept['network.latency'])).toEqual([[5, 9], 'cities', 'rtt.csv'])
  expect(before.map((id, at) => id === after[at])).toEqual([true, true, false])
  expect([...(await setUp(scenario.cases[2].config, 1)).options.settings!.places!.oneWayMs]).toEqual([5, 30, 30, 5])
  await expect(idsWith('0,60\n60,x')).rejects.toThrow(/with network.latency rtt.csv: .*line 2: cell 2 is "x"/)
})

test('classes of link and schedules of arrivals are swept under names', async () => {
  const { cases } = scenarioOf(`
    peers: 1
    sweep:
      network.access: [3G, [{ name: weak, up: 9000 }, { up: 50000, share: 3 }]]
      churn.arrivals: [0, [{ at: 5, rate: 2 }]]`)
  expect(cases.map(({ swept }) => Object.values(swept).join(', '))).toEqual([
    '3g, 0',
    '3g, at 5 rate 2',
    'weak + share 3 up 50000, 0',
    'weak + share 3 up 50000, at 5 rate 2'
  ])
  const [first, last] = await Promise.all([cases[0], cases[3]].map(({ config }) => setUp(config, 1)))
  expect([first, last].map(({ options }) => options.settings!.access!.map(({ up }) => up))).toEqual([
    [48_000],
    [9000, 50_000]
  ])
  expect([first.movement.ids.length, last.movement.ids.length > 30]).toEqual([1, true])
})

test.each([
  ['network: { latency: 50 }', 'is a list, as in [50]'],
  ['network: { access: hom }', 'Did you mean "home"?'],
  ['network: { access: [{ up: 1 }] }', '"up" must be a number from 100'],
  ['run: physics\nnetwork: { access: home }', 'run: physics has a network of its own']
])('%j is refused', (text, cause) => expect(() => scenarioOf(text)).toThrow(cause))
