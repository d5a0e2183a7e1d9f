// The thread in which `vorld sim` runs, since only a new thread can be given more memory than Node's default.
import { writeFileSync } from 'node:fs'
import { parentPort, workerData } from 'node:worker_threads'
import * as simulator from '../../../sim/index.js'
import type { Frame, Movement, RunOptions } from '../../../sim/index.js'
import type { SimFlags } from './flags.js'

/** `refusal` is the message of a usage error. */
export type WorkerMessage = { share: number } | { warning: string } | { output: string } | { refusal: string }

const tell = (message: WorkerMessage): void => parentPort!.postMessage(message)

async function simulate(flags: SimFlags): Promise<string> {
  const protocol = await simulator.loadProtocol(flags.protocol)
  const { movement, topSpeed } = movementFor(flags)
  const options = { ...runOptions(flags), protocol, parameters: flags.parameter }
  simulator.checkRun(movement, options)
  if (flags.replay !== undefined) simulator.checkReplay(movement)
  const frames: Frame[] = []
  const inputs = { trace: flags.trace, 'file of latencies': flags.latency }
  const views = flags.views === undefined ? undefined : new simulator.ViewFile(flags.views, inputs)
  if (topSpeed > 1.01 * speedLimit(flags)) {
    const warning = `agents reach ${topSpeed.toFixed(1)} m/s, and what exceeds --max-speed ${speedLimit(flags)} is a teleport`
    tell({ warning })
  }
  let percent = -1
  const listeners: RunOptions = {
    onView: views && (view => views.write(view)),
    onFrame: flags.replay === undefined ? undefined : frame => frames.push(frame),
    onProgress(share) {
      if (Math.floor(100 * share) !== percent) tell({ share })
      percent = Math.floor(100 * share)
    }
  }
  const threads = flags.threads ?? simulator.threadsFor(movement)
  const summary = await simulator.runOnThreads(movement, { ...options, ...listeners }, threads)
  views?.close()
  const { replay, aoi } = flags
  if (replay)
    simulator.withFile('write', replay, () => writeFileSync(replay, simulator.replayPage(movement, aoi, frames)))
  return flags.json ? JSON.stringify(summary) : simulator.formatSummary(summary)
}

function movementFor(flags: SimFlags): { movement: Movement; topSpeed: number } {
  if (flags.trace !== undefined) {
    const movement = simulator.readTrace(flags.trace, flags, columns =>
      tell({ warning: `the trace has no header, and is read as --columns ${columns}` })
    )
    return { movement, topSpeed: movement.topSpeed }
  }
  const people = { ...flags, durationSeconds: flags.duration, staySeconds: flags.stay, awaySeconds: flags.away }
  const size =
    flags.size ?? Math.min(simulator.LIMITS.metres, simulator.sizeFor(simulator.mostPresent(people), flags.aoi))
  return { movement: simulator.wander({ ...people, size }), topSpeed: flags.speed }
}

function speedLimit({ maxSpeed, trace, speed }: SimFlags): number {
  return maxSpeed ?? simulator.speedLimitFor(trace === undefined ? speed : undefined)
}

function runOptions(flags: SimFlags): RunOptions {
  const { partition, freeze, latency, latencyUnit } = flags
  const delays =
    typeof latency === 'string'
      ? { places: simulator.readPlaces(latency, latencyUnit, warning => tell({ warning })) }
      : { latencyMs: latency }
  return {
    // Most flags have the names of settings.
    settings: { ...flags, ...delays, maxSpeed: speedLimit(flags), jitterMs: flags.jitter },
    exit: flags.exit,
    crashes: flags.crashes,
    measureFrom: flags.measureFrom ?? (flags.trace === undefined ? flags.duration / 2 : undefined),
    partition: partition && { from: partition[0], to: partition[1], oneWay: flags.oneWay },
    freeze: freeze && { from: freeze[0], to: freeze[1], share: flags.freezeShare },
    crash: flags.crash === undefined ? undefined : { at: flags.crash, share: flags.crashShare },
    watch: flags.watch
      ?.split(',')
      .map(id => id.trim())
      .filter(id => id !== '')
  }
}

try {
  tell({ output: await simulate(workerData as SimFlags) })
} catch (error) {
  if (!(error instanceof simulator.InputError)) throw error
  tell({ refusal: error.message })
}
