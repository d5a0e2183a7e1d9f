// Plays one configuration on real peers, in real time, and scores it as the simulator does.
import { setTimeout as sleep } from 'node:timers/promises'
import { Acts, Consistency, exitsFor, STEP_MS, streamFor, type Sample, type MovementSink } from '../../sim/index.js'
import type { Vector3 } from '../../src/index.js'
import type { Result } from '../jobs/job.js'
import { setUp } from '../jobs/setup.js'
import { accuracyMetrics, tidied } from '../jobs/run.js'
import type { Config } from '../scenario/config.js'
import { Processes } from './processes.js'
import { Members } from './members.js'
import { Meter } from './meter.js'

/** Steps that are due together share a message. */
const TURN_MS = 10

export interface SwarmOptions {
  processes: number
  host?: string
  /** A running world, and where the middle of the movement lies in it. */
  guest?: { invite: string; centre: Vector3 }
  /** Ends the run early; the peers still leave in order. */
  signal: AbortSignal
  onProgress(share: number): void
}

interface SwarmResult extends Result {
  /** The longest that a process took to get round to an observation in the measured time. */
  lateMs: number
  /** Why peers could not enter. */
  failures: string[]
}

export async function runSwarm(config: Config, seed: number, options: SwarmOptions): Promise<SwarmResult> {
  const processes = new Processes(options.processes)
  try {
    await processes.start()
    return await Promise.race([play(processes, config, seed, options), processes.broken])
  } finally {
    processes.stop()
  }
}

async function play(processes: Processes, config: Config, seed: number, swarm: SwarmOptions): Promise<SwarmResult> {
  const { movement, options } = await setUp(config, seed)
  const { startSeconds, endMs, area } = movement
  const { guest, host, signal } = swarm
  const toMs = (seconds: number): number => Math.max(0, 1000 * (seconds - startSeconds))
  const measureFromMs = toMs(options.measureFrom ?? startSeconds)
  const rules = { aoi: config.world.aoi, maxSpeed: options.settings!.maxSpeed! }
  const destination = { world: guest?.invite ?? rules, host, uploadBudget: config.network.uploadBudget }
  const members = new Members(processes, destination, { seed, ...rules })
  const [east, , south] = guest?.centre ?? [area.x + area.size / 2, 0, area.z + area.size / 2]
  const nextExit = exitsFor(seed, config.churn)
  const sink: MovementSink = {
    step(agent, x, z, vx, vz) {
      const position: Vector3 = [east + x - area.x - area.size / 2, 0, south + z - area.z - area.size / 2]
      members.step(agent, playedMs, position, [vx, 0, vz])
    },
    exit: agent => void (playedMs < endMs && members.exit(members.all[agent], nextExit()))
  }

  const [measured, unmeasured] = [new Consistency(members), new Consistency(members)]
  const acts = new Acts(members, options, measureFromMs)
  const meter = new Meter()
  const samples: Sample[] = []
  const score = (): void => {
    const { now, peers } = members
    const accuracy = (now >= measureFromMs ? measured : unmeasured).sample()
    if (now >= measureFromMs) acts.sample()
    const use = meter.sample(peers, now - 1000 >= measureFromMs)
    samples.push({ t: startSeconds + now / 1000, peers: peers.length, ...accuracy, ...use })
  }

  const observations: Array<ReturnType<Members['observe']>> = []
  let [playedMs, steps] = [0, 0]
  let crashAtMs = config.crash ? toMs(config.crash.at) : Infinity
  for (let nowMs = 0; playedMs < endMs && !signal.aborted; await sleep(TURN_MS)) {
    nowMs = Math.min(endMs, members.now)
    for (playedMs = movement.nextMs; playedMs <= nowMs; playedMs = movement.nextMs) movement.play(sink)
    playedMs = nowMs
    if (nowMs >= crashAtMs) {
      const random = streamFor(seed, 'crash')
      for (const member of members.peers) if (random() < config.crash!.share) void members.exit(member, 'crash')
      crashAtMs = Infinity
    }
    for (; STEP_MS * steps <= nowMs; steps++) acts.step()
    while (1000 * observations.length <= nowMs) observations.push(members.observe(1000 * observations.length, score))
    swarm.onProgress(endMs === 0 ? 1 : nowMs / endMs)
  }
  const loads = await Promise.all(observations)
  const unfinishedJoins = members.peers.filter(({ invite }) => invite === undefined).length
  // One by one, so that each shard can replace them.
  for (const member of guest ? members.all.filter(Boolean) : []) await members.exit(member, 'leave')

  const { joinSeconds, failures } = members
  const joins = { joinSeconds: joinSeconds.mean, joinSecondsP99: joinSeconds.quantile(0.99), unfinishedJoins }
  return {
    metrics: tidied({ ...accuracyMetrics({ ...measured.accuracy, ...acts.scores }), ...meter.metrics, ...joins }),
    samples,
    distributions: {
      drift: measured.drift.quantiles,
      updateAge: measured.ages.quantiles,
      up: meter.spreadOf('up').quantiles,
      joinSeconds: joinSeconds.quantiles
    },
    cpuSeconds: loads.at(-1)?.cpuSeconds ?? 0,
    lateMs: loads.slice(Math.ceil(measureFromMs / 1000)).reduce((most, { lateMs }) => Math.max(most, lateMs), 0),
    failures
  }
}
