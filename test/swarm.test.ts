// The built command, with real peers in real processes.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { enterWorld } from '../src/index.js'
import { Running, scratchFolder, vorld, VORLD } from './processes.js'

function scenario(text: string): string[] {
  const folder = scratchFolder()
  writeFileSync(join(folder, 'own.yaml'), text)
  return [join(folder, 'own.yaml'), '--out', join(folder, 'out')]
}

test('real peers and their simulation are scored alike, in one report', { tags: 'long' }, async () => {
  const args = scenario('duration: 20\nmeasureFrom: 15\nworld: { size: 30 }\nobjects: { count: 6, editsPerSecond: 2 }')
  const { code, stdout } = await vorld('swarm', ...args, '--peers', '3', '--seed', '7', '--processes', '2', '--json')
  expect(code).toBe(0)
  const { cases, report } = JSON.parse(stdout)
  expect(cases.map(({ settings }: { settings: unknown }) => settings)).toEqual([
    { nodes: 'real' },
    { nodes: 'simulated' }
  ])
  for (const { metrics } of cases) {
    expect(metrics).toMatchObject({ linksMax: 2, unfinishedJoins: 0 })
    expect(metrics.recall).toBeGreaterThan(0.5)
    expect(metrics.objectRecall).toBeGreaterThan(0.5)
    expect(metrics.up).toBeGreaterThan(metrics.gossipUp)
    expect(metrics.gossipUp).toBeGreaterThan(0)
  }
  expect(readFileSync(join(report, '../results.csv'), 'utf8')).toMatch(/^nodes,seed,recall.*\nreal,7,.*\nsimulated,7,/)
})

test('a load test is seen in a running world, and Ctrl-C leaves that as it was', async () => {
  const host = await enterWorld({ world: { aoi: 40 }, at: [5000, 0, 5000], servePage: false })
  onTestFinished(() => host.leave())
  const args = scenario('peers: 2\nduration: 600\nmeasureFrom: 12\nworld: { size: 10 }\nobjects: { count: 2 }')
  const swarm = new Running([VORLD, 'swarm', ...args, '--join', host.invite, '--processes', '1'])
  const names = (): string[] => host.look().peers.map(({ name }) => name)
  await expect.poll(() => names().sort()).toEqual(['Swarm 0', 'Swarm 1'])
  await expect.poll(() => host.look().objects.length).toBeGreaterThan(0)
  expect(await swarm.stop('SIGINT')).toBe(130)
  await expect.poll(() => [...names(), ...host.look().objects]).toEqual([])
})

test('what only the simulator can do is refused by name', async () => {
  expect(await vorld('swarm', ...scenario('network: { loss: 0.1 }'))).toMatchObject({
    code: 2,
    stderr: 'vorld: only the simulator can run network.loss; use vorld experiment\n'
  })
})
