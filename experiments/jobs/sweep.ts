// Runs a scenario's jobs. Each result is saved as it comes, so a sweep that was stopped goes on where it was.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { InputError, withFile } from '../../sim/index.js'
import { filesHash, jobsFor, type Executor, type Job, type Result } from './job.js'
import { setUp } from './setup.js'
import type { Case, Scenario } from '../scenario/read.js'
import { dataFilesOf, type Config } from '../scenario/config.js'

/** Of a saved run. */
const FORMAT = 1

export interface Outcome extends Case {
  /** In the order of the seeds. */
  runs: Array<Result & { seed: number }>
}

interface Sweep {
  readonly jobs: readonly Job[]
  /** Those with no saved result. */
  readonly open: readonly Job[]
  run(executor: Executor, onResult: (job: Job) => void): Promise<Outcome[]>
}

/** Refuses a configuration that cannot run, before any is begun. */
export async function planSweep({ cases, seeds }: Scenario, folder: string, code: string): Promise<Sweep> {
  for (const { config, swept } of cases) {
    await check(config, seeds[0]).catch((error: Error) => {
      const where = Object.entries(swept).flatMap(([path, value]) =>
        value === undefined ? [] : `${path} ${String(value)}`
      )
      throw error instanceof InputError && where.length > 0
        ? new InputError(`with ${where.join(', ')}: ${error.message}`)
        : error
    })
  }
  withFile('write', folder, () => mkdirSync(join(folder, 'runs'), { recursive: true }))
  const fileOf = ({ id }: Job): string => join(folder, 'runs', `${id}.json`)
  const hashes = new Map<string, string>()
  const byCase = cases.map(({ config }) => {
    const files = JSON.stringify([dataFilesOf(config), config.protocol])
    if (!hashes.has(files)) hashes.set(files, filesHash(config))
    return jobsFor(config, seeds, code, hashes.get(files)!)
  })
  const jobs = byCase.flat()
  const results = new Map(jobs.map(job => [job.id, savedResult(fileOf(job))]))
  const open = jobs.filter(({ id }) => !results.get(id))
  return {
    jobs,
    open,
    async run(executor, onResult) {
      await executor(open, (job, result) => {
        const file = fileOf(job)
        withFile('write', file, () => {
          writeFileSync(`${file}.new`, JSON.stringify({ vorld: FORMAT, job, result }))
          renameSync(`${file}.new`, file)
        })
        results.set(job.id, result)
        onResult(job)
      })
      return cases.map((one, at) => ({
        ...one,
        runs: byCase[at].map(({ id, seed }) => ({ seed, ...results.get(id)! }))
      }))
    }
  }
}

async function check(config: Config, seed: number): Promise<void> {
  if (config.run === 'movement') await setUp(config, seed)
  // Otherwise Vorld's figures would be reported under the other protocol's name.
  else if (config.protocol !== 'vorld') throw new InputError(`only vorld can run ${config.run}`)
}

/** One that is missing, damaged or of another format is run again. */
function savedResult(file: string): Result | undefined {
  try {
    const { vorld, result } = JSON.parse(readFileSync(file, 'utf8')) as { vorld?: number; result?: Result }
    return vorld === FORMAT ? result : undefined
  } catch {
    return undefined
  }
}
