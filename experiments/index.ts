// Experiments as the command line sees them.
export { localExecutor } from './jobs/pool.js'
export { formatMeans, meansOf } from './report/means.js'
export { writeReport } from './report/report.js'
export { namedScenarios, readScenario } from './scenario/read.js'
export { planSweep } from './jobs/sweep.js'
export { codeHash } from './version/version.js'
export { reviewLatencies } from './jobs/setup.js'
