// Runs one job in this process.
import { buildUnderChurn } from './churn.js'
import { dropBlocks } from './blocks.js'
import {
  loadPhysics,
  runOnThreads,
  threadsFor,
  rounded,
  sum,
  type Accuracy,
  type RunOptions,
  type Sample,
  type Scores
} from '../../sim/index.js'
import type { Config } from '../scenario/config.js'
import type { Job, Result } from './job.js'
import { setUp } from './setup.js'

const DEFAULT_OBJECTS = 1000
const DEFAULT_STAY_SECONDS = 300

type Outcome = Pick<Result, 'metrics'> & Partial<Result>
type Progress = (share: number) => void

/** `cores` is the most that it may take. */
export async function runJob({ config, seed }: Job, onProgress: Progress, cores = 1): Promise<Result> {
  const before = process.cpuUsage()
  const outcome = await { movement, physics, persistence }[config.run](config, seed, onProgress, cores)
  const { user, system } = process.cpuUsage(before)
  const cpuSeconds = (user + system) / 1e6
  return { samples: [], distributions: {}, ...outcome, metrics: tidied(outcome.metrics), cpuSeconds }
}

/** To six digits, and without those that the run does not have. */
export function tidied(metrics: Result['metrics']): Result['metrics'] {
  const kept = Object.entries(metrics).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, Number.isFinite(value) ? rounded(value!) : null]]
  )
  return Object.fromEntries(kept)
}

export function accuracyMetrics(scores: Accuracy & Scores): Result['metrics'] {
  const { consistency, drift, updateAge, objectRecall, lookUps } = scores
  return {
    recall: consistency.recall,
    ghosts: consistency.ghosts,
    drift: drift.mean,
    driftP99: drift.p99,
    updateAge: updateAge.mean,
    updateAgeP99: updateAge.p99,
    objectRecall,
    lookUpRecall: lookUps?.recall,
    lookUpRequests: lookUps?.requests,
    lookUpSeconds: lookUps?.seconds
  }
}

async function movement(config: Config, seed: number, onProgress: Progress, cores: number): Promise<Outcome> {
  const setup = await setUp(config, seed)
  const samples: Sample[] = []
  let distributions: Result['distributions'] = {}
  const options: RunOptions = {
    ...setup.options,
    onProgress,
    onSample: sample => samples.push(sample),
    onDistributions: all => (distributions = all)
  }
  const summary = await runOnThreads(setup.movement, options, threadsFor(setup.movement, cores))
  const { withHeaders, servers, links, joins, islands, discovery } = summary
  const [up, down] = [summary.bytesPerPeerSecond, summary.bytesDownPerPeerSecond]
  const metrics: Result['metrics'] = {
    ...accuracyMetrics(summary),
    discovery: discovery.seconds.mean,
    discoveryP99: discovery.seconds.p99,
    discoveryMissed: discovery.missed,
    islands: islands.mean,
    islandsMax: islands.max,
    up: up.mean,
    upMax: up.max,
    down: down.mean,
    downMax: down.max,
    upWithHeaders: withHeaders.up,
    downWithHeaders: withHeaders.down,
    serversUp: servers?.up,
    busiestUp: Math.max(up.max, servers?.busiestUp ?? 0),
    gossipUp: config.objects && summary.gossipBytesPerPeerSecond.mean,
    frames: summary.framesPerPeerSecond.mean,
    links: links.mean,
    linksMax: links.max,
    dials: summary.dialsPerPeerSecond.mean,
    joinSeconds: joins.seconds.mean,
    joinSecondsP99: joins.seconds.p99,
    joinHops: joins.hops.mean,
    unfinishedJoins: joins.unfinished,
    recoverySeconds: summary.recoverySeconds,
    ...prefixed('up', summary.bytesByKind),
    ...prefixed('own', summary.protocolMetrics)
  }
  return { metrics, samples, distributions }
}

function prefixed(group: 'up' | 'own', figures: Record<string, number | null> = {}): Result['metrics'] {
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [`${group}.${name}`, value]))
}

async function physics({ peers, objects }: Config, seed: number): Promise<Outcome> {
  const blocks = objects?.count || DEFAULT_OBJECTS
  const { download, upload, error, lagMs } = dropBlocks({ blocks, viewers: peers, seed, physics: await loadPhysics() })
  const metrics = { down: download.mean, downMax: download.most, upMax: upload.most }
  return { metrics: { ...metrics, bodyError: error.meanMetres, lag: lagMs.most / 1000 } }
}

function persistence({ peers, objects, duration, churn }: Config, seed: number): Outcome {
  const options = { seed, peers, seconds: duration, staySeconds: churn.stay ?? DEFAULT_STAY_SECONDS }
  const { lost, share, lastGifts, lines } = buildUnderChurn({ ...options, objects: objects?.count || DEFAULT_OBJECTS })
  const { committed: _, ...failed } = lastGifts
  const failedGifts = sum(Object.values(failed))
  const metrics = { lost: Math.max(lost.onDisks, lost.toVisitors), failedGifts, keeping: lines.bytes }
  return { metrics: { ...metrics, diskShare: share.mean, diskShareMax: share.most } }
}
