// One of the threads of a run. All play it whole, and the first reports it.
import { parentPort, workerData } from 'node:worker_threads'
import { loadProtocol } from './baselines/index.js'
import { InputError } from './kernel/errors.js'
import { runMovement, type RunOptions } from './run.js'
import { wander } from './workloads/movement/wander.js'
import { Playback } from './workloads/traces/recording.js'
import { teamAt } from './kernel/lanes.js'
import type { Assignment, Report } from './spread.js'

const VIEWS_IN_A_REPORT = 256

const { seat, recipe, protocol, options, listeners } = workerData as Assignment
const tell = (report: Report): void => parentPort!.postMessage(report)

try {
  const movement = 'rows' in recipe ? new Playback(recipe) : wander(recipe)
  const calls: Array<[string, unknown]> = []
  const flush = (): void => tell({ calls: calls.splice(0) })
  const relays = listeners.map(name => {
    const relay = (value: unknown): void => {
      calls.push([name, value])
      if (name !== 'onView' || calls.length === VIEWS_IN_A_REPORT) flush()
    }
    return [name, seat.rank === 0 ? relay : () => {}]
  })
  const given: RunOptions = { ...options, ...Object.fromEntries(relays), protocol: await loadProtocol(protocol) }
  const summary = runMovement(movement, given, teamAt(seat))
  flush()
  tell({ summary })
} catch (error) {
  if (!(error instanceof InputError)) throw error
  tell({ refusal: error.message })
}
