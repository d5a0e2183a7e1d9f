import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import { checkSettled, createSimulation, type Simulation } from '../../sim/index.js'
import { SEEDS } from './scenes.js'

const pagesOnly = (seed: number): Simulation =>
  createSimulation({ seed, browsers: 1, rendezvous: true, transport: 'webrtc' })

function arrive(sim: Simulation, count: number, side: number, gapMs: number): void {
  const random = seededRandom(sim.settings.seed + sim.now)
  for (let i = 0; i < count; i++) {
    sim.add([side * random(), 0, side * random()])
    sim.runFor(gapMs)
  }
}

function partitionsOf(sim: Simulation): number {
  const unreached = new Map(sim.peers.map(peer => [peer.id, peer]))
  let partitions = 0
  for (const first of unreached.keys()) {
    const reached = new Set([first])
    for (const id of reached) {
      for (const other of unreached.get(id)?.linked ?? []) reached.add(other)
      unreached.delete(id)
    }
    partitions++
  }
  return partitions
}

describe.each(SEEDS)('seed %i', seed => {
  test.for([8, 300, 3000])(
    'twenty who start at once, within %i m, are one world in 15 s',
    async (side, { annotate }) => {
      const sim = pagesOnly(seed)
      arrive(sim, 20, side, 0)
      let oneSince = 0
      while (sim.now < 15_000) {
        const isOne = partitionsOf(sim) === 1 && sim.peers.every(peer => peer.overlay.isPlaced)
        sim.runFor(100)
        if (!isOne) oneSince = sim.now
      }
      await annotate(`one world after ${oneSince / 1000} s`)
      expect(partitionsOf(sim)).toBe(1)
      expect(checkSettled(sim).filter(violation => !violation.includes('Delaunay'))).toEqual([])
    }
  )

  test('few listen in a settled world, which goes on without the relay and takes newcomers once it is back', () => {
    const sim = pagesOnly(seed)
    arrive(sim, 60, 500, 200)
    sim.runFor(30_000)
    sim.startMeasuring()
    sim.runFor(60_000)
    expect(sim.usage().relay!.listeners.max).toBeLessThanOrEqual(4)
    expect(sim.usage().relay!.eventsPerSecond).toBeLessThan(0.3)

    sim.relay!.setUp(false)
    arrive(sim, 3, 500, 0)
    sim.runFor(20_000)
    expect(partitionsOf(sim)).toBe(4)
    expect(sim.peers.every(peer => peer.overlay.isPlaced)).toBe(true)
    sim.relay!.setUp(true)
    sim.runFor(40_000)
    expect(checkSettled(sim)).toEqual([])
  })

  test('partitions that began apart merge, with no address anywhere', () => {
    const sim = pagesOnly(seed)
    sim.partition()
    arrive(sim, 40, 400, 200)
    sim.runFor(40_000)
    expect(partitionsOf(sim)).toBe(2)
    sim.heal()
    sim.runFor(90_000)
    expect(checkSettled(sim)).toEqual([])
  })

  test('others take over when all who listen crash at once', () => {
    const sim = pagesOnly(seed)
    arrive(sim, 30, 400, 200)
    sim.runFor(30_000)
    for (const axis of [0, 2]) {
      const sorted = sim.peers.toSorted((a, b) => a.position[axis] - b.position[axis])
      for (const peer of [sorted[0], sorted.at(-1)!]) sim.crash(peer)
    }
    arrive(sim, 1, 400, 0)
    sim.runFor(40_000)
    expect(checkSettled(sim)).toEqual([])
  })
})

test('a newcomer walks through a crowd of browsers by those that its links can signal for', () => {
  const sim = pagesOnly(1)
  arrive(sim, 150, 280, 100)
  sim.runFor(10_000)
  const { unfinished, seconds } = sim.usage().joins
  expect(unfinished).toBe(0)
  expect(seconds.max).toBeLessThan(9)
})
