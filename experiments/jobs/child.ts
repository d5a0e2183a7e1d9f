// A process that runs each job that it is sent.
import type { Job, Result } from './job.js'
import { runJob } from './run.js'

export type Report = { share: number } | { result: Result } | { error: string }

const tell = (report: Report): void => void process.send?.(report)
const parent = process.ppid

process.on('message', ({ job, cores }: { job: Job; cores: number }) => {
  let percent = 0
  const onProgress = (share: number): void => {
    if (Math.floor(100 * share) === percent) return
    percent = Math.floor(100 * share)
    // A run never yields, so it would not hear that its parent has been killed.
    if (process.ppid !== parent) process.exit(1)
    tell({ share })
  }
  runJob(job, onProgress, cores).then(
    result => tell({ result }),
    (error: Error) => tell({ error: error.message })
  )
})
// Ctrl-C reaches this process too, and its end would pass for the failure of a run.
process.on('SIGINT', () => {})
process.on('disconnect', () => process.exit())
