import { on } from 'node:events'
import { Worker } from 'node:worker_threads'
import { InvalidArgumentError, Option, type Command } from 'commander'
import { MAX_COORDINATE, MAX_SPEED_LIMIT, MIN_UPLOAD_BUDGET } from '../../overlay/index.js'
import { MAX_PEERS, MAX_RUN_SECONDS, MAX_THREADS, speedLimitFor } from '../../sim/kernel/settings.js'
import { HEAP_MEBIBYTES, heapLimitsFor } from '../../sim/memory.js'
import { ProgressBar } from '../../sim/progress.js'
import { MOVEMENT_MODELS } from '../../sim/workloads/movement/wander.js'
import { aoiMetres, choice, integerIn, metresPerSecond, numberIn, rangeOf, seedNumber } from '../terminal/flags.js'
import { warn } from '../terminal/printable.js'
import { UsageError } from '../terminal/usage-error.js'
import { addTraceFlags, checkTraceFlags, type SimFlags } from './sim/flags.js'
import { addNetworkFlags } from './sim/network.js'
import { addPeopleFlags } from './sim/people.js'
import type { WorkerMessage } from './sim/worker.js'

/** A trace may carry Unix times. */
const time = numberIn(-1e12, 1e12)

export function addSimCommand(program: Command): void {
  const builtIn = (flags: string, help: string, parse: (text: string) => number, fallback?: number): Option =>
    new Option(flags, help).argParser(parse).default(fallback).conflicts('trace')
  const sim = program.command('sim').description('run the protocol on a model network in virtual time, and measure it')
  addTraceFlags(sim.optionsGroup('Recorded movement:'))
  sim
    .optionsGroup('Movement:')
    .addOption(builtIn('--peers <n>', 'without a trace: how many wander about', integerIn(1, MAX_PEERS), 200))
    .addOption(builtIn('--duration <s>', 'for how long', numberIn(1, MAX_RUN_SECONDS), 30))
    .addOption(builtIn('--speed <m/s>', 'how fast', numberIn(0, MAX_SPEED_LIMIT), 3))
    .addOption(builtIn('--size <m>', 'side of their square (default: 15 in a radius)', numberIn(0, MAX_COORDINATE / 2)))
    .addOption(choice('--model <name>', 'how they move', MOVEMENT_MODELS).default('wander').conflicts('trace'))
  addPeopleFlags(sim.optionsGroup('Churn:'))
  sim
    .optionsGroup('World:')
    .option(
      '--protocol <name|file>',
      'vorld, mesh, broadcast, ring, server, grid, multicast, von, von-shrinking, psense, quon, donnybrook, or a module',
      'vorld'
    )
    .option('--parameter <name=n>', "sets one of the protocol's parameters; may be repeated", withParameter)
    .option('--aoi <m>', 'radius of the area of interest', aoiMetres, 50)
    .option(
      '--max-speed <m/s>',
      `speed limit (default: a sixth above --speed; ${speedLimitFor(undefined)} for a trace)`,
      metresPerSecond
    )
    .option('--upload-budget <B/s>', 'what each peer tries to keep to', numberIn(MIN_UPLOAD_BUDGET, 1e12))
    .option('--no-dht', 'join and heal by walking alone')
  addNetworkFlags(sim.optionsGroup('Network:'))
  sim
    .option('--dial-rtts <n>', 'round trips before a new link carries anything', integerIn(0, 100), 4)
    .option('--blocked <share>', 'pairs that can never connect directly', numberIn(0, 1), 0)
    .option('--browsers <share>', 'peers that cannot listen, and are dialled through a common link', numberIn(0, 1), 0)
    .option('--rendezvous', 'newcomers get no contact, and find the world through a relay')
    .addOption(choice('--transport <name>', 'only webrtc has an unreliable channel', ['tcp', 'webrtc']).default('tcp'))
    .option('--jitter <ms>', 'each frame is late by up to this much more', numberIn(0, 60_000), 0)
    .option('--loss <share>', 'frames lost: a stall if reliable, a drop if not', numberIn(0, 0.9), 0)
    .option('--upload-cap <B/s>', 'the payload that each peer can send', numberIn(100, 1e12))
    .option('--clock-skew <share>', 'clocks start anywhere, and run fast or slow by up to this', numberIn(0, 0.5), 0)
    .option('--partition <from:to>', 'split the peers into random halves between these seconds', rangeOf(time))
    .option('--one-way', 'in the partition, one half is still heard by the other')
    .option('--freeze <from:to>', 'stop some peers between these seconds', rangeOf(time))
    .option('--freeze-share <share>', 'how many of them', numberIn(0, 1), 0.1)
    .option('--crash <t>', 'crash some peers at this second, in silence', time)
    .option('--crash-share <share>', 'how many of them', numberIn(0, 1), 0.5)
    .optionsGroup('Output:')
    .option('--seed <n>', 'the same seed and flags give the same run', seedNumber, 1)
    .option(
      '--threads <n>',
      'any number gives the same output (default: all cores for a large run)',
      integerIn(1, MAX_THREADS)
    )
    .option('--measure-from <t>', "where the figures begin (default: half way; a trace's start)", time)
    .option('--views <file>', 'write what peers see at each whole second, as lines of JSON')
    .option('--watch <ids>', 'whose views to write, with commas between (default: all)')
    .option('--replay <file.html>', 'write a page that plays the run: cells, links and missed neighbours', htmlFile)
    .option('--json', 'print the summary as one JSON object')
    .action(async (flags: SimFlags, command: Command) => {
      checkTraceFlags(flags)
      if (flags.watch !== undefined && flags.views === undefined) throw new UsageError('--watch needs --views')
      if (flags.latencyUnit && typeof flags.latency !== 'string') throw new UsageError('--latency-unit needs a file')
      if (flags.shape && flags.sessions === 'exponential') throw new UsageError('--shape needs weibull or pareto')
      if (flags.oneWay && !flags.partition) throw new UsageError('--one-way needs --partition')
      for (const fault of ['freeze', 'crash'] as const) {
        if (command.getOptionValueSource(`${fault}Share`) === 'cli' && flags[fault] === undefined) {
          throw new UsageError(`--${fault}-share needs --${fault}`)
        }
      }
      await simulate(flags)
    })
}

function htmlFile(text: string): string {
  if (/\.html?$/i.test(text)) return text
  throw new InvalidArgumentError('It must end in .html.')
}

function withParameter(text: string, earlier: Record<string, number> | undefined): Record<string, number> {
  const [, name, value] = /^(\w+)=(.*)$/.exec(text) ?? []
  if (name === undefined) throw new InvalidArgumentError('It must be a name and a number, as in threshold=0.5.')
  return { ...earlier, [name]: numberIn(0, 1e12)(value) }
}

async function simulate(flags: SimFlags): Promise<void> {
  const bar = new ProgressBar(process.stderr, 'simulating')
  const resourceLimits = heapLimitsFor(1)
  const worker = new Worker(new URL('./sim/worker.js', import.meta.url), { workerData: flags, resourceLimits })
  try {
    for await (const [message] of on(worker, 'message', { close: ['exit'] }) as AsyncIterable<[WorkerMessage]>) {
      if ('share' in message) bar.update(message.share)
      else bar.clear()
      if ('warning' in message) warn(message.warning)
      if ('refusal' in message) throw new UsageError(message.refusal)
      if ('output' in message) return void process.stdout.write(`${message.output}\n`)
    }
    throw new Error('the protocol ended the run')
  } catch (error) {
    const isFull = (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY'
    throw isFull
      ? new Error(`the run needs more than the ${HEAP_MEBIBYTES} MiB of memory that this machine allows`)
      : error
  } finally {
    bar.clear()
  }
}
