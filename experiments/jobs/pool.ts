// Processes on this machine that run jobs, each with as much memory as a run may need.
import { fork, type ChildProcess } from 'node:child_process'
import { isAbsolute } from 'node:path'
import { HEAP_MEBIBYTES, YOUNG_MEBIBYTES } from '../../sim/memory.js'
import { sum } from '../../sim/metrics/statistics.js'
import type { Report } from './child.js'
import type { Executor, Job, Result } from './job.js'

export class Pool {
  private readonly all = new Set<ChildProcess>()
  private idle: ChildProcess[] = []
  /** The files of the job for which each process has loaded a module. */
  private readonly loaded = new WeakMap<ChildProcess, string>()

  constructor() {
    process.once('exit', () => this.close())
  }

  run(job: Job, onProgress?: (share: number) => void, cores = 1): Promise<Result> {
    const child = this.childFor(job)
    return new Promise((resolve, reject) => {
      const onExit = (code: number | null, signal: string | null): void =>
        reject(new Error(`a run's process ended by ${signal ?? `status ${code}`}; if memory ran out, lower --jobs`))
      const onReport = (report: Report): void => {
        if ('share' in report) return onProgress?.(report.share)
        child.off('exit', onExit).off('message', onReport)
        this.idle.push(child)
        if ('result' in report) resolve(report.result)
        else reject(new Error(report.error))
      }
      child.once('exit', onExit).on('message', onReport).send({ job, cores })
    })
  }

  close(): void {
    for (const child of this.all) child.kill('SIGKILL')
  }

  /** Node keeps a module as it first loaded it, so a process that may hold an older one is replaced. */
  private childFor({ config, files }: Job): ChildProcess {
    let child = this.idle.pop() ?? this.start()
    if (!isAbsolute(config.protocol)) return child
    if ((this.loaded.get(child) ?? files) !== files) {
      child.kill('SIGKILL')
      child = this.start()
    }
    this.loaded.set(child, files)
    return child
  }

  private start(): ChildProcess {
    const execArgv = [`--max-old-space-size=${HEAP_MEBIBYTES}`, `--max-semi-space-size=${YOUNG_MEBIBYTES / 3}`]
    // Standard output is the command's own.
    const child = fork(new URL('./child.js', import.meta.url), { execArgv, stdio: ['ignore', 2, 2, 'ipc'] })
    this.all.add(child)
    child.once('exit', () => {
      this.all.delete(child)
      this.idle = this.idle.filter(other => other !== child)
    })
    return child
  }
}

/** The largest go first, so that no core idles at the end. One that is several cores' share of the work gets as many. */
export function localExecutor(processes: number, onProgress: (job: Job, share: number) => void): Executor {
  return async (jobs, onResult) => {
    const sizeOf = ({ config }: Job): number => config.peers * config.duration
    const waiting = jobs.toSorted((a, b) => sizeOf(a) - sizeOf(b))
    const sizePerCore = sum(jobs.map(sizeOf)) / processes
    const pool = new Pool()
    const keepBusy = async (): Promise<void> => {
      for (let job = waiting.pop(); job; job = waiting.pop()) {
        const current = job
        const cores = Math.max(1, Math.round(sizeOf(job) / sizePerCore))
        onResult(job, await pool.run(job, share => onProgress(current, share), cores))
      }
    }
    try {
      await Promise.all(Array.from({ length: processes }, keepBusy))
    } finally {
      pool.close()
    }
  }
}
