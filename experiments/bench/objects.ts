// The benchmarks of shared objects, in the simulator. Arguments: any of `blocks`, `elsewhere`, `crowd` and `land`, and a seed.
import { dropBlocks } from '../jobs/blocks.js'
import { editInCrowd } from './simulated/crowd.js'
import { watcherTraffic } from './simulated/elsewhere.js'
import { heldBrushBytes, landCost } from './simulated/land.js'
import { loadPhysics } from '../../sim/index.js'
import { print, runNamed } from './harness/command.js'

const given = process.argv.slice(2)
const seed = Number(given.find(word => /^\d+$/.test(word)) ?? 1)

const report = (label: string, result: object): void => print(label, result, 3, true)

const benchmarks = {
  async blocks() {
    const physics = await loadPhysics()
    for (const viewers of [5, 50])
      report(`1,350 blocks, ${viewers} viewers`, dropBlocks({ blocks: 1350, viewers, seed, physics }))
  },
  elsewhere() {
    const places = {
      'in a container': { beyond: 'container' },
      'beyond 2 radii': { beyond: 2 },
      'beyond 1.6 radii': { beyond: 1.6 },
      'beyond the radius, unedited': { beyond: 1, areHiddenStill: true },
      'beyond the radius': { beyond: 1 }
    } as const
    for (const [where, place] of Object.entries(places)) {
      const [few, many] = [100, 1000].map(hidden =>
        watcherTraffic({ seed, walkers: 120, seconds: 40, hidden, ...place })
      )
      report(`100 and 1,000 objects ${where}`, { few, many, change: many.watcher / few.watcher - 1 })
    }
  },
  crowd() {
    const crowd = { seed, peers: 300, objects: 2000, editsPerSecond: 20, seconds: 20 }
    report('300 peers, 2,000 objects', editInCrowd(crowd))
  },
  land() {
    report('untouched', landCost(0, false, seed))
    for (const isMixed of [false, true])
      for (const strokes of [100, 10_000])
        report(`${strokes} ${isMixed ? 'mixed' : 'sculpting'} strokes`, landCost(strokes, isMixed, seed))
    report('a held brush', { bytesPerSecond: heldBrushBytes(seed) })
  }
}

const names = given.filter(word => !/^\d+$/.test(word))
await runNamed(benchmarks, names)
