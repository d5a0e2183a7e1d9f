// The simulator as scripts, tests and the command line see it.
export { Acts, STEP_MS, type Scores } from './workloads/acts/acts.js'
export type { Actors } from './workloads/acts/actors.js'
export { BASELINES, loadProtocol } from './baselines/index.js'
export type { Protocol } from './baselines/protocol.js'
export { oneOf, streamFor, type Random } from './kernel/random.js'
export { createSimulation, type OverlayFactory, type WorldFactory } from './engine/engine.js'
export { InputError, withFile } from './kernel/errors.js'
export { Consistency, type Accuracy, type Glimpse, type Watched } from './metrics/consistency.js'
export type { Distributions, Sample } from './metrics/timeline.js'
export { Histogram, QUANTILES, ratio, rounded } from './metrics/histogram.js'
export type { Usage } from './metrics/traffic.js'
export type { Movement, MovementSink } from './workloads/movement/movement.js'
export { MOVEMENT_MODELS, sizeFor, wander, type WanderOptions } from './workloads/movement/wander.js'
export { headersFor } from './models/network/headers.js'
export { loadPhysics } from './engine/physics.js'
export { ProgressBar } from './progress.js'
export type { Frame } from './replay/frame.js'
export { checkReplay, replayPage } from './replay/page.js'
export { formatSummary } from './report.js'
export { checkRun, runMovement, type RunOptions, type Summary, type View } from './run.js'
export {
  LIMITS,
  NODE_CPU,
  speedLimitFor,
  type Conditions,
  type CpuCosts,
  type ObjectSettings,
  type Settings
} from './kernel/settings.js'
export { METRES_IN, SECONDS_IN, TRACE_FORMATS, type TraceOptions } from './workloads/traces/options.js'
export type { Trace } from './workloads/traces/recording.js'
export { readTrace } from './workloads/traces/trace.js'
export type * from './engine/simulation.js'
export { ViewFile } from './views.js'
export type { StormOptions } from './storm/options.js'
export { runStorms } from './storm/series.js'
export { checkSettled, runStorm, type StormResult } from './storm/storm.js'
