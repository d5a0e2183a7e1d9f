// `vorld experiment`, and `vorld worker`, which runs its jobs from a queue.
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { Option, type Command } from 'commander'
import { ProgressBar } from '../../sim/progress.js'
import { integerIn, notEmpty } from '../terminal/flags.js'
import { printable, warn } from '../terminal/printable.js'
import { INTERRUPTED } from '../terminal/signals.js'

interface ExperimentFlags {
  out: string
  quick?: boolean
  seeds?: number
  jobs: number
  queue?: string
  json?: boolean
}

export function addExperimentCommands(program: Command): void {
  const jobs = (): Option =>
    new Option('--jobs <n>', 'runs at once').argParser(integerIn(1, 1024)).default(availableParallelism(), 'all cores')
  program
    .command('experiment')
    .description('run a sweep in the simulator, and write its tables, plots and report')
    .argument(
      '<name|file>',
      'a scenario file, or one of: internet, upload-caps, mechanisms, scale, crowd, speed, churn, partition, loss, dead-reckoning, baselines, physics, persistence'
    )
    .requiredOption('--out <dir>', 'where the results go; runs that are there already are not repeated', notEmpty)
    .option('--quick', 'a small form of it, to see that it runs')
    .option('--seeds <n>', "so many seeds, in place of the scenario's", integerIn(1, 1000))
    .addOption(jobs().conflicts('queue'))
    .option('--queue <url>', 'hand the runs to workers through this Redis, such as redis://localhost:6379')
    .option('--json', 'print the outcome as one JSON object')
    .action(experiment)
  program
    .command('worker')
    .description("run experiments' jobs from a queue, until stopped")
    .requiredOption('--queue <url>', 'the Redis that `vorld experiment --queue` names')
    .addOption(jobs())
    .option('--modules', 'also run jobs that name a protocol in a file on this machine')
    .action(work)
}

/** Its packages are optional peer dependencies. */
function loadQueue(): Promise<typeof import('../../experiments/jobs/queue.js')> {
  return import('../../experiments/jobs/queue.js').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error
    throw new Error('--queue needs two more packages; run "npm install bullmq ioredis" where Vorld is installed')
  })
}

async function experiment(name: string, flags: ExperimentFlags): Promise<void> {
  const { out, quick = false, seeds, jobs, queue, json } = flags
  const { codeHash, localExecutor, planSweep, readScenario, reviewLatencies, writeReport } =
    await import('../../experiments/index.js')
  const [scenario, code] = [readScenario(name, quick, { seeds }), codeHash()]
  const sweep = await planSweep(scenario, out, code)
  reviewLatencies(scenario.cases, warn)
  const [runs, reused] = [sweep.jobs.length, sweep.jobs.length - sweep.open.length]
  if (reused > 0) warn(`${reused} of ${runs} runs are in ${out} already`)
  const bar = new ProgressBar(process.stderr, `${runs} runs`)
  const shares = new Map<string, number>()
  const advance = ({ id }: { id: string }, share = 1): void =>
    bar.update([...shares.set(id, share).values()].reduce((a, b) => a + b, reused) / runs)
  const onIdle = (wanted: string): void => warn(`waiting for a "vorld worker" that has the code ${wanted}`)
  const executor = queue === undefined ? localExecutor(jobs, advance) : (await loadQueue()).queueExecutor(queue, onIdle)
  process.once('SIGINT', () => {
    bar.clear()
    warn('stopped; the same command goes on from the runs that have finished')
    process.exit(INTERRUPTED)
  })
  const outcomes = await sweep.run(executor, advance).finally(() => bar.clear())
  writeReport(out, scenario, outcomes, code)
  const report = join(out, 'report.html')
  process.stdout.write(`${json ? JSON.stringify({ runs, reused, report }) : printable(`${runs} runs: ${report}`)}\n`)
}

async function work(flags: { queue: string; jobs: number; modules?: boolean }): Promise<void> {
  const { queue, jobs, modules = false } = flags
  const { startWorker } = await loadQueue()
  const stop = await startWorker(queue, { processes: jobs, runsModules: modules, log: warn })
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  stop()
}
