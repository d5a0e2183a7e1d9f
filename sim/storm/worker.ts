// A thread that runs the storm of each seed that it is sent.
import { parentPort, workerData } from 'node:worker_threads'
import type { StormOptions } from './options.js'
import { runStorm } from './storm.js'

parentPort?.on('message', (seed: number) => parentPort?.postMessage(runStorm(seed, workerData as StormOptions)))
