import { expect, test } from 'vitest'
import { vorld } from '../test/processes.js'
import { InputError, simulate, Voronoi, type Protocol, type State } from './library.js'

test('a program gets what the command prints', async () => {
  const { stdout } = await vorld(
    ...'sim --protocol quon --peers 8 --duration 8 --seed 3 --latency cities --json'.split(' ')
  )
  const seconds: number[] = []
  const settings = { protocol: 'quon', peers: 8, duration: 8, seed: 3, network: { latency: 'cities' } }
  expect(await simulate(settings, { onSample: ({ t }) => seconds.push(t) })).toEqual(JSON.parse(stdout))
  expect(seconds).toHaveLength(9)
})

test('a protocol may be given as an object, with its parameters', async () => {
  const protocol: Protocol = {
    parameters: { step: 1 },
    metrics: { steps: 'sum' },
    createPeer: host => ({ join: () => host.record('steps', host.parameters.step), receive() {}, look: () => [] })
  }
  const summary = await simulate({ protocol, parameters: { step: 7 }, peers: 1, measureFrom: 0 }, { threads: 2 })
  expect(summary.protocolMetrics).toEqual({ steps: 7 })
})

test.each<[object, object, string]>([
  [{ network: { loss: 2 } }, {}, 'settings.network.loss: '],
  [{ pears: 2 }, {}, 'pears'],
  [{ protocol: {} }, {}, 'the function createPeer'],
  [{ protocol: 'psense', parameters: { sectors: 2.5 } }, {}, 'sectors must be a whole number, from 3 to 30'],
  [{}, { threads: 0 }, 'options.threads: ']
])('bad settings are refused: %j', async (settings, options, cause) => {
  const run = simulate({ ...settings }, options)
  await expect(run).rejects.toThrow(cause)
  await expect(run).rejects.toThrow(InputError)
})

test('Voronoi cells tile the square, where their avatars have got to', () => {
  const states = Array.from({ length: 30 }, (_, id): State => {
    return { id, at: 0, x: (id * 37) % 90, z: (id * id * 11) % 97, vx: id % 3, vz: 0 }
  })
  const diagram = new Voronoi(states, 2000)
  let area = 0
  for (const state of states) {
    const corners = diagram.cell(state, { x: 0, z: 0, size: 100 })
    for (const [rank, [x, z]] of corners.entries()) {
      const [nextX, nextZ] = corners[(rank + 1) % corners.length]
      area += (x * nextZ - nextX * z) / 2
      expect(diagram.ownerOf(0.9 * x + 0.1 * (state.x + 2 * state.vx), 0.9 * z + 0.1 * state.z)).toBe(state)
    }
    for (const other of diagram.enclosing(state)) expect(diagram.enclosing(other)).toContain(state)
  }
  expect(area).toBeCloseTo(10_000, 3)
})
