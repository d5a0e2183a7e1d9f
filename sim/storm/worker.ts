// A thread that runs the storm of each seed that it is sent.
import { parentPort, workerData } from 'node:worker_threads'
import { loadPhysics } from '../../src/world/index.js'
import type { StormOptions } from './options.js'
import { runStorm } from './storm.js'

const options = workerData as StormOptions
const physics = options.objects && (await loadPhysics())
parentPort?.on('message', (seed: number) => parentPort?.postMessage(runStorm(seed, { ...options, physics })))
