// Spreads one run over worker threads. Its output is the same for any number of them.
import { on } from 'node:events'
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { nameOf } from './baselines/index.js'
import { InputError } from './kernel/errors.js'
import { fitHeapTo, heapLimitsFor, threadsThatFit } from './memory.js'
import { checkRun, runMovement, type RunOptions, type Summary } from './run.js'
import type { Movement, Recipe } from './workloads/movement/movement.js'
import { seatsFor, type Seat } from './kernel/lanes.js'

/** With fewer, a thread would cost more to start and to wait for than it saves. */
const AGENTS_PER_THREAD = 400

export interface Assignment {
  seat: Seat
  recipe: Recipe
  protocol: string
  /** Without the protocol, and without the functions, whose names are in `listeners`. */
  options: RunOptions
  listeners: string[]
}

export type Report = { calls: Array<[listener: string, value: unknown]> } | { summary: Summary } | { refusal: string }

/** As many of the cores as the run has work and memory for. */
export function threadsFor({ ids }: Movement, cores = availableParallelism()): number {
  return Math.max(1, Math.min(cores, Math.floor(ids.length / AGENTS_PER_THREAD), threadsThatFit(ids.length)))
}

/**
 * Like `runMovement`. A run stays on the calling thread if its peers share more than links, or if another thread could
 * not make its movement or its protocol again.
 */
export async function runOnThreads(movement: Movement, given: RunOptions, threads: number): Promise<Summary> {
  const { recipe } = movement
  const { settings, objects, lookUpsPerSecond, createOverlay } = given
  const protocol = nameOf(given.protocol)
  const isBound = objects ?? settings?.objects ?? createOverlay ?? (settings?.rendezvous || lookUpsPerSecond)
  fitHeapTo(movement.ids.length)
  if (threads === 1 || isBound || !recipe || protocol === undefined) return runMovement(movement, given)
  checkRun(movement, given)
  const entries = Object.entries({ ...given, protocol: undefined })
  const listeners = entries.filter(([, value]) => typeof value === 'function').map(([name]) => name)
  const options = Object.fromEntries(entries.filter(([name]) => !listeners.includes(name)))
  const workers = seatsFor(threads).map(
    seat =>
      new Worker(new URL('./spread-worker.js', import.meta.url), {
        workerData: { seat, recipe, protocol, options, listeners } satisfies Assignment,
        transferList: [seat.mail, seat.figures].flat(),
        resourceLimits: heapLimitsFor(threads)
      })
  )
  try {
    return (await Promise.all(workers.map(worker => outcomeOf(worker, given))))[0]
  } catch (error) {
    // Those that are left would wait for ever for one that has failed.
    await Promise.all(workers.map(worker => worker.terminate()))
    throw error
  }
}

/** Waits for the thread's end, by which time what a protocol has logged is written. */
async function outcomeOf(worker: Worker, options: RunOptions): Promise<Summary> {
  let summary: Summary | undefined
  for await (const [report] of on(worker, 'message', { close: ['exit'] }) as AsyncIterable<[Report]>) {
    if ('refusal' in report) throw new InputError(report.refusal)
    if ('summary' in report) summary = report.summary
    else for (const [listener, value] of report.calls) Reflect.apply(Reflect.get(options, listener), options, [value])
  }
  if (summary === undefined) throw new Error('the protocol ended the run')
  return summary
}
