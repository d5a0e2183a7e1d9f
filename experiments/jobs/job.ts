// One run, as it goes to a worker, and what comes back.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { withFile, type Distributions, type Sample } from '../../sim/index.js'
import { moduleHash } from '../version/hash.js'
import type { MetricName } from '../scenario/metrics.js'
import { dataFilesOf, type Config } from '../scenario/config.js'

export interface Job {
  /** A hash of the rest: equal jobs have equal results. */
  id: string
  config: Config
  seed: number
  code: string
  /** A hash of the data files and the module that it names, with all that the module imports. */
  files: string
}

export interface Result {
  /** Null where there was nothing to measure. */
  metrics: Partial<Record<MetricName, number | null>>
  samples: Sample[]
  distributions: Partial<Distributions>
  /** The one part that differs from machine to machine. */
  cpuSeconds: number
}

/** Runs jobs somewhere, and hands over each result as it comes. */
export type Executor = (jobs: readonly Job[], onResult: (job: Job, result: Result) => void) => Promise<void>

export function jobsFor(config: Config, seeds: readonly number[], code: string, files: string): Job[] {
  return seeds.map(seed => ({ id: hashOf([JSON.stringify([config, seed, code, files])]), config, seed, code, files }))
}

export function filesHash(config: Config): string {
  const data = dataFilesOf(config).map(file => hashOf([withFile('read', file, () => readFileSync(file))]))
  return hashOf([...data, isAbsolute(config.protocol) ? moduleHash(config.protocol) : ''])
}

function hashOf(parts: ReadonlyArray<string | Uint8Array>): string {
  const digest = parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex')
  // A queue takes no id that looks like a number.
  return `r${digest.slice(0, 20)}`
}
