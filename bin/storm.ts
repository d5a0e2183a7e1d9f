import { Option, type Command } from 'commander'
import type { StormResult } from '../sim/index.js'
import { DEFAULT_STORM } from '../sim/storm/options.js'
import { integerIn, numberIn } from './flags.js'
import { rangeOf } from './sim.js'

interface StormFlags {
  runs: number
  peers: [number, number]
  duration: number
  settle: number
  seed: number
  json?: boolean
}

/** The checkers compare every pair of peers. */
const MAX_STORM_PEERS = 5000

export function addStormCommand(program: Command): void {
  const { peers, durationSeconds, settleSeconds } = DEFAULT_STORM
  program
    .command('storm')
    .description('inject seeded faults into simulated worlds, heal them, and check links and views')
    .option('--runs <n>', 'how many storms; a single one also lists its faults', integerIn(1, 1_000_000), 20)
    .addOption(
      new Option('--peers <min:max>', 'the size of each world is drawn from this range')
        .argParser(rangeOf(integerIn(1, MAX_STORM_PEERS)))
        .default(peers, peers.join(':'))
    )
    .option('--duration <s>', 'how long the faults go on', numberIn(1, 36_000), durationSeconds)
    .option('--settle <s>', 'the wait between healing and checking', numberIn(0, 36_000), settleSeconds)
    .option('--seed <n>', "the first storm's seed; the others count up from it", integerIn(-(2 ** 48), 2 ** 48), 1)
    .option('--json', 'print the outcome as one JSON object')
    .action(storm)
}

async function storm({ runs, peers, duration, settle, seed, json }: StormFlags): Promise<void> {
  const { ProgressBar, runStorms } = await import('../sim/index.js')
  const bar = new ProgressBar(process.stderr, 'storms')
  const print = (line: string): void => void process.stdout.write(`${line}\n`)
  const failures: StormResult[] = []
  let done = 0
  try {
    await runStorms(seed, runs, { peers, durationSeconds: duration, settleSeconds: settle }, result => {
      const hasFailed = result.violations.length > 0
      if (hasFailed) failures.push(runs === 1 ? result : { ...result, faults: [] })
      if (!json && (hasFailed || runs === 1)) {
        bar.clear()
        print(`seed ${result.seed}: ${result.world}`)
        if (runs === 1) for (const fault of result.faults) print(`  ${fault}`)
        for (const violation of result.violations) print(`  FAILED ${violation}`)
        if (hasFailed) print(`  replay: ${result.replay}`)
      }
      bar.update(++done / runs)
    })
  } finally {
    bar.clear()
  }
  const passed = runs - failures.length
  print(json ? JSON.stringify({ runs, passed, failures }) : `${passed} of ${runs} passed, ${settle} s after healing`)
  if (failures.length > 0) process.exitCode = 1
}
