// Many storms on all cores.
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { loadPhysics } from '../../src/world/index.js'
import type { StormOptions } from './options.js'
import { runStorm, type StormResult } from './storm.js'

/** A thread takes about as long to warm up as this many small storms take to run. */
const MIN_RUNS_PER_THREAD = 2

/** Results come in the order of their seeds, however many threads there are. */
export async function runStorms(
  firstSeed: number,
  runs: number,
  options: StormOptions,
  onResult: (result: StormResult) => void
): Promise<void> {
  const threads = Math.min(availableParallelism(), Math.floor(runs / MIN_RUNS_PER_THREAD))
  if (threads < 2) {
    const physics = options.objects && (await loadPhysics())
    for (let run = 0; run < runs; run++) onResult(runStorm(firstSeed + run, { ...options, physics }))
    return
  }
  const early = new Map<number, StormResult>()
  let [started, reported] = [0, 0]
  const keepBusy = async (worker: Worker): Promise<void> => {
    while (started < runs) {
      const run = started++
      worker.postMessage(firstSeed + run)
      const [result] = (await once(worker, 'message')) as [StormResult]
      early.set(run, result)
      for (; early.has(reported); early.delete(reported++)) onResult(early.get(reported)!)
    }
  }
  const script = new URL('./worker.js', import.meta.url)
  const workers = Array.from({ length: threads }, () => new Worker(script, { workerData: options }))
  try {
    await Promise.all(workers.map(keepBusy))
  } finally {
    await Promise.all(workers.map(worker => worker.terminate()))
  }
}
