import { Option, type Command } from 'commander'
import type { StormResult } from '../../sim/index.js'
import { DEFAULT_LEDGER_STORM, DEFAULT_STORM } from '../../sim/storm/options.js'
import { integerIn, numberIn, rangeOf, seedNumber, type Range } from '../terminal/flags.js'

interface StormFlags {
  runs: number
  peers: Range
  objects?: Range
  ledger?: boolean
  duration: number
  settle: number
  seed: number
  json?: boolean
}

/** The checkers compare every pair of peers. */
const MAX_STORM_PEERS = 5000
/** One peer may come to hold all the objects. */
const MAX_STORM_OBJECTS = 20_000

export function addStormCommand(program: Command): void {
  const { peers, durationSeconds, settleSeconds } = DEFAULT_STORM
  const small = DEFAULT_LEDGER_STORM
  program
    .command('storm')
    .description('inject seeded faults into simulated worlds, heal them, and check links, views, objects or the ledger')
    .option('--runs <n>', 'how many storms; a single one also lists its faults', integerIn(1, 1_000_000), 20)
    .addOption(
      new Option('--peers <min:max>', 'the size of each world is drawn from this range')
        .argParser(rangeOf(integerIn(1, MAX_STORM_PEERS)))
        .default(peers, peers.join(':'))
    )
    .option(
      '--objects <min:max>',
      'how many objects the peers spawn and act on (default: none)',
      rangeOf(integerIn(1, MAX_STORM_OBJECTS))
    )
    .addOption(
      new Option(
        '--ledger',
        'peers give, trade and pay while their keepers fail, and the history is checked ' +
          `(defaults: --peers ${small.peers.join(':')} --duration ${small.durationSeconds} --settle ${small.settleSeconds})`
      )
        .conflicts('objects')
        .implies({ peers: small.peers, duration: small.durationSeconds, settle: small.settleSeconds })
    )
    .option('--duration <s>', 'how long the faults go on', numberIn(1, 36_000), durationSeconds)
    .option('--settle <s>', 'the wait between healing and checking', numberIn(0, 36_000), settleSeconds)
    .option('--seed <n>', "the first storm's seed; the others count up from it", seedNumber, 1)
    .option('--json', 'print the outcome as one JSON object')
    .action(storm)
}

async function storm({ runs, peers, objects, ledger, duration, settle, seed, json }: StormFlags): Promise<void> {
  const { ProgressBar } = await import('../../sim/progress.js')
  const { runStorms } = await import('../../sim/storm/series.js')
  const bar = new ProgressBar(process.stderr, 'storms')
  const print = console.log
  const failures: StormResult[] = []
  const totals: Record<string, number> = {}
  let done = 0
  try {
    const options = { peers, objects, ledger, durationSeconds: duration, settleSeconds: settle }
    await runStorms(seed, runs, options, result => {
      for (const [name, count] of Object.entries<number>({ ...result.tally, ...result.dealings }))
        totals[name] = (totals[name] ?? 0) + count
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
  if (objects && !json) {
    print(
      `${totals.spawned} objects spawned and ${totals.present} left, ${totals.edits} edits, ${totals.races} races, ${totals.owedEvents} events owed`
    )
    print(`in clean storms, ${totals.adds} adds across ${totals.handovers} handovers of counters`)
  }
  if (ledger && !json) {
    print(
      `${totals.committed} calls committed, with ${totals.transfers} transfers and ${totals.trades} trades; ${totals.refused} refused, ${totals.unknown} unknown`
    )
    print(
      `${totals.sets} ledger groups and ${totals.newKeepers} new voters; groups split in ${totals.split} storms, and ${totals.recoveries} had a recovery`
    )
  }
  const outcome = { runs, passed, failures, tally: objects || ledger ? totals : undefined }
  print(json ? JSON.stringify(outcome) : `${passed} of ${runs} passed, ${settle} s after healing`)
  if (failures.length > 0) process.exitCode = 1
}
