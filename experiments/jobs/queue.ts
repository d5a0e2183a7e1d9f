// The same jobs on BullMQ, for workers on any number of machines.
import { setTimeout as sleep } from 'node:timers/promises'
import { Queue, UnrecoverableError, Worker } from 'bullmq'
import { Redis } from 'ioredis'
import { InputError } from '../../sim/index.js'
import { config as configSchema } from '../scenario/config.js'
import { codeHash } from '../version/version.js'
import { filesHash, type Executor, type Job, type Result } from './job.js'
import { Pool } from './pool.js'

/** A job whose worker has not renewed its lock for this long goes to another. */
const LOCK_MS = 6000
const MAX_TAKEOVERS = 5
const POLL_MS = 300
/** Jobs that are asked about at once. Workers take them in order. */
const WINDOW = 512
const KEEP_SECONDS = 7 * 86_400

/** Each version of the code has a queue of its own, so a worker never gets a job that it would run differently. */
const queueName = (code: string): string => `vorld-${code}`

async function connect(address: string): Promise<Redis> {
  const url = URL.canParse(address) ? new URL(address) : undefined
  if (!url || !/^rediss?:$/.test(url.protocol)) throw new InputError('a queue is named like redis://localhost:6379')
  const redis = new Redis(address, { lazyConnect: true, maxRetriesPerRequest: null })
  let cause = ''
  redis.on('error', (error: Error) => (cause = error.message))
  await redis.connect().catch(() => {
    redis.disconnect()
    // The address may hold a password.
    throw new Error(`cannot reach Redis at ${url.host}: ${cause}`)
  })
  return redis
}

/** `onIdle` is called once, if no worker of this code is there at first. */
export function queueExecutor(address: string, onIdle: (code: string) => void): Executor {
  return async (jobs, onResult) => {
    if (jobs.length === 0) return
    const connection = await connect(address)
    const queue = new Queue<Job, Result>(queueName(jobs[0].code), { connection })
    queue.on('error', () => {})
    try {
      const keep = { removeOnComplete: { age: KEEP_SECONDS }, removeOnFail: { age: KEEP_SECONDS } }
      await queue.addBulk(jobs.map(job => ({ name: 'run', data: job, opts: { jobId: job.id, ...keep } })))
      if ((await queue.getWorkersCount()) === 0) onIdle(jobs[0].code)
      for (const open = new Set(jobs); open.size > 0; await sleep(POLL_MS)) {
        for (const job of [...open].slice(0, WINDOW)) {
          const queued = await queue.getJob(job.id)
          if (!queued) throw new Error('a job has gone from the queue; run the command again to go on')
          if (queued.finishedOn === undefined) continue
          if (!queued.returnvalue) {
            await queued.remove()
            throw new Error(`a worker failed: ${queued.failedReason}`)
          }
          open.delete(job)
          onResult(job, queued.returnvalue)
        }
      }
    } finally {
      await queue.close()
      connection.disconnect()
    }
  }
}

interface WorkerOptions {
  processes: number
  /** Whether a job may name a module, which is code on this machine. */
  runsModules: boolean
  log: (line: string) => void
}

/** Resolves once it is taking jobs, with the function that stops it. */
export async function startWorker(
  address: string,
  { processes, runsModules, log }: WorkerOptions
): Promise<() => void> {
  const [connection, pool, code] = [await connect(address), new Pool(), codeHash()]
  const run = async ({ data }: { data: Job }): Promise<Result> => {
    const job = { ...data, config: configSchema.parse(data.config) }
    if (/[./\\]/.test(job.config.protocol) && !runsModules)
      throw new UnrecoverableError('the job names a module; start the worker with --modules to allow that')
    if (filesHash(job.config) !== job.files)
      throw new UnrecoverableError("the worker's copy of the trace, latencies or module differs")
    log(`running ${job.id}`)
    const result = await pool.run(job)
    log(`finished ${job.id}`)
    return result
  }
  const timing = { lockDuration: LOCK_MS, stalledInterval: LOCK_MS / 3, maxStalledCount: MAX_TAKEOVERS }
  const worker = new Worker<Job, Result>(queueName(code), run, { connection, concurrency: processes, ...timing })
  worker.on('error', error => log(error.message))
  worker.on('failed', (job, error) => log(`failed ${job?.id}: ${error.message}`))
  await worker.waitUntilReady()
  log(`waiting for jobs of the code ${code}`)
  return () => {
    // First, so that the end of its runs is not reported as their failure.
    connection.disconnect()
    pool.close()
  }
}
