// `vorld swarm`, which plays a scenario on real peers.
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { Option, type Command } from 'commander'
import type { Outcome } from '../../experiments/jobs/sweep.js'
import { MAX_SWARM_PEERS } from '../../experiments/swarm/limits.js'
import { MAX_RUN_SECONDS } from '../../sim/kernel/settings.js'
import { ProgressBar } from '../../sim/progress.js'
import type { Vector3 } from '../../src/api/types.js'
import { integerIn, ipAddress, notEmpty, numberIn, seedNumber, worldPoint } from '../terminal/flags.js'
import { printable, warn } from '../terminal/printable.js'
import { INTERRUPTED } from '../terminal/signals.js'
import { UsageError } from '../terminal/usage-error.js'

interface SwarmFlags {
  peers?: number
  duration?: number
  seed?: number
  out: string
  quick?: boolean
  processes: number
  join?: string
  at?: Vector3
  host?: string
  json?: boolean
}

export function addSwarmCommand(program: Command): void {
  program
    .command('swarm')
    .description('run a scenario on real peers in several processes, beside its simulation or in a running world')
    .argument('[name|file]', 'a scenario, as for `vorld experiment`', 'swarm')
    .option('--peers <n>', "in place of the scenario's", integerIn(1, MAX_SWARM_PEERS))
    .option('--duration <s>', 'likewise; the second half is measured', numberIn(1, MAX_RUN_SECONDS))
    .option('--seed <n>', "in place of the scenario's seeds", seedNumber)
    .option('--out <dir>', 'where the tables, plots and report go', notEmpty, 'swarm-results')
    .option('--quick', "the scenario's small form")
    .addOption(
      new Option('--processes <n>', 'how many share the peers')
        .argParser(integerIn(1, 1024))
        .default(availableParallelism(), 'one for each core')
    )
    .option('--join <invite>', 'a load test: enter this running world, and simulate nothing', notEmpty)
    .option('--at <x,y,z>', "the swarm's middle there (default: beside the invite's giver)", worldPoint)
    .option('--host <ip>', 'the address that the peers listen on (default: 127.0.0.1)', ipAddress)
    .option('--json', 'print the outcome as one JSON object')
    .action(swarm)
}

async function swarm(name: string, flags: SwarmFlags): Promise<void> {
  const { peers, duration, seed, out, processes, join: invite, at, host } = flags
  if (at && invite === undefined) throw new UsageError('--at needs --join')
  const { codeHash, formatMeans, meansOf, readScenario, writeReport } = await import('../../experiments/index.js')
  const { playSwarm } = await import('../../experiments/swarm/swarm.js')
  const given = { peers, duration, measureFrom: duration && duration / 2, seeds: seed === undefined ? seed : [seed] }
  const [scenario, code] = [readScenario(name, flags.quick ?? false, given), codeHash()]
  const bar = new ProgressBar(process.stderr, 'swarm')
  const warnBelowBar = (text: string): void => {
    bar.clear()
    warn(text)
  }
  const stopping = new AbortController()
  process.once('SIGINT', () => stopping.abort())
  const { signal } = stopping
  const plan = { processes, host, invite, at, folder: out, code, signal, warn: warnBelowBar }
  let outcomes: Outcome[]
  try {
    outcomes = await playSwarm(scenario, { ...plan, onProgress: share => bar.update(share) })
  } catch (error) {
    if (!signal.aborted) throw error
    process.exitCode = INTERRUPTED
    return warnBelowBar('stopped')
  } finally {
    bar.clear()
  }
  writeReport(out, scenario, outcomes, code)
  const report = join(out, 'report.html')
  const text = flags.json
    ? JSON.stringify({ cases: meansOf(outcomes), report })
    : [...formatMeans(outcomes), report].map(printable).join('\n')
  process.stdout.write(`${text}\n`)
}
