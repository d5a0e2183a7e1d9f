// The benchmarks of shared objects, in the simulator. Arguments: any of `blocks`, `elsewhere` and `crowd`, and a seed.
import { dropBlocks } from '../dist/experiments/jobs/blocks.js'
import { editInCrowd } from '../dist/experiments/bench/simulated/crowd.js'
import { watcherTraffic } from '../dist/experiments/bench/simulated/elsewhere.js'
import { loadPhysics } from '../dist/sim/index.js'
import { fail } from './run.js'

const given = process.argv.slice(2)
const seed = Number(given.find(word => /^\d+$/.test(word)) ?? 1)

function print(/** @type {string} */ label, /** @type {object} */ result) {
  const rounded = (/** @type {string} */ _, /** @type {unknown} */ value) =>
    typeof value !== 'number' ? value : Number.isFinite(value) ? Number(value.toPrecision(3)) : String(value)
  console.log(`${label}: ${JSON.stringify(result, rounded)}`)
}

/** @type {Record<string, () => Promise<void> | void>} */
const benchmarks = {
  async blocks() {
    const physics = await loadPhysics()
    for (const viewers of [5, 50])
      print(`1,350 blocks, ${viewers} viewers`, dropBlocks({ blocks: 1350, viewers, seed, physics }))
  },
  elsewhere() {
    const places = /** @type {const} */ ({
      'in a container': { beyond: 'container' },
      'beyond 2 radii': { beyond: 2 },
      'beyond 1.6 radii': { beyond: 1.6 },
      'beyond the radius, unedited': { beyond: 1, areHiddenStill: true },
      'beyond the radius': { beyond: 1 }
    })
    for (const [where, place] of Object.entries(places)) {
      const [few, many] = [100, 1000].map(hidden =>
        watcherTraffic({ seed, walkers: 120, seconds: 40, hidden, ...place })
      )
      print(`100 and 1,000 objects ${where}`, { few, many, change: many.watcher / few.watcher - 1 })
    }
  },
  crowd() {
    print('300 peers, 2,000 objects', editInCrowd({ seed, peers: 300, objects: 2000, editsPerSecond: 20, seconds: 20 }))
  }
}

const names = given.filter(word => !/^\d+$/.test(word))
const unknown = names.find(name => !Object.hasOwn(benchmarks, name))
if (unknown !== undefined) fail(`there is no benchmark ${unknown}; there are ${Object.keys(benchmarks).join(', ')}`)
for (const name of names.length > 0 ? names : Object.keys(benchmarks)) await benchmarks[name]()
