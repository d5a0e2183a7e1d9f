import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { BASELINES, loadProtocol, MIXES, readPlaces, readTrace, runOnThreads, threadsFor, wander } from './index.js'
import type { Movement, RunOptions } from './index.js'

const folder = mkdtempSync(join(tmpdir(), 'vorld-threads-'))
afterAll(() => rmSync(folder, { recursive: true }))

function written(name: string, text: string): string {
  writeFileSync(join(folder, name), text)
  return join(folder, name)
}

const town = (peers = 24): Movement =>
  wander({ peers, durationSeconds: 12, speed: 3, size: 150, seed: 1, staySeconds: 20 })
// Out of order, and with jumps, which take new peer records.
const rows = Array.from({ length: 48 }, (_, row) => `${(row % 4) * 4},${row >> 2},${(row * 37) % 200},${row}`)
const trace = written('jumps.csv', ['t,id,x,z', ...rows].join('\n'))
const faults: RunOptions = {
  partition: { from: 4, to: 6 },
  freeze: { from: 5, to: 8, share: 0.2 },
  crash: { at: 9, share: 0.2 }
}
const weather = { transport: 'webrtc', loss: 0.05, jitterMs: 20, blocked: 0.1, uploadCap: 4000 } as const
const churn = { staySeconds: 6, sessions: 'weibull', arrivals: 1, returns: 0.6, awaySeconds: 2 } as const
const visitors = (): Movement =>
  wander({ peers: 16, durationSeconds: 12, speed: 3, size: 100, seed: 1, model: 'players', ...churn })
const internet = {
  places: readPlaces('cities'),
  access: [...MIXES.mixed, { share: 0.4, up: 9000, down: 4000, loss: 0.02 }]
}

async function outputOf(movement: Movement, options: RunOptions, threads: number): Promise<string[]> {
  const lines: string[] = []
  const print = (value: unknown): void => void lines.push(JSON.stringify(value))
  const listeners = { onView: print, onSample: print, onFrame: print, onDistributions: print }
  print(await runOnThreads(movement, { ...options, ...listeners, measureFrom: 3 }, threads))
  return lines
}

test.each<[string, () => Movement, RunOptions, number[]]>([
  ['every fault', town, { ...faults, settings: { ...weather, browsers: 0.4, clockSkew: 0.01 } }, [2, 3]],
  ['a trace with next to no latency', () => readTrace(trace), { settings: { latencyMs: [0, 3], dialRtts: 0 } }, [2]],
  ['servers', town, { ...faults, protocol: BASELINES.grid, settings: weather, exit: 'crash' }, [3]],
  ['cities, slow links and returns', visitors, { settings: { ...internet, transport: 'webrtc' }, crashes: 0.5 }, [3]],
  ['the same for a server', visitors, { protocol: BASELINES.server, settings: internet, crashes: 0.5 }, [2]],
  ['multicast', town, { ...faults, protocol: BASELINES.multicast, settings: { ...weather, ...internet } }, [2]]
])('any number of threads gives the same output: %s', async (_, movement, options, counts) => {
  const [one, ...others] = await Promise.all([1, ...counts].map(threads => outputOf(movement(), options, threads)))
  expect(JSON.parse(one.at(-1)!).consistency.recall).toBeGreaterThan(0.3)
  for (const other of others) expect(other).toEqual(one)
})

test("a module's peers run on the threads asked for, and the failure of one ends the run", async () => {
  const source = `import { isMainThread } from 'node:worker_threads'
    export default { createPeer: host => ({ join: () => host.placed(0), receive() {}, look: () => [], tick() {
      if (host.address === 1 && !isMainThread) throw new Error('in a worker')
    } }) }`
  const protocol = await loadProtocol(written('protocol.mjs', source))
  await expect(runOnThreads(town(), { protocol }, 2)).rejects.toThrow('in a worker')
})

test('only a large run takes every core', () => {
  expect([threadsFor(town(), 2), threadsFor(town(1000), 2)]).toEqual([1, 2])
})
