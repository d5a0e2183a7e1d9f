import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { format, resolveConfig } from 'prettier'
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { InputError } from '../sim/index.js'
import { namedScenarios, planSweep, readScenario, writeReport } from './index.js'
import type { Executor } from './jobs/job.js'
import { Pool } from './jobs/pool.js'
import { runJob } from './jobs/run.js'
import { SCENARIO } from './scenario/schema.js'

const folder = mkdtempSync(join(tmpdir(), 'vorld-experiment-'))
afterAll(() => rmSync(folder, { recursive: true }))

function scenarioOf(text: string | Uint8Array, isQuick = false) {
  writeFileSync(join(folder, 'own.yaml'), text)
  return readScenario(join(folder, 'own.yaml'), isQuick)
}

const inProcess: Executor = async (jobs, onResult) => {
  for (const job of jobs) onResult(job, await runJob(job, () => {}))
}

describe('scenarios', () => {
  test('the shipped schema is current; vitest --update rewrites it', async () => {
    const shipped = 'scenarios/scenario.schema.json'
    const style = { ...(await resolveConfig(shipped)), filepath: shipped }
    await expect(await format(JSON.stringify(SCENARIO), style)).toMatchFileSnapshot(`../${shipped}`)
  })

  test('every named one can be planned, whole and quick', async () => {
    expect(namedScenarios()).toHaveLength(15)
    for (const name of namedScenarios())
      for (const isQuick of [false, true])
        expect((await planSweep(readScenario(name, isQuick), join(folder, name), 'code')).open.length).toBeGreaterThan(
          ['swarm', 'models'].includes(name) ? 0 : 3
        )
  })

  test('JSON may name its schema, and is told how to sweep a setting of a group', () => {
    const json = (sweep: object): string => JSON.stringify({ $schema: 'scenario.schema.json', sweep }, null, '\t')
    expect(scenarioOf(json({ 'network.loss': [0, 0.1] })).cases.map(({ config }) => config.network.loss)).toEqual([
      0, 0.1
    ])
    expect(() => scenarioOf(json({ network: { loss: [0, 0.1] } }))).toThrow('in full, as in "network.loss"')
  })

  test('a list of grids is their union, and quick replaces only what it names', () => {
    const text = `
      network: { loss: 0.1, jitter: 5 }
      seeds: [7, 9]
      sweep:
        - { peers: [10, 20], network.latency: [[5], [5, 9]] }
        - { peers: [10, 30], network.latency: [[5]] }
      quick: { network: { loss: 0 }, sweep: { peers: [3] } }`
    const { cases, seeds } = scenarioOf(text)
    expect(seeds).toEqual([7, 9])
    expect(cases.map(({ swept }) => Object.values(swept).join())).toEqual(['10,5', '10,5,9', '20,5', '20,5,9', '30,5'])
    expect(scenarioOf(text, true).cases).toMatchObject([{ config: { peers: 3, network: { loss: 0, jitter: 5 } } }])
  })

  test('swept files go by their names, with as many folders as tell them apart', () => {
    const namesOf = (files: string): unknown[] =>
      scenarioOf(`sweep: { movement.file: [${files}] }`).cases.map(({ swept }) => swept['movement.file'])
    expect(namesOf('may/a.csv, may/b.csv')).toEqual(['a.csv', 'b.csv'])
    expect(namesOf('all/may/a.csv, all/june/a.csv')).toEqual(['may/a.csv', 'june/a.csv'])
  })

  test('UTF-16, CRLF, capitals and an empty heading read like a clean file', () => {
    const odd = Buffer.from('\uFEFFPeers: 12\r\nnetwork:\r\nMovement:\r\n  model: Flock\r\n', 'utf16le')
    expect(scenarioOf(odd).cases).toEqual(scenarioOf('peers: 12\nmovement: { model: flock }').cases)
  })

  test.each([
    ['', 'is empty'],
    ['peers: 10\npeeers: 5', 'own.yaml:2:1: A scenario has no key "peeers". Did you mean "peers"?'],
    ['network: { loss: 10 }', '"loss" must be a number from 0 to 0.9'],
    ['sweep: { network.los: [0] }', 'Did you mean "network.loss"?'],
    ['sweep: { crash.share: [0.5] }', 'leaves crash.at without a value'],
    ['vorld: 2\nnovelty: 1', 'Upgrade Vorld'],
    ['seeds: 1000\nsweep: { peers: [1,2,3,4,5,6,7,8,9,10,11], duration: [1,2,3,4,5,6,7,8,9,10] }', 'limit is 100000'],
    ['sweep: { duration: [30, 5] }\ncrash: { at: 9 }', 'with duration 5: a crash at 9 s would do nothing'],
    ['protocol: grid\nparameters: { side: 40 }', 'has 1 to 1024, not 1600'],
    ['protocol: ring\nworld: { size: 200000 }', 'at most 160000 m square'],
    ['run: physics\nsweep: { protocol: [vorld, von] }', 'with protocol von: only vorld can run physics'],
    ['plots: [recal]', 'There is no plot "recal". Did you mean "recall"?'],
    ['against: peers', '"against" must be a swept setting'],
    ['plots: [{ plot: up, y: { scale: nines } }]', 'y is no share'],
    ['plots: [{ plot: up, x: { range: [5, 1] } }]', 'the range of x must rise'],
    ['plots: [{ plot: recall, y: { range: [90, 100] } }]', 'lies within [0, 1]'],
    ['protocol: ring\nobjects: { count: 5 }', 'only vorld has objects'],
    ['parameters: { threshold: 1 }', 'no parameter threshold; it has looseness']
  ])('%j is refused before any run', async (text, message) => {
    const planning = (async () => planSweep(scenarioOf(text), folder, 'code'))()
    await expect(planning).rejects.toThrow(InputError)
    await expect(planning).rejects.toThrow(message)
  })
})

test('a sweep goes on from its saved runs, and repeats those whose format, code or trace has changed', async () => {
  const [out, trace] = [join(folder, 'out'), join(folder, '=walk.csv')]
  writeFileSync(trace, 't,id,x,z\n0,a,0,0\n0,b,9,0\n8,a,8,0\n8,b,9,4\n')
  const scenario = scenarioOf(
    'title: <b>Walk</b>\nseeds: 2\nsweep: { movement.file: ["=walk.csv"], protocol: [vorld, von] }'
  )
  const stopped: Executor = (jobs, onResult) =>
    inProcess(jobs.slice(0, 3), onResult).then(() => Promise.reject(new Error('stop')))
  await expect((await planSweep(scenario, out, 'code')).run(stopped, () => {})).rejects.toThrow('stop')
  const rest = await planSweep(scenario, out, 'code')
  expect([rest.jobs.length, rest.open.length]).toEqual([4, 1])
  writeReport(out, scenario, await rest.run(inProcess, () => {}), 'code')
  const rows = readFileSync(join(out, 'results.csv'), 'utf8').trim().split('\n')
  expect(rows.map(row => row.split(',', 4).join())).toEqual([
    'movement.file,protocol,seed,recall',
    ...['vorld,1', 'vorld,2', 'von,1', 'von,2'].map(run => `"'=walk.csv",${run},1`)
  ])
  expect(readFileSync(join(out, 'report.html'), 'utf8')).not.toContain('<b>')
  expect(readFileSync(join(out, 'plots/drift.svg'), 'utf8')).not.toMatch(/NaN|undefined/)
  const saved = join(out, 'runs', `${rest.jobs[0].id}.json`)
  writeFileSync(saved, readFileSync(saved, 'utf8').replace('{"vorld":1,', '{"vorld":2,'))
  expect((await planSweep(scenario, out, 'code')).open).toEqual([rest.jobs[0]])
  expect((await planSweep(scenario, out, 'other code')).open).toHaveLength(4)
  writeFileSync(trace, 't,id,x,z\n0,a,0,0\n8,a,7,0\n')
  expect((await planSweep(scenario, out, 'code')).open).toHaveLength(4)
})

describe('a protocol that is made of several files', () => {
  const files = {
    'main.mjs': `
      import { tickMs } from './lib/rate.mjs'
      import './old.cjs'
      import 'library'
      await import('./' + 'late.mjs')
      const createPeer = host => ({
        join: () => host.placed(0),
        tick: () => host.multicast(0, { type: 0 }),
        receive() {},
        look: () => []
      })
      export default { parameters: { tickMs }, createPeer }`,
    'lib/rate.mjs': "export { tickMs } from '../deep.mjs'",
    'deep.mjs': 'export const tickMs = 100',
    'late.mjs': '',
    'old.cjs': "require('./table.json')",
    'table.json': '[1]',
    'node_modules/library/index.js': ''
  }
  const write = (name: string, text: string): void => {
    mkdirSync(dirname(join(folder, 'parts', name)), { recursive: true })
    writeFileSync(join(folder, 'parts', name), text)
  }
  const plan = () =>
    planSweep(scenarioOf('protocol: parts/main.mjs\npeers: 2\nduration: 4\nseeds: 1'), join(folder, 'parted'), 'code')
  beforeEach(() => Object.entries(files).forEach(([name, text]) => write(name, text)))

  test('is run again when any of them has changed, and only then', async () => {
    await (await plan()).run(inProcess, () => {})
    for (const [name, text] of Object.entries(files)) {
      write(name, `${text}\n`)
      expect((await plan()).open, name).toHaveLength(1)
      write(name, text)
    }
    write('notes.mjs', '')
    expect((await plan()).open).toHaveLength(0)
  })

  test('is loaded afresh by a worker that has run it before', async () => {
    const pool = new Pool()
    onTestFinished(() => pool.close())
    const framesOf = async () => (await pool.run((await plan()).jobs[0])).metrics.frames
    expect(await framesOf()).toBe(10)
    write('deep.mjs', 'export const tickMs = 200')
    expect(await framesOf()).toBe(5)
  })
})

test('objects are seen and up to date, but not across a partition; and looser reckoning trades error for bytes', async () => {
  const metricsOf = async (text: string) => {
    const sweep = await planSweep(scenarioOf(`peers: 8\nduration: 18\nseeds: 1\n${text}`), join(folder, 'few'), 'code')
    return (await sweep.run(inProcess, () => {})).map(({ runs }) => runs[0].metrics)
  }
  const [whole, split] = await metricsOf(
    'objects: { count: 12, editsPerSecond: 6 }\npartition: { from: 1, to: 99 }\nsweep: { partition.from: [17.9, 9] }'
  )
  expect([whole.objectRecall! > 0.99, split.objectRecall! < 0.9]).toEqual([true, true])
  const [tight, loose] = await metricsOf('sweep: { parameters.looseness: [0.25, 4] }')
  expect([tight.up! > loose.up!, 2 * tight.drift! < loose.drift!]).toEqual([true, true])
})
